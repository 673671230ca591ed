"""Listen, and serve until Ctrl-C."""

import os
import socket
from collections.abc import Callable
from contextlib import closing, suppress

import uvicorn

from symgd.errors import SymgdError
from symgd.web.app import application
from symgd.web.explore import rehearse
from symgd.web.practise import Key
from symgd.web.workers import ENVIRONMENT, Limits, Workers

PORT = 8750


def listen(host: str, port: int | None) -> socket.socket:
    """Without a port it takes the usual one or, if that is busy, any."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    if port is None:
        with suppress(OSError):
            return socket.create_server((host, PORT), family=family)
    try:
        return socket.create_server((host, port or 0), family=family)
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (while")[0]
        place = host + f", port {port}" * bool(port)
        raise SymgdError(f"cannot listen on {place}: {cause}. Check --host and --port.") from None


def address(listener: socket.socket, host: str) -> str:
    """Where a browser on this machine finds it."""
    name = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://{f'[{name}]' if ':' in name else name}:{listener.getsockname()[1]}/"


def serve(listener: socket.socket, host: str, key: Key, ready: Callable[[], None]) -> None:
    os.environ.update(ENVIRONMENT)
    with closing(Workers(Limits())) as workers:
        config = uvicorn.Config(
            application(workers, host, key),
            access_log=False,
            log_level="error",
            proxy_headers=False,
            ws="none",
            lifespan="off",
            timeout_graceful_shutdown=1,
        )
        if not key:
            workers.in_spare_time(rehearse)
        ready()
        uvicorn.Server(config).run([listener])
