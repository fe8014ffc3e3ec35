"""Flower: read-only, and behind a login anywhere but on loopback."""

import hmac
import ipaddress
import os
import secrets
import socket
from base64 import b64encode
from collections.abc import Callable
from typing import Any

from opinionmill.errors import InputError, UnavailableError

LOGIN = "OPINIONMILL_FLOWER_LOGIN"
DEFAULT_PORT = 5555


def free_port() -> int:
    """Flower's usual port on loopback, or any other that is free."""
    try:
        probe = socket.create_server(("127.0.0.1", DEFAULT_PORT))
    except OSError:
        probe = socket.create_server(("127.0.0.1", 0))
    with probe:
        return probe.getsockname()[1]


def tasks_page(address: str, port: int) -> str:
    return f"http://{f'[{address}]' if ':' in address else address}:{port}/tasks"


def serve(broker_url: str, address: str, port: int, on_ready: Callable[[str], None]) -> None:
    login = os.environ.get(LOGIN)
    if login and not all(login.partition(":")):
        raise InputError(f"{LOGIN} must look like user:password.")
    if not login and not _is_loopback(address):
        raise InputError(f"Other machines could reach Flower on {address!r}. Set {LOGIN} to user:password.")

    # Flower's own command would run a flowerconfig.py of the current folder, so the app is built here.
    from flower.app import Flower
    from flower.options import options
    from flower.urls import settings

    from opinionmill.cluster.app import make_app
    from opinionmill.cluster.service import start_logging

    start_logging()
    options.address, options.port, options.read_only = address, port, True
    options.enable_events = False  # our processes always send them
    options.tasks_columns = "name,state,result,received,runtime,worker"
    flower = Flower(capp=make_app(broker_url), options=options, **settings)
    if login:
        _require_login(flower, login)
    try:
        port = flower.start_http_server()
    except OSError as error:
        raise UnavailableError(
            f"Flower cannot listen on {address}, port {port}: {error.strerror}."
        ) from error
    on_ready(tasks_page(address, port))
    try:
        flower.start()
    finally:
        flower.stop()


def _require_login(flower: Any, login: str) -> None:
    """Check the login before routing. Flower's own check skips /metrics, and raises beyond ASCII.

    A request that passes is given a random ASCII login, the only one that Flower itself knows.
    """
    from tornado.web import RequestHandler

    class Refusal(RequestHandler):
        def prepare(self) -> None:
            self.set_status(401)
            self.set_header("WWW-Authenticate", 'Basic realm="flower", charset="UTF-8"')
            self.finish("Access denied")

    def header(credentials: str) -> str:
        return f"Basic {b64encode(os.fsencode(credentials)).decode()}"

    inner_login, route = f"inner:{secrets.token_hex(16)}", flower.find_handler
    flower.options.basic_auth = [inner_login]

    def find_handler(request: Any, **arguments: Any) -> Any:
        if hmac.compare_digest(request.headers.get("Authorization", "").encode(), header(login).encode()):
            request.headers["Authorization"] = header(inner_login)
        elif request.path != "/healthcheck":
            return flower.get_handler_delegate(request, Refusal)
        return route(request, **arguments)

    flower.find_handler = find_handler


def _is_loopback(address: str) -> bool:
    try:
        return ipaddress.ip_address(address).is_loopback
    except ValueError:
        return address == "localhost"
