"""`symgd serve`, on Linux: one student's wait in Chromium, and forty students at once."""

import json
import os
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path

from timing import duration

from symgd.web.examples import EXAMPLES

STUDENTS = 40
HEAVY = {"f": "sum(sin(x + i) for i in range(1000000))", "lr": "1e-12", "start.x": "0"}
TYPED = ["x^2 + 3y^2 + x*y", "sin(x) cos(2y)", "(x^2 - 1)^2 + y^2", "x^4 - 3x^2 + x", "x - 2ln(x)"]
# From the last key press until the answer is on the screen. The surface follows in the next frame.
WAIT = """async (formula) => {
  const began = performance.now(), field = document.getElementById("f");
  field.value = formula;
  field.dispatchEvent(new Event("input", { bubbles: true }));
  do await new Promise(requestAnimationFrame); while (document.querySelector("main[aria-busy]"));
  await new Promise((painted) => setTimeout(painted));
  const seconds = (performance.now() - began) / 1000;
  await new Promise((rested) => setTimeout(rested, 500));
  return seconds;
}"""


@contextmanager
def served():
    words = [sys.executable, "-m", "symgd", "serve", "--port", "0", "--no-open", "--json"]
    cache = tempfile.TemporaryDirectory()  # as after installing
    options = {"env": os.environ | {"XDG_CACHE_HOME": cache.name}, "start_new_session": True}
    with cache, subprocess.Popen(words, stdout=subprocess.PIPE, **options) as server:
        try:
            yield server.pid, json.loads(server.stdout.readline())["port"]
        finally:
            server.send_signal(signal.SIGINT)


def processor_seconds(session):
    """Of the server and its workers, ended ones included."""
    ticks = 0
    for path in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            fields = path.read_text().rpartition(")")[2].split()
            ticks += sum(map(int, fields[11:15])) * (int(fields[3]) == session)
    return ticks / os.sysconf("SC_CLK_TCK")


def until_idle(session):
    before = -1
    while before != (before := processor_seconds(session)):
        time.sleep(2)


def asked(port, job, form):
    began, connection = time.perf_counter(), HTTPConnection("127.0.0.1", port)
    connection.request("POST", f"/{job}", json.dumps(form))
    reply = connection.getresponse().read()
    connection.close()
    return time.perf_counter() - began, reply


def together(name, session, port, job, forms):
    before = processor_seconds(session)
    with ThreadPoolExecutor(len(forms)) as pool:
        waits, replies = zip(*pool.map(lambda form: asked(port, job, form), forms), strict=True)
    spent = processor_seconds(session) - before
    assert not (
        errors := [each["error"] for each in map(json.loads, replies) if "error" in each]
    ), errors
    print(
        f"  {name:36} longest wait {duration(max(waits)):>8}"
        f"   median {duration(statistics.median(waits)):>8}   processor {duration(spent):>8}"
    )


def in_chromium(session, port):
    from playwright.sync_api import sync_playwright

    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-gpu"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)
        page = browser.new_page()
        page.goto(f"http://127.0.0.1:{port}/#f=x^2&start.x=2&start.y=1")
        page.wait_for_selector("body[data-ready]")
        meter = page.context.new_cdp_session(page)
        meter.send("Performance.enable", {"timeDomain": "threadTicks"})

        def spent():
            metrics = meter.send("Performance.getMetrics")["metrics"]
            drawing = next(each["value"] for each in metrics if each["name"] == "TaskDuration")
            return processor_seconds(session), drawing

        for formula in TYPED:
            before, wait = spent(), page.evaluate(WAIT, formula)
            server, drawing = (duration(b - a) for a, b in zip(before, spent(), strict=True))
            print(
                f"  typing {formula:29} wait {duration(wait):>8}"
                f"   processor: server {server:>8}, page with its surface {drawing:>8}"
            )
        browser.close()


if __name__ == "__main__":
    print(__doc__)
    with served() as (session, port), ThreadPoolExecutor(2) as beside:
        until_idle(session)
        print(f"  starting and rehearsing: processor {duration(processor_seconds(session))}")
        in_chromium(session, port)
        forms = [
            EXAMPLES[n % len(EXAMPLES)].form | {"start.x": str(1 + n / 50)} for n in range(STUDENTS)
        ]
        answers = [{"f": f"sin({n + 2}x^2)", "answer": "2x cos(x^2)"} for n in range(STUDENTS)]
        together("forty explore", session, port, "explore", forms)
        together("forty check a wrong answer", session, port, "check", answers)
        new = [{"f": f"tan(x/{n + 2})^2 + y^2", "low.y": "1"} for n in range(STUDENTS)]
        together("forty explore a new kind of formula", session, port, "explore", new)
        heavy = [beside.submit(asked, port, "explore", HEAVY) for _ in range(2)]
        time.sleep(0.5)
        together("forty explore, beside two heavy ones", session, port, "explore", forms)
        wait, reply = heavy[0].result()
        print(f"  a heavy one, after {duration(wait)}: {json.loads(reply)['error']['message']}")
