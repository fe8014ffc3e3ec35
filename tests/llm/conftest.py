import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


class Stub(ThreadingHTTPServer):
    """A chat server. `script[review]` lists its next replies: content, or (status, body, headers)."""

    key = "sk-test-0123456789abcdef"

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.script, self.requests, self.refused_options = {}, [], set()

    def asked(self):
        return [review for review, _ in self.requests]

    @staticmethod
    def completion(content, finish_reason="stop"):
        message = {"role": "assistant", "content": content}
        return 200, {"choices": [{"index": 0, "message": message, "finish_reason": finish_reason}]}, {}

    @staticmethod
    def points(*rows):
        names = ("opinion", "aspect", "polarity", "kind")
        return json.dumps({"points": [dict(zip(names, row, strict=True)) for row in rows]})

    def reply(self, request):
        questions = [
            each["content"] for each in request["messages"] if each["content"].startswith('{"review')
        ]
        review = json.loads(questions[-1])["review"]
        self.requests.append((review, request))
        if self.refused_options & request.keys():
            return 400, {"error": {"message": "Unsupported parameter"}}, {}
        if self.script.get(review):
            scripted = self.script[review].pop(0)
            return self.completion(scripted) if isinstance(scripted, str) else scripted
        last_word = review.rstrip(".!? ").split()[-1]
        return self.completion(self.points((last_word, "", "negative", "verdict")))


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        status, body, headers = self.server.reply(
            json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        )
        content = json.dumps(body).encode()
        self.send_response(status)
        for name, value in {
            "Content-Type": "application/json",
            "Content-Length": len(content),
            **headers,
        }.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def private_home(tmp_path, monkeypatch):
    pytest.importorskip("openai")
    monkeypatch.setenv("OPINIONMILL_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def stub(monkeypatch):
    with Stub() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("OPENAI_API_KEY", server.key)
        yield server
        server.shutdown()
