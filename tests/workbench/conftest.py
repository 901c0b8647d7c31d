import json
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from tickets import fresh_run

from hdptopics.workbench import Workbench


class Client:
    """Talks to one workbench, at the address that it gave."""

    def __init__(self, address):
        self.url = urlsplit(address)

    def send(self, method, path, body=None, *, query="", token=None, **headers):
        if isinstance(body, dict | list):
            body, headers = json.dumps(body), {"Content-Type": "application/json"} | headers
        connection = HTTPConnection(self.url.hostname, self.url.port)
        connection.request(
            method, f"{path}?{self.url.query if token is None else token}&{query}", body, headers
        )
        response = connection.getresponse()
        response.body = response.read()
        connection.close()
        return response

    def post(self, name, /, **values):
        return json.loads(self.send("POST", f"/api/{name}", values).body)

    def get(self, name, query=""):
        return json.loads(self.send("GET", f"/api/{name}", query=query).body)


@pytest.fixture
def run(tmp_path):
    return fresh_run(tmp_path / "run")


@pytest.fixture
def client(run):
    with Workbench(run.path) as workbench:
        yield Client(workbench.address)


@pytest.fixture
def client_of():
    return Client
