"""What Redis holds beside the queues: heartbeats, and hash sets that SQL can rebuild."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any
from uuid import UUID

import orjson
import redis

from opinionmill.errors import OutageError
from opinionmill.storage.broker_url import BrokerUrl
from opinionmill.storage.settings import without_passwords

_PROCESSES = "opinionmill:processes"
_WAKE = "opinionmill:wake"
_KNOWN_SECONDS = 600


@dataclass(slots=True)
class Heartbeat:
    """A process's heartbeat. While it names a job, it is the process's lease on that job."""

    name: str
    version: str
    queues: list[str]
    lacks: list[str]  # learners whose extra is not installed
    job: int | None = None
    progress: float = 0.0
    trouble: str | None = None


class LiveState:
    """Raises OutageError while Redis is unreachable."""

    def __init__(self, url: str) -> None:
        broker = BrokerUrl.parse(url)
        self._redis: Any = redis.Redis.from_url(
            broker.for_redis, socket_timeout=10, socket_connect_timeout=5, retry=None, **broker.tls
        )

    def close(self) -> None:
        self._redis.close()

    def announce(self, heartbeat: Heartbeat, seconds: float) -> bool:
        """Whether the process is new to the broker."""
        with _as_outage():
            both = self._redis.pipeline().sadd(_PROCESSES, heartbeat.name)
            both.set(f"{_PROCESSES}:{heartbeat.name}", orjson.dumps(heartbeat), px=int(seconds * 1000))
            return bool(both.execute()[0])

    def withdraw(self, name: str) -> None:
        with _as_outage():
            self._redis.delete(f"{_PROCESSES}:{name}")

    def processes(self) -> list[Heartbeat]:
        with _as_outage():
            names = sorted(name.decode() for name in self._redis.smembers(_PROCESSES))
            beats = self._redis.mget([f"{_PROCESSES}:{name}" for name in names]) if names else []
            if gone := [name for name, beat in zip(names, beats, strict=True) if not beat]:
                self._redis.srem(_PROCESSES, *gone)
        return [_heartbeat(orjson.loads(beat)) for beat in beats if beat]

    def queue_length(self, queue: str) -> int:
        with _as_outage():
            return self._redis.llen(queue)

    def wake_master(self) -> None:
        """Make the master poll now. It polls every second anyway, so an error is ignored."""
        with suppress(redis.RedisError):
            self._redis.pipeline().rpush(_WAKE, 1).ltrim(_WAKE, 0, 0).execute()

    def wait_for_wake(self, seconds: float) -> None:
        with _as_outage():
            self._redis.blpop([_WAKE], seconds)

    def known_hashes(self, run: UUID, number: int, shard: int, rebuild: Callable[[], list[int]]) -> set[int]:
        """The hashes of a shard's sentences that were stored before round `number`.

        A round's set never changes and is written in one command, so it is whole or absent.
        """
        key = f"opinionmill:known:{run.hex}:{number}:{shard}"
        with suppress(redis.RedisError):
            if members := self._redis.smembers(key):
                return set(map(int, members))
        if hashes := rebuild():
            with suppress(redis.RedisError):
                write = self._redis.pipeline().sadd(key, *hashes).expire(key, _KNOWN_SECONDS)
                write.unlink(f"opinionmill:known:{run.hex}:{number - 1}:{shard}").execute()
        return set(hashes)


def _heartbeat(fields: dict[str, Any]) -> Heartbeat:
    """Unknown fields are ignored, so that a process of another release can be listed."""
    return Heartbeat(**{name: fields[name] for name in Heartbeat.__dataclass_fields__ if name in fields})


@contextmanager
def _as_outage() -> Iterator[None]:
    try:
        yield
    except redis.RedisError as error:
        raise OutageError(f"Redis is not available: {without_passwords(str(error))}") from None
