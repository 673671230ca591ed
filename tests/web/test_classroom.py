"""The guards: who is heard, how much they may send, and what a heavy job may take."""

import json
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import httpx
import numpy as np
import pytest

from symgd.web.examples import EXAMPLES
from symgd.web.explore import explore
from symgd.web.guard import own_names
from symgd.web.workers import Limits, Workers

BOWL = {"f": "x^2 + y^2"}
HEAVY = {"f": "sum(sin(x + i) for i in range(1000000))", "lr": "1e-12", "start.x": "0"}
posix = pytest.mark.skipif(sys.platform != "linux", reason="the limits are those of Linux")


@pytest.fixture
def client(url):
    with httpx.Client(base_url=url, trust_env=False, timeout=120) as made:
        yield made


def test_foreign_names_and_origins_are_refused(client, url):
    port = httpx.URL(url).port
    for host in (f"localhost:{port}", f"[::1]:{port}", f"LOCALHOST:{port}"):
        assert client.get("/", headers={"Host": host}).status_code == 200
    for host in ("other.example", f"localhost.other.example:{port}", "[", ""):
        assert client.get("/", headers={"Host": host}).status_code == 403
    assert client.post("/explore", json=BOWL, headers={"Origin": url[:-1]}).status_code == 200
    for origin in ("http://other.example", "null", f"http://127.0.0.1:{port + 1}"):
        assert client.post("/explore", json=BOWL, headers={"Origin": origin}).status_code == 403


def test_the_machines_name_counts_only_when_others_are_let_in(monkeypatch):
    monkeypatch.setattr(socket, "gethostname", lambda: "Lab.school.example")
    assert own_names("127.0.0.1") == {"localhost", "127.0.0.1", "::1"}
    assert own_names("0.0.0.0") >= {"lab", "lab.local", "lab.school.example"}


def test_a_page_loads_nothing_and_sets_nothing(client):
    headers = client.get("/").headers
    assert "default-src 'none'" in headers["Content-Security-Policy"]
    assert "unsafe" not in headers["Content-Security-Policy"]
    assert "Set-Cookie" not in headers
    assert client.get("/page.css").status_code == 404


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (json.dumps({"f": "x+" * 1000 + "x"}), "up to 2,000"),
        (" " * 40_000, "32,000 bytes"),
        ('{"f": ["x"]}', "values are text"),
        ("[" * 20_000, "JSON object"),
        (b"\xff", "JSON object"),
    ],
    ids=range(5),
)
def test_what_is_no_short_form_is_refused(client, body, words):
    reply = client.post("/explore", content=body)
    assert reply.status_code == 400
    assert words in reply.json()["error"]["message"]


@pytest.fixture
def limited(workers):
    def make(**limits):
        return closing(Workers(Limits(**limits)))

    return make


def told(reply):
    return json.loads(reply)["error"]["message"]


@posix
def test_a_heavy_job_gets_a_message(limited):
    with limited(seconds=0.3, turn=0.05) as workers:
        assert "limit of 0.3 s of work" in told(workers.run(explore, HEAVY))
        assert "limit of 0.3 s of work" in told(workers.run(signal.pause))


@posix
def test_slow_jobs_hold_nobody_up_and_end_when_nobody_waits(limited):
    left = threading.Event()
    with ThreadPoolExecutor(8) as pool, limited(seconds=600, turn=0.05) as workers:
        sleepers = [
            pool.submit(workers.run, signal.pause, unwanted=left.is_set)
            for _ in range(workers.cores)
        ]
        while len(workers.slow) < workers.cores:
            time.sleep(0.01)
        assert {os.getpriority(os.PRIO_PROCESS, w.process.pid) for w in workers.slow} == {15}
        assert json.loads(workers.run(dict, BOWL)) == BOWL
        assert not any(each.done() for each in sleepers)
        processes = [each.process for each in workers.slow]
        left.set()
        assert all("withdrawn" in told(each.result()) for each in sleepers)
        assert not any(each.is_alive() for each in processes)
        assert "withdrawn" in told(workers.run(os._exit, 1, unwanted=left.is_set))


@posix
def test_too_many_slow_jobs_end_the_oldest(limited):
    with ThreadPoolExecutor(2) as pool, limited(seconds=600, turn=0.05, slow=1) as workers:
        oldest = pool.submit(workers.run, signal.pause)
        while not workers.slow:
            time.sleep(0.01)
        pool.submit(workers.run, signal.pause)
        assert "the server is busy" in told(oldest.result())


@posix
def test_a_greedy_or_dying_job_harms_only_itself(workers):
    assert "limit of 1,024 MB of memory" in told(workers.run(np.ones, 2**28))
    assert "has stopped" in told(workers.run(os._exit, 1))
    assert "a fault of its own" in told(workers.run(int, "no number"))
    assert "scene" in json.loads(workers.run(explore, BOWL))


@posix
def test_a_worker_keeps_no_formula(workers):
    workers.run(explore, BOWL)
    kept = "[name for name in __import__('sys').modules if name.startswith('symgd_')]"
    assert json.loads(workers.run(eval, kept)) == []


@posix
def test_the_command_serves_on_loopback_in_silence_until_ctrl_c(cli, tmp_path, workers):
    (tmp_path / "numpy.py").write_text("raise SystemExit('a file of the folder was run')")
    words = [sys.executable, "-P", "-m", "symgd", "serve", "--port", "0", "--no-open", "--json"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(words, text=True, start_new_session=True, **pipes) as server:
        try:
            place = json.loads(server.stdout.readline())
            form = EXAMPLES[0].form  # Its solver is made, so it is quick on a busy machine too.
            reply = httpx.post(place["url"] + "explore", json=form, trust_env=False, timeout=120)
            taken = cli("serve", "--port", place["port"], "--no-open")
        finally:
            os.killpg(server.pid, signal.SIGINT)
        assert server.communicate(timeout=120) == ("", "")
    assert (server.returncode, place["host"]) == (0, "127.0.0.1")
    assert "scene" in reply.json()
    assert taken.status == 2
    assert "cannot listen on 127.0.0.1" in taken.err


def test_without_the_extra_the_command_says_how_to_get_it(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    assert 'pip install ".[web]"' in cli("serve").err
