import urllib.error
import urllib.request
from base64 import b64encode

from click.testing import CliRunner

from benchmarks.rig import Rig, free_port, wait_until
from opinionmill.cli import main
from opinionmill.cluster.supervisor import own_command


def test_flower_needs_a_login_beyond_loopback(monkeypatch, tmp_path):
    monkeypatch.setenv("OPINIONMILL_DATABASE_URL", f"sqlite:///{tmp_path}/runs.sqlite")
    monkeypatch.setenv("OPINIONMILL_BROKER_URL", f"redis+socket://{tmp_path}/broker")
    monkeypatch.delenv("OPINIONMILL_FLOWER_LOGIN", raising=False)
    assert "Set OPINIONMILL_FLOWER_LOGIN" in CliRunner().invoke(main, ["flower", "--address=0.0.0.0"]).output


def test_a_login_beyond_ascii_guards_every_page_but_the_health_check():
    def status(path, login=None):
        headers = {"Authorization": f"Basic {b64encode(login.encode()).decode()}"} if login else {}
        try:
            return urllib.request.urlopen(urllib.request.Request(f"{address}{path}", headers=headers)).status
        except urllib.error.HTTPError as error:
            return error.code

    port = free_port()
    address = f"http://127.0.0.1:{port}"
    with Rig("sqlite") as rig:
        rig.spawn(own_command("flower", f"--port={port}"), OPINIONMILL_FLOWER_LOGIN="zoë:pässwörd")
        assert wait_until(lambda: status("/healthcheck"), pause=0.1) == 200
        for path in ("/tasks", "/api/tasks", "/metrics"):
            assert [status(path, login) for login in (None, "zoë:wröng", "zoë:pässwörd")] == [401, 401, 200]
