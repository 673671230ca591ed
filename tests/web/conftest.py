import shutil
import threading
from contextlib import closing, contextmanager

import pytest
import uvicorn

from symgd.web.app import application
from symgd.web.server import address, listen
from symgd.web.workers import ENVIRONMENT, Limits, Workers

QUIET = "--disable-gpu --disable-quic --disable-background-networking --disable-component-update"
DESKTOP = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 390, "height": 800}, "is_mobile": True, "has_touch": True}


@pytest.fixture(scope="session")
def workers(private_cache):
    with pytest.MonkeyPatch.context() as patch:
        for name, value in ENVIRONMENT.items():
            patch.setenv(name, value)
        made = Workers(Limits(seconds=60, turn=60))  # A busy machine must not fail a test.
    with closing(made):
        yield made


@pytest.fixture(scope="session")
def serving(workers):
    """Serve on loopback for the length of a `with`, and give the address."""

    @contextmanager
    def serve(workers=workers, **options):
        with listen("127.0.0.1", 0) as listener:
            app = application(workers, "127.0.0.1", **options)
            server = uvicorn.Server(uvicorn.Config(app, log_level="error", ws="none"))
            thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
            thread.start()
            try:
                yield address(listener, "127.0.0.1")
            finally:
                server.should_exit = True
                thread.join()

    return serve


@pytest.fixture(scope="module")
def url(serving):
    with serving() as found:
        yield found


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("Chromium is not installed")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield (launched := playwright.chromium.launch(executable_path=program, args=QUIET.split()))
        launched.close()


class Tab:
    """A Playwright page, and what the tests ask of it."""

    def __init__(self, page):
        self.page = page

    def __getattr__(self, name):
        return getattr(self.page, name)

    def settled(self):
        self.page.wait_for_selector("body[data-ready] main:not([aria-busy])")
        return self

    def text(self, selector):
        return self.settled().page.locator(selector).first.text_content()

    def now(self, run=0):
        """A run's numbers at the chosen iteration, by their labels."""
        numbers = self.settled().page.locator(".now").nth(run)
        labels, values = (numbers.locator(tag).all_text_contents() for tag in ("dt", "dd"))
        values = (v.replace("−", "-").replace(",", "").replace("undefined", "nan") for v in values)
        return dict(zip(labels, map(float, values), strict=True))

    def centre(self, selector):
        box = self.settled().page.locator(selector).first.bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def on_map(self, x, y):
        """Where a point is on the screen, going by the labels of the axes alone."""
        self.settled().page.locator("#map").scroll_into_view_if_needed()
        ticks = self.page.evaluate(
            """() => ["text:not([class])", "text.end"].map((kind, axis) =>
                [...document.querySelectorAll(`#map ${kind}`)].slice(0, 2).map((text) => {
                  const box = text.getBoundingClientRect();
                  return [Number(text.textContent.replace("−", "-")),
                          axis ? box.y + box.height / 2 : box.x + box.width / 2];
                }))"""
        )
        return tuple(
            p + (value - a) * (q - p) / (b - a)
            for value, ((a, p), (b, q)) in zip((x, y), ticks, strict=True)
        )

    def is_shaded(self, x, y):
        return self.page.evaluate(
            """([x, y]) => [...document.querySelectorAll("#map .outside path")].some((it) =>
                it.isPointInFill(new DOMPoint(x, y).matrixTransform(it.getScreenCTM().inverse()))
            )""",
            self.on_map(x, y),
        )

    def tab_to(self, selector):
        for _ in range(60):
            self.page.keyboard.press("Tab")
            if self.page.evaluate("(s) => document.activeElement.matches(s)", selector):
                return
        pytest.fail(f"Tab never reaches {selector}")

    def fits(self):
        return self.settled().page.evaluate("document.documentElement.scrollWidth") <= 390


@pytest.fixture
def opened(browser):
    """Open a page, which must log no error, and ask for nothing but from its own server."""
    contexts, errors, strays = [], [], []

    def load(url, phone=False):
        contexts.append(browser.new_context(**PHONE if phone else DESKTOP))
        page = contexts[-1].new_page()
        own = ("data:", "blob:", url.partition("#")[0].rpartition("/")[0])
        page.set_default_timeout(120_000)
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        page.on("pageerror", lambda error: errors.append(error))
        page.on("dialog", lambda dialog: errors.append(dialog.message) or dialog.dismiss())
        page.on("request", lambda sent: sent.url.startswith(own) or strays.append(sent.url))
        page.goto(url)
        return Tab(page).settled()

    yield load
    for context in contexts:
        context.close()
    assert errors == strays == []
