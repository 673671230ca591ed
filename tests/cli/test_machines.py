"""What users' machines do: old encodings, no home, a broken cache, a full disk, little memory."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from symgd.derive.rules import sympy_slopes
from symgd.disk import files

FIT = ("fit", "y = θ*x", "d.csv", "--sigma", "s", "-o", "kept.py")
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full and limits")


@pytest.fixture
def symgd(tmp_path):
    """Run a command in a process of its own."""
    (tmp_path / "d.csv").write_text("时间\nx,y,s\n1,2.1,1\n2,3.9,1\n3,6.2,2\n", encoding="utf-8")
    (tmp_path / "class.csv").write_text("formula,answer\n√θ,1/(2√θ)\n", encoding="utf-8")

    def run(*words, env=(), **keywords):
        keywords = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | keywords
        command = [sys.executable, "-m", "symgd", *words]
        done = subprocess.run(command, cwd=tmp_path, env=os.environ | dict(env), **keywords)
        assert b"Traceback" not in (done.stderr or b"") and b"ignored" not in (done.stderr or b"")
        return done

    return run


@pytest.mark.parametrize("encoding", ["cp1252", "ascii"])
def test_output_is_spelled_in_what_the_pipe_can_hold(symgd, tmp_path, encoding):
    env = {"PYTHONIOENCODING": encoding}
    fitted = symgd(*FIT, env=env)
    assert fitted.returncode == 0 and (tmp_path / "kept.py").exists()
    assert {"cp1252": "chi²", "ascii": "chi^2"}[encoding] in fitted.stdout.decode(encoding)
    assert b"sqrt theta" in (marked := symgd("mark", "class.csv", env=env).stdout)
    assert b"1 correct" in marked
    compared = symgd("compare", "x^2 + 10*y^2", "--lr", "0.02", env=env)
    assert compared.returncode == 0 and "2/lambdamax" in compared.stdout.decode(encoding)
    assert symgd("run", "x ∮ 2", env=env).returncode == 2


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_a_piped_formula_is_read_as_it_was_saved(symgd, encoding):
    piped = {"input": "x²\r\n".encode(encoding), "env": {"PYTHONIOENCODING": "cp1252"}}
    assert json.loads(symgd("run", "-", "--json", **piped).stdout)["formula"] == "x^2"


@on_linux
@pytest.mark.parametrize("words", [FIT, ("diff", "x^2", "--json"), ("run", "x^2"), ("--help",)])
def test_a_full_standard_output_is_named(symgd, tmp_path, words):
    with open("/dev/full", "w") as full:
        done = symgd(*words, stdout=full)
        assert symgd(*words, stdout=full, stderr=full).returncode == 2
    assert done.returncode == 2 and b"No space left" in done.stderr
    assert (tmp_path / "kept.py").exists() == (words is FIT)


@on_linux
def test_a_reader_that_has_gone_is_no_error(symgd, tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    assert symgd(*FIT, stdout=writer).stderr == b""
    os.close(writer)
    assert (tmp_path / "kept.py").exists()


def limited(kind, size):
    import resource

    return lambda: resource.setrlimit(getattr(resource, kind), (size, size))


@on_linux
def test_a_full_disk_loses_nothing(symgd, tmp_path):
    assert symgd("generate", "x^2", "-o", "m.py").returncode == 0
    before = (tmp_path / "m.py").read_bytes()
    full = {
        "preexec_fn": limited("RLIMIT_FSIZE", 0),
        "env": {"XDG_CACHE_HOME": str(tmp_path / "c")},
    }
    done = symgd("generate", "cos(x)", "-o", "m.py", **full)
    assert done.returncode == 2 and b"cannot write m.py" in done.stderr
    assert (tmp_path / "m.py").read_bytes() == before and not list(tmp_path.glob(".m.py*"))


@on_linux
def test_running_out_of_memory_is_named(symgd):
    small = {"preexec_fn": limited("RLIMIT_AS", 700 * 10**6), "env": {"OPENBLAS_NUM_THREADS": "1"}}
    done = symgd("run", "sum((x - 1)^2)", "--size", "100000000", **small)
    assert done.returncode == 2 and b"out of memory" in done.stderr and b"--size" in done.stderr


@pytest.mark.parametrize("variable", ["XDG_CACHE_HOME", "HOME"])
def test_a_cache_that_cannot_be_made_is_done_without(symgd, tmp_path, variable):
    place = tmp_path / ("nobody" if variable == "HOME" else "d.csv")
    (scratch := tmp_path / "scratch").mkdir()
    env = {"XDG_CACHE_HOME": "", "TMPDIR": str(scratch), variable: str(place)}
    assert symgd("run", "cos(x)", env=env).returncode == 0
    assert not place.is_dir() and not list(scratch.iterdir())


def test_there_is_a_cache_folder_even_with_no_home_and_no_scratch(monkeypatch):
    def fail(error):
        def failing(*args, **keywords):
            raise error

        return failing

    monkeypatch.delenv("XDG_CACHE_HOME")
    monkeypatch.setattr(Path, "home", fail(RuntimeError("Could not determine home directory.")))
    monkeypatch.setattr(files, "_passing_folder", files._passing_folder.__wrapped__)
    assert files.cache_folder().is_dir()
    monkeypatch.setattr(tempfile, "mkdtemp", fail(FileNotFoundError()))
    assert not files.cache_folder().exists()
    assert sympy_slopes.__wrapped__("sin")[0].op == "cos"


def test_a_damaged_rule_is_derived_again(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    slopes = sympy_slopes.__wrapped__("mul")
    [kept] = tmp_path.rglob("mul.rule")
    whole = kept.read_bytes()
    for damaged in [*(whole[:k] for k in range(len(whole))), bytes(6), b"\xff\xfe", b"[v]", b"v"]:
        kept.write_bytes(damaged)
        assert sympy_slopes.__wrapped__("mul") == slopes
        assert kept.read_bytes() == whole


@pytest.mark.parametrize("backend", ["auto", "numba"])
def test_a_truncated_cache_is_survived_or_named(symgd, tmp_path, backend):
    words = ("run", "x^2", "--lr", "0.1", "--stop", "step=1e-6", "--backend", backend)
    env = {"XDG_CACHE_HOME": str(tmp_path / "cache")}
    assert symgd(*words, env=env).returncode == 0
    for path in filter(Path.is_file, (tmp_path / "cache").rglob("*")):
        path.write_bytes(path.read_bytes()[:20])
    run = symgd(*words, env=env)
    assert b"cache is damaged" in run.stderr if backend == "numba" else run.returncode == 0
