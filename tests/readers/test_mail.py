"""A message is its subject and what its sender wrote."""

import gzip
import mailbox
from email.message import EmailMessage

import pytest

from hdptopics.readers import Table

SUBJECT, BODY = "Facture erronée", "J'ai payé deux fois.\nFrom now on, write first."
TEXT = f"{SUBJECT}\n\n{BODY}"
OLD = "Your parcel has left."


def message(body=BODY, subject=SUBJECT, **content):
    made = EmailMessage()
    made["From"], made["To"], made["Subject"] = "André <a@example.org>", "help@example.org", subject
    made["Date"] = "Mon, 01 Apr 2024 23:30:00 -0800"
    made.set_content(body, **content)
    return made


def with_attachments():
    made = message()
    made.add_alternative("<p>the same in HTML</p>", subtype="html")
    made.add_attachment(b"%PDF-" * 99, "application", "pdf", filename="bill.pdf")
    made.add_attachment("a log of errors", filename="log.txt")
    return made


def texts(*paths):
    return list(Table(paths).texts())


FORMS = {
    "base64": message(cte="base64").as_bytes(),
    "quoted-printable": message(cte="quoted-printable", charset="latin-1").as_bytes(),
    "HTML": message(
        "<style>p {}</style><p>J&#39;ai pay&eacute;\ndeux <b>fois</b>.<br/>From now on, write first.",
        subtype="html",
    ).as_bytes(),
    "attachments": with_attachments().as_bytes(),
    "Windows": b"\xef\xbb\xbf" + message().as_bytes().replace(b"\n", b"\r\n"),
    "padded headers": message(cte="base64").as_bytes().replace(b"base64", b"base64 "),
    "an unknown charset": message(cte="8bit").as_bytes().replace(b'"utf-8"', b"x-unknown"),
    "raw and malformed": f"From: <<a@\nTo: :;@\nSubject: {SUBJECT}\nMessage-ID: 1\n\n{BODY}".encode(),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_text(save, form):
    path = save("mail/1.eml", FORMS[form])
    save("mail/cur/1711990000.M1P2.host", FORMS[form])
    assert texts(path, path.parent) == [TEXT] * 3


@pytest.mark.parametrize("name", ["a.mbox", "Inbox", "a.mbox.gz"])
def test_a_mailbox_has_a_dated_row_for_each_message(tmp_path, save, name):
    box = mailbox.mbox(tmp_path / "written")
    for made in message(), with_attachments(), message(cte="base64"):
        box.add(made)
    box.close()
    data = (tmp_path / "written").read_bytes()
    table = Table([save(name, gzip.compress(data) if name.endswith("gz") else data)])
    assert list(table.texts()) == [TEXT] * 3
    block, dates = next(table.blocks()), table.dates(table.date_column())
    assert list(map(str, dates(block["date"]))) == ["2024-04-01"] * 3
    assert block["from"][0].as_py() == "André <a@example.org>"


HEADERS = "From: Shop <s@example.org>\nSent: Monday, April 1, 2024 9:15 AM\nTo: Ann\nSubject: Parcel\n"


@pytest.mark.parametrize(
    "quoted",
    [
        f"On Mon, Apr 1, 2024 at 9:15 AM Shop <s@example.org> wrote:\n\n> {OLD}\n>> older",
        f"On Mon, Apr 1, 2024 at 9:15 AM The Shop <\ns@example.org> wrote:\n> {OLD}",
        f"Am 01.04.24 um 09:15 schrieb Shop:\n> {OLD}",
        f"Shop wrote:\n> {OLD}",
        f"-----Original Message-----\n{HEADERS}\n{OLD}",
        f"{'_' * 32}\n{HEADERS}\n{OLD}\n\n{HEADERS}\nolder",
        f"De : Shop\nEnvoyé : lundi 1 avril 2024 09:15\nÀ : Ann\nObjet : Colis\n\n{OLD}",
        f"-- \nAnn Lee, Accounts\n\n> {OLD}",
    ],
)
def test_quoted_replies_and_signatures_go(save, quoted):
    assert texts(save("a.eml", message(f"{BODY}\n\n{quoted}", f"RE: AW: {SUBJECT}").as_bytes())) == [TEXT]


def test_quotations_go_from_html_too(save):
    html = f"<div>Paid.</div><div>On 1 Apr, Shop wrote:<br></div><blockquote><p>{OLD}</blockquote>"
    assert texts(save("a.eml", message(html, "", subtype="html").as_bytes())) == ["Paid."]


@pytest.mark.parametrize(
    ("subject", "body", "kept"),
    [
        ("", "> When?\nOn Monday.\n> Where?\nAt home.", "On Monday.\nAt home."),
        ("Fwd: ", f"See below.\n\n---- Forwarded message ----\n{HEADERS}\n{OLD}", f"See below.\n\n{OLD}"),
        ("", f"{HEADERS}\n{OLD}", OLD),
        ("", "A form came.\nName: Ann\nEmail: a@example.org\nMessage: it broke", None),
        ("", "My trip:\nFrom: Leeds\nTo: York\nTime: 9:15\nProblem: no seats\n\nI stood.", None),
    ],
)
def test_what_the_sender_says_or_passes_on_stays(save, subject, body, kept):
    assert texts(save("a.eml", message(body, subject).as_bytes())) == [kept or body]


def test_a_message_that_is_forwarded_as_an_attachment_is_read(save):
    made = message("See this.", f"Fwd: {SUBJECT}")
    made.add_attachment(message(OLD))
    assert texts(save("a.eml", made.as_bytes())) == [f"{SUBJECT}\n\nSee this.\n\n{OLD}"]


def test_mail_and_notes_in_one_folder(save, read):
    save("in/1.eml", message().as_bytes().replace(b"Mon, 01 Apr", b"whenever"))
    note = save("in/2.txt", "From: Ann\nComplaint: it broke")
    assert texts(note.parent) == [TEXT, "From: Ann\nComplaint: it broke"]
    assert [row[1] for row in read(note.parent)] == ["date", "", ""]
