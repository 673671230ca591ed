import io
import subprocess
import sys
from pathlib import Path

import pytest

import symgd

BOWL = "x0**2+x1**2"
OUTPUT = Path("generated/objective.py")


def python(code):
    return subprocess.check_output([sys.executable, "-c", code], text=True).strip()


def test_the_main_job(cli):
    shown = cli("generate", BOWL)
    assert shown.status == 0
    for part in ("x0^2 + x1^2", "x0, x1", "df/dx0 = 2*x0", "df/dx1 = 2*x1"):
        assert part in shown.out
    line = shown.out.splitlines()[-1].removeprefix("Use it").strip()
    code = f"import sys; sys.modules['symgd'] = None; {line}; print(minimize([3, 4]).success)"
    assert python(code) == "True"


@pytest.mark.parametrize("path", ["a b/c.py", "my-file.py", "../elsewhere/far.py", "class/x.py"])
def test_the_import_line_works_for_any_path(cli, path):
    line = cli("generate", BOWL, "-o", path, "--json").json["import"]
    assert python(f"{line}; print(minimize([3, 4]).success)") == "True"


def test_the_same_input_gives_the_same_bytes(cli):
    formula = "where(x > 0, log(exp(x) + exp(y)), max(x, y, 1)/y) + hypot(x, z)"
    cli("generate", formula, "--method", "newton")
    for seed in ("1", "2"):
        command = [
            sys.executable,
            "-m",
            "symgd",
            "generate",
            formula,
            "--method=newton",
            "-o",
            "b.py",
        ]
        env = {"PYTHONHASHSEED": seed, "XDG_CACHE_HOME": str(Path("cache").resolve())}
        subprocess.run(command, check=True, capture_output=True, env=env)
        assert Path("b.py").read_bytes() == OUTPUT.read_bytes()
    assert symgd.generate(formula, "c.py", method="newton").read_bytes() == OUTPUT.read_bytes()


def test_an_unedited_module_is_replaced_and_named(cli):
    cli("generate", "(x - 1)^2")
    code = "from generated.objective import objective; print(objective([0]))"
    assert python(code) == "1.0"
    assert "which held (x - 1)^2" in cli("generate", "(x - 2)^2").out
    assert python(code) == "4.0"


@pytest.mark.parametrize(
    "edit", [lambda text: text + "# mine\n", lambda text: "# mine\n" + text, lambda _: "notes"]
)
def test_other_files_are_kept_unless_forced(cli, edit):
    cli("generate", BOWL)
    OUTPUT.write_text(edited := edit(OUTPUT.read_text()))
    refused = cli("generate", "x^4")
    assert (refused.status, OUTPUT.read_text()) == (2, edited)
    assert "--force" in refused.err
    assert cli("generate", "x^4", "--force").status == 0
    assert "x^4" in OUTPUT.read_text()
    assert [path.name for path in OUTPUT.parent.iterdir()] == ["objective.py"]


def test_a_formula_may_begin_with_a_minus_or_come_from_standard_input(cli, monkeypatch):
    for formula in ("-cos(x)", "-o^2", "-x"):
        assert cli("generate", formula, "--json").json["formula"] == formula
    monkeypatch.setattr(sys, "stdin", io.StringIO("u = x - 1\nu^2\n"))
    assert cli("generate", "-", "--json").json["formula"] == "u = x - 1; u^2"


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["x^2 +* y"], "Column 6"),
        ([BOWL, "--lr", "0"], "--lr must be positive"),
        ([BOWL, "--lr", "nan"], "--lr must be positive"),
        ([BOWL, "--lr"], "--lr needs a value"),
        ([BOWL, "--method", "lbfgs", "--lr", "1"], "lbfgs has no use for --lr"),
        ([BOWL, "--momentum", "0.5"], "no use for --momentum"),
        ([BOWL, "--method", "adam", "--beta1", "1"], "--beta1 must be"),
        ([BOWL, "--schedule", "cosine"], "no use for --schedule"),
        ([BOWL, "--method", "adma"], "Did you mean adam?"),
        ([BOWL, "--stop", "step"], "step=1e-6"),
        ([BOWL, "--stop", "step=-1"], "step rule"),
        ([BOWL, "--stop", "step=1 or step=2"], "twice"),
        ([BOWL, "--bounds", "z=0:1"], "names z"),
        ([BOWL, "--bounds", "x0=2:1"], "no x0 lies from 2 up to 1"),
        ([BOWL, "--lr", "1", "--batch-size", "5"], "needs --data"),
        ([BOWL, "--method", "grid"], "both bounds of x0"),
        (
            [BOWL, "--method", "grid", "--bounds", "x0=0:1,x1=0:1", "--points", "1000000"],
            "1,000,000,000,000",
        ),
        (["+".join(f"x{k}" for k in range(30)), "--method", "neighbors"], "1,073,741,824"),
        ([BOWL, "-o", "notes.txt"], ".py"),
    ],
)
def test_bad_input_is_refused_by_name(cli, words, cause):
    refused = cli("generate", *words)
    assert (refused.status, refused.out) == (2, "")
    assert cause in refused.err
    assert not OUTPUT.exists()


def test_an_unknown_keyword_is_refused():
    with pytest.raises(symgd.SymgdError, match="Did you mean max_iter"):
        symgd.build(BOWL, maxiter=5)


def test_help_and_version_import_nothing_heavy(cli):
    assert cli("--version").out == f"symgd {symgd.__version__}\n"
    code = (
        "import atexit, sys; from symgd.cli import main\n"
        "atexit.register(lambda: print({'sympy', 'numpy'} & set(sys.modules))); main(['--help'])"
    )
    shown = python(code)
    assert shown.endswith("set()")
    assert all(
        name in shown for name in ("generate", "run", "compare", "fit", "diff", "check", "mark")
    )
