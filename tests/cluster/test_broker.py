"""Both of the broker's clients, redis-py and kombu, against a real server."""

import os
import shutil
import subprocess
from contextlib import closing

import pytest
from kombu.exceptions import OperationalError

from benchmarks.rig import free_port, wait_until
from opinionmill.cluster.app import make_app
from opinionmill.cluster.local import broker_program
from opinionmill.errors import InputError, OutageError
from opinionmill.storage.live import LiveState


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """The values for a URL's placeholders. The certificate is self-signed, for localhost."""
    if not shutil.which("openssl"):
        pytest.skip("openssl is not installed")
    folder = tmp_path_factory.mktemp("tls")
    places = {"plain": free_port(), "tls": free_port(), "cert": folder / "cert.pem", "socket": folder / "s"}
    subject = "-subj /CN=localhost -addext subjectAltName=DNS:localhost -keyout key.pem -out cert.pem"
    key = "-newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes"
    subprocess.run(f"openssl req -x509 {key} {subject}".split(), cwd=folder, check=True, capture_output=True)
    settings = (
        "--bind 127.0.0.1 --port {plain} --tls-port {tls} --unixsocket s --requirepass a/b "
        "--tls-cert-file cert.pem --tls-key-file key.pem --tls-auth-clients no"
    ).format(**places)
    with subprocess.Popen(
        [broker_program(), *settings.split()], cwd=folder, stdout=subprocess.DEVNULL
    ) as broker:
        try:
            wait_until(places["socket"].exists, seconds=30)
            yield places
        finally:
            broker.kill()


@pytest.fixture(autouse=True)
def own_environment(monkeypatch):
    monkeypatch.setattr(os, "environ", dict(os.environ))


def send(url, queue):
    with make_app(url) as app, app.connection_for_write(transport_options={"max_retries": 0}) as connection:
        app.send_task("job", queue=queue, connection=connection, ignore_result=True)


def waiting(url, queue):
    with closing(LiveState(url)) as live:
        return live.queue_length(queue)


@pytest.mark.parametrize(
    "url",
    [
        "redis://:a%2Fb@127.0.0.1:{plain}/3",
        "redis://:a%2Fb@127.0.0.1:{plain}?db=3",
        "redis+socket://:a%2Fb@{socket}?virtual_host=3",
        "unix://:a%2Fb@{socket}?db=3",
        "rediss://:a%2Fb@localhost:{tls}/3?ssl_ca_certs={cert}",
        "rediss://:a%2Fb@localhost:{tls}/3?ssl_ca_certs={cert}&ssl_cert_reqs=CERT_REQUIRED",
        "rediss://:a%2Fb@127.0.0.1:{tls}/3?ssl_ca_certs={cert}&ssl_check_hostname=false",
        "rediss://:a%2Fb@127.0.0.1:{tls}/3?ssl_cert_reqs=none",
    ],
)
def test_each_spelling_takes_both_clients_to_one_database(server, url):
    send(url.format(**server), queue=url)
    assert waiting(url.format(**server), url) == 1
    assert waiting("redis://:a%2Fb@127.0.0.1:{plain}/3".format(**server), url) == 1


@pytest.mark.parametrize(
    "url", ["rediss://:a%2Fb@localhost:{tls}/0", "rediss://:a%2Fb@127.0.0.1:{tls}/0?ssl_ca_certs={cert}"]
)
def test_an_unknown_certificate_or_one_for_another_host_is_refused(server, url):
    with pytest.raises(OperationalError, match="CERTIFICATE_VERIFY_FAILED"):
        send(url.format(**server), "refused")
    with pytest.raises(OutageError, match="CERTIFICATE_VERIFY_FAILED"):
        waiting(url.format(**server), "refused")


def test_another_projects_celery_variables_are_ignored(server):
    ours, theirs = (f"redis://:a%2Fb@127.0.0.1:{server['plain']}/{number}" for number in (0, 1))
    for name in ("BROKER_URL", "BROKER_READ_URL", "BROKER_WRITE_URL", "RESULT_BACKEND"):
        os.environ[f"CELERY_{name}"] = theirs
    os.environ["CELERY_CONFIG_MODULE"] = os.environ["CELERY_LOADER"] = "their_project.settings"
    send(ours, "ours")
    assert (waiting(ours, "ours"), waiting(theirs, "ours")) == (1, 0)
    settings = make_app(ours).conf
    assert (settings.broker_read_url, settings.result_backend) == (ours, None)


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("amqp://localhost", "must look like"),
        ("redis://:sesame/x@localhost:6379", "must look like"),
        ("redis://localhost/zero", "must look like"),
        ("redis://localhost?ssl_cert_reqs=required", "TLS needs rediss"),
        ("rediss://localhost?ssl_cert_reqs=maybe", "required, optional or none"),
        ("rediss://localhost?ssl_ca_certs=missing.pem", "not a file"),
    ],
)
def test_a_url_that_one_client_would_misread_is_refused(url, cause):
    with pytest.raises(InputError, match=cause) as raised:
        LiveState(url)
    assert "sesame" not in str(raised.value)
