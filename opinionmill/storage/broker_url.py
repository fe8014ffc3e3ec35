"""The broker's URL, parsed once, since redis-py and kombu each accept other spellings and defaults."""

import ssl
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self
from urllib.parse import parse_qsl, urlsplit

from opinionmill.errors import InputError
from opinionmill.storage.settings import BROKER_URL

_TLS_FILES = ("ssl_ca_certs", "ssl_certfile", "ssl_keyfile")
_CERTIFICATE_CHECKS = {"required": ssl.CERT_REQUIRED, "optional": ssl.CERT_OPTIONAL, "none": ssl.CERT_NONE}
_NO = {"false", "no", "0"}


@dataclass(frozen=True, slots=True)
class BrokerUrl:
    """`tls` holds redis-py's `ssl_` arguments, which are also Celery's `broker_use_ssl`."""

    for_redis: str = field(repr=False)
    for_kombu: str = field(repr=False)
    tls: dict[str, Any]

    @classmethod
    def parse(cls, text: str) -> Self:
        malformed = InputError(f"{BROKER_URL} must look like redis://:password@host:6379/0.")
        try:
            url = urlsplit(text.strip())
            _ = url.port
        except ValueError:
            raise malformed from None
        options = dict(parse_qsl(url.query))
        is_socket = url.scheme in {"redis+socket", "unix"}
        in_path = "" if is_socket else url.path.strip("/")
        number = options.pop("db", None) or options.pop("virtual_host", None) or in_path or "0"
        if not (is_socket or url.scheme in {"redis", "rediss"}) or not number.isdecimal() or url.fragment:
            raise malformed
        tls = _tls_arguments(options) if url.scheme == "rediss" else {}
        if options:
            hint = " TLS needs rediss://." if url.scheme != "rediss" and "ssl" in url.query else ""
            raise InputError(f"{BROKER_URL} has an option that it cannot take: {min(options)}.{hint}")
        if is_socket:
            place = f"{url.netloc}{url.path}"
            return cls(f"unix://{place}?db={number}", f"redis+socket://{place}?virtual_host={number}", tls)
        plain = f"{url.scheme}://{url.netloc}/{number}"
        return cls(plain, plain, tls)


def _tls_arguments(options: dict[str, str]) -> dict[str, Any]:
    """Take the TLS options out of `options`. By default, the certificate and the host name are checked."""
    check = _CERTIFICATE_CHECKS.get(options.pop("ssl_cert_reqs", "required").lower().removeprefix("cert_"))
    if check is None:
        raise InputError(f"In {BROKER_URL}, ssl_cert_reqs must be required, optional or none.")
    check_name = options.pop("ssl_check_hostname", "true").lower() not in _NO and check != ssl.CERT_NONE
    files = {name: options.pop(name) for name in _TLS_FILES if name in options}
    for name, file in files.items():
        if not Path(file).is_file():
            raise InputError(f"In {BROKER_URL}, {name} names {file}, which is not a file.")
    return {"ssl_cert_reqs": check, "ssl_check_hostname": check_name, **files}
