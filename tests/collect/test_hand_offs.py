"""`hlstudy serve` behind a proxy, with stand-ins on loopback for the proxy and Prolific."""

import json
import random
import re
import sqlite3
import threading
from contextlib import closing
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urljoin, urlsplit

import pytest

from builders import write
from serving import any_answer, serving

PREFIX = "/lab/study/"
LINKS = {
    "/prolific": "PROLIFIC_PID={who}&STUDY_ID=s&SESSION_ID={assignment}",
}


def call(port, path, body=None, headers=None):
    with closing(HTTPConnection("127.0.0.1", port, timeout=120)) as connection:
        connection.request("GET" if body is None else "POST", path, body, headers or {})
        response = connection.getresponse()
        return response.status, response.headers, response.read()


class StandIn(BaseHTTPRequestHandler):
    """Under PREFIX, a proxy that ends HTTPS. Elsewhere, the platforms: they send people off and take them back."""

    def respond(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))) or None
        url = urlsplit(self.path)
        status, headers, content = 200, {}, b""
        if url.path.startswith(PREFIX):
            forwarded = {"X-Forwarded-Proto": "https", "X-Forwarded-Prefix": PREFIX, "X-Forwarded-For": "192.0.2.1"}
            path = "/" + self.path.removeprefix(PREFIX)
            status, headers, content = call(self.server.task_port, path, body, forwarded | dict(self.headers))
        elif url.path in LINKS:
            status, headers = 302, {"Location": f"{PREFIX}?{LINKS[url.path].format(**dict(parse_qsl(url.query)))}"}
        elif url.path == "/submissions/complete":
            content = json.dumps(dict(parse_qsl(url.query))).encode()
        else:
            status = 404
        self.send_response_only(status)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = respond


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    files = {"raw/documents.csv": "document,text\nd,One is here. Two is there. Three is gone.\n"}
    settings = 'language = "en"\n[collect]\ncompletion_code = "C0DE"'
    folder = write(tmp_path_factory.mktemp("site"), files | {"study.toml": settings})
    with serving(folder, "highlight") as (address, _), ThreadingHTTPServer(("127.0.0.1", 0), StandIn) as front:
        front.task_port = urlsplit(address).port
        threading.Thread(target=front.serve_forever, daemon=True).start()
        yield front.server_port, folder
        front.shutdown()


def post(port, link, message, **headers):
    path = f"{PREFIX}api?{urlsplit(link).query}"
    return call(port, path, json.dumps(message), {"Content-Type": "application/json"} | headers)


def take_part(port, platform, who, assignment):
    link = call(port, f"/{platform}?who={who}&assignment={assignment}")[1]["Location"]
    assert call(port, link)[0] == 200
    screen = json.loads(post(port, link, {})[2])
    while screen["kind"] not in ("done", "already_done"):
        message = {"step": screen["step"], "token": screen["token"], "answer": any_answer(screen, random.Random(0))}
        screen = json.loads(post(port, link, message)[2])
    return screen


def consent_of(folder, who):
    with closing(sqlite3.connect(folder / "raw/responses.sqlite")) as store:
        query = "SELECT json_extract(content, '$.platform'), assignment FROM steps WHERE annotator = ? AND kind = ?"
        return store.execute(query, [who, "consent"]).fetchall()


def test_prolific_gets_the_code_for_one_session(site):
    port, folder = site
    back = urlsplit(take_part(port, "prolific", "5f00", "s1")["link"])
    assert (back.scheme, back.netloc) == ("https", "app.prolific.com")
    assert json.loads(call(port, f"{back.path}?{back.query}")[2]) == {"cc": "C0DE"}
    assert "C0DE" not in json.dumps(take_part(port, "prolific", "5f00", "s2"))
    assert consent_of(folder, "5f00") == [("prolific", "s1")]


def test_the_page_and_its_cookie_work_under_a_prefix(site):
    port, _ = site
    assets = re.findall(r'(?:src|href)="(?!data:)([^"]+)"', call(port, PREFIX)[2].decode())
    assert assets and {call(port, urljoin(PREFIX, asset))[0] for asset in assets} == {200}
    cookie, *attributes = post(port, "", {})[1]["Set-Cookie"].split("; ")
    assert {"Secure", "HttpOnly"} <= set(attributes)
    consent = {"step": "consent", "answer": True}
    assert json.loads(post(port, "", consent)[2])["error_key"] == "error_cookie"
    assert json.loads(post(port, "", consent, Cookie=cookie)[2])["kind"] == "profile"
