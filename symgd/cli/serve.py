"""`symgd serve`."""

import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from symgd.cli.common import JsonFlag, print_json
from symgd.errors import SymgdError

LIBRARIES = ("starlette", "uvicorn", "contourpy", "latex2mathml")


def serve(
    port: Annotated[
        int | None,
        typer.Option(metavar="N", min=0, max=65535, help="Default: 8750, or else any free port."),
    ] = None,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Where to listen. 0.0.0.0 lets a class in.")
    ] = "127.0.0.1",
    no_open: Annotated[bool, typer.Option("--no-open", help="Do not open a browser.")] = False,
    key: Annotated[
        Path | None,
        typer.Option(metavar="KEY.csv", help="Serve only these questions, and no solutions."),
    ] = None,
    json: JsonFlag = False,
) -> None:
    """Serve a page on which to type a formula, watch its descent and practise derivatives.

    Example:  symgd serve
    """
    for library in LIBRARIES:
        if find_spec(library) is None:
            raise SymgdError(
                f'the page needs {library}. In a clone of symgd, run: pip install ".[web]"'
            )
    if not host.strip():  # To a socket, that would mean every address.
        raise SymgdError("--host is empty. Give an address, or leave it out.")
    import socket
    import threading
    import webbrowser

    from symgd.show.report import field
    from symgd.web import server
    from symgd.web.guard import is_loopback
    from symgd.web.practise import open_key

    questions = open_key(key) if key else ()
    listener = server.listen(host, port)
    url, port = server.address(listener, host), listener.getsockname()[1]

    def ready() -> None:
        if json:
            print_json({"url": url, "host": host, "port": port})
        else:
            field("Serving", url)
            if key:
                field("Questions", f"{len(questions):,}, from {key}")
            if host in ("0.0.0.0", "::"):
                others = f"http://{socket.gethostname()}:{port}/, or this machine's IP address"
                field("For others", others)
            reach = "Only this machine" if is_loopback(host) else "Anyone on the network"
            field("", f"{reach} can use it. Ctrl-C stops it.")
        sys.stdout.flush()
        if not no_open:  # Some browsers do not return until they are closed.
            threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()

    with listener, suppress(KeyboardInterrupt):
        server.serve(listener, host, questions, ready)
