"""The pages, and the jobs that they may ask for. No route reads a file."""

import asyncio
import base64
import hashlib
from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import partial
from typing import Any

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from symgd.emit.options import LINE_SEARCHES, METHODS, RULES
from symgd.emit.render import fill
from symgd.pictures.page import VIEW, assets
from symgd.web import explore, practise
from symgd.web.examples import EXAMPLES, EXERCISES
from symgd.web.form import MOST_BYTES, Refusal, read_form
from symgd.web.guard import Guard, own_names
from symgd.web.workers import Job, Workers

Endpoint = Callable[[Request], Awaitable[Response]]

HEADERS = {
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}


def application(workers: Workers, host: str, key: practise.Key = ()) -> Starlette:
    """With a key, there is no route that would give a derivative."""
    jobs: dict[str, Job] = {
        "read": partial(practise.read, key=key),
        "check": partial(practise.check, key=key),
    }
    if key:
        pages = {"/": _page("practise", {"questions": [each.question for each in key]})}
    else:
        offered = {
            "examples": [each._asdict() for each in EXAMPLES],
            "methods": list(METHODS),
            "rules": {name: bool(rule.keyword) for name, rule in RULES.items()},
            "searches": list(LINE_SEARCHES),
        }
        pages = {
            "/": _page("explore", offered, VIEW),
            "/practise": _page("practise", {"exercises": EXERCISES}),
        }
        others = explore.explore, explore.working, explore.module, practise.solve
        jobs |= {job.__name__: job for job in others}
    routes = [
        *(Route(path, page) for path, page in pages.items()),
        *(Route(f"/{name}", _job(workers, job), methods=["POST"]) for name, job in jobs.items()),
    ]
    return Starlette(routes=routes, middleware=[Middleware(Guard, own_names(host))])


def _page(name: str, given: Mapping[str, Any], scripts: Sequence[str] = ("dom.js",)) -> Endpoint:
    """The browser is told to run this very script, and to load nothing."""
    style, script = assets("page.css", "served.css"), assets(*scripts, "asking.js", f"{name}.js")
    text = fill(f"page/{name}.html.jinja", style=style, script=script, given=given, page=name)
    policy = (
        f"default-src 'none'; script-src {_digest(script)}; style-src {_digest(style)}; "
        "connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; "
        "frame-ancestors 'none'"
    )

    async def page(_: Request) -> Response:
        return HTMLResponse(text, headers=HEADERS | {"Content-Security-Policy": policy})

    return page


def _digest(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def _job(workers: Workers, job: Job) -> Endpoint:
    async def answer(request: Request) -> Response:
        try:
            form = read_form(await _body(request))
        except Refusal as error:
            return JSONResponse({"error": Refusal.told(error)}, 400, HEADERS)
        hung_up = asyncio.ensure_future(request.receive())  # Nothing else follows the body.
        try:
            reply = await run_in_threadpool(workers.run, job, form, unwanted=hung_up.done)
        finally:
            hung_up.cancel()
        return Response(reply, headers=HEADERS, media_type="application/json")

    return answer


async def _body(request: Request) -> bytes:
    body = b""
    try:
        async for part in request.stream():
            if len(body := body + part) > MOST_BYTES:
                raise Refusal(f"This is longer than the page's limit of {MOST_BYTES:,} bytes.")
    except ClientDisconnect:
        raise Refusal("The request was cut short.") from None
    return body
