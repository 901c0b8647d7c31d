import psutil
import pytest

from hdptopics.workbench import Workbench

READS = ["/", "/api/status", "/api/findings", "/api/rows", "/download/rows.csv", "/download/report.html"]
RENAME = ("POST", "/api/label", {"topic": 0, "name": "Changed"})


def test_it_listens_on_loopback_only(client):
    listening = [each.laddr for each in psutil.Process().net_connections() if each.status == "LISTEN"]
    assert [each.ip for each in listening if each.port == client.url.port] == ["127.0.0.1"]


@pytest.mark.parametrize(
    ("stranger", "status"),
    [
        ({"token": ""}, 403),
        ({"token": "token="}, 403),
        ({"token": "token=%C3%A9"}, 403),
        ({"Host": "other.example"}, 400),
        ({"Host": "127.0.0.1.other.example"}, 400),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_a_stranger_can_neither_read_nor_change(client, run, stranger, status):
    before = run.version
    for request in [*(("GET", path) for path in READS), RENAME, ("POST", "/api/upload", b"text")]:
        response = client.send(*request, **stranger)
        assert (response.status, b"parcel" in response.body) == (status, False)
    assert run.version == before


def test_its_own_page_is_let_in_under_either_name(client, run):
    for host in (client.url.netloc, f"localhost:{client.url.port}"):
        assert client.send(*RENAME, Host=host, Origin=f"http://{host}").status == 200
    assert "Changed" in set(run.topics()["label"])


def test_the_invitation_leads_to_the_token_once(client_of):
    with Workbench() as workbench:
        first, second = (client_of(workbench.invitation).send("GET", "/") for _ in range(2))
    assert workbench.address.endswith(first.getheader("Location"))
    assert second.status == 403


def test_no_other_site_may_embed_or_read_an_answer(client):
    for path in READS:
        response = client.send("GET", path)
        assert response.status == 200
        assert response.getheader("Access-Control-Allow-Origin") is None
        assert response.getheader("Content-Security-Policy") == "frame-ancestors 'none'"
        assert response.getheader("X-Content-Type-Options") == "nosniff"


def test_a_change_needs_a_post_of_json(client, run):
    before = run.version
    assert client.send("GET", "/api/undo").status == 405
    assert (
        client.send(
            "POST", "/api/label", '{"topic": 0, "name": "x"}', **{"Content-Type": "text/plain"}
        ).status
        == 415
    )
    assert run.version == before


def test_an_upload_stays_in_its_own_folder(client, tmp_path):
    for name in (f"{tmp_path}/outside.csv", "..\\..\\outside.csv"):
        assert client.send("POST", "/api/upload", b"text", query=f"name={name}").status == 200
    assert client.send("POST", "/api/upload", b"text", query="name=..").status == 400
    assert not (tmp_path / "outside.csv").exists()
    assert "no longer here" in client.post("preview", file=str(tmp_path / "run" / "documents.csv"))["error"]
