"""The test behind a container's health check."""

import socket

from opinionmill.errors import UnavailableError
from opinionmill.storage.live import LiveState
from opinionmill.storage.settings import required_cluster


def check_health(role: str) -> str:
    """Raise unless a process of this role, on this host, has a heartbeat and reports no trouble."""
    host = socket.gethostname()
    everyone = LiveState(required_cluster().broker_url).processes()
    here = [each for each in everyone if each.name.startswith(f"{role}-") and each.name.endswith(f"@{host}")]
    if not here:
        raise UnavailableError(f"No {role} on {host} has a heartbeat.")
    if trouble := next((each.trouble for each in here if each.trouble), None):
        raise UnavailableError(trouble)
    return f"Alive: {', '.join(each.name for each in here)}"
