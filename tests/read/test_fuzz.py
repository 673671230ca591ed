"""Any text is read or refused, and what is read prints and reads back.

For a long run: SYMGD_FUZZ=1000000 pytest tests/read/test_fuzz.py
"""

import os
import random
import re
from contextlib import suppress

from symgd import SymgdError
from symgd.formula.text import reading
from symgd.read import read, read_expressions, read_model

ROUNDS = int(os.environ.get("SYMGD_FUZZ", 6000))
SCRAPS = r"""
    x y x y a e pi n i j t x1 x_i xy sinx θ 1 2 0 0.5 1e3 + - * / ^ ** // ( ) ( ) [ ] { } | || ‖ ,
    ; : = == < >= & ! ~ @ _ . ... ' " ` $ # ² ⁻¹ ₁ ᵢ ½ √ ∑ ⌊ ⌋ sin log exp Log max where if else
    and not sum mean norm dot len range for in zip lambda def return array np. \frac \sqrt \sum
    softmax g
    \left( \right) \left| \right| \hat \log_ \\ \ [] [i] [1:] (x) f(x)=
"""
SEEDS = [
    "f(x, y) = 100(y - x^2)^2 + sin^2 x cos 2y",
    "r = hypot(x, y)\nu = r - 1 # shift\n-u^2 + |x - 1| + e^-x",
    r"$\frac{1}{2}\left(y - \theta_0 \cdot x\right)^{2} + \sqrt[3]{x} + \log_2 y$",
    "where(0 < x < 2 and not y == 1, max(x, y, 1), x if y > 0 else 2)",
    "sum(100*(x[i+1] - x[i]^2)^2 for i in range(n - 1) for j in range(0, i, 2) if j > 1)",
    "d = x[1:] - x[:-1]; sum((d - mean(d))^2) + dot(x, x) + ‖x‖₁ + x[n//2]",
    r"\sum_{i=1}^{n} (x_i - i)^2 + sum(u*v for u, v in zip(x, y))",
    "r = y - a*`t`; mean(r^2) + sum(y[i]*w[j] for i in range(len(y)) for j in range(n))",
    "g(u, c) = sum(u*x[i] - c for i in range(n)); h = softmax(x); \\sum_i g(h[i], 2y)",
    "g(u) = 3xy^2 + sinx/u; σ(g(g(1/2 x))) + softmax([x, y])[0]",
    "log(y) = a*exp(-b*t) + c",
    "def f(x, y):\n    return =IF(x>0;Log[2,x];√y²)",
]


def texts():
    generator = random.Random(3)
    scraps = [*SCRAPS.split(), " ", " ", "\n"]
    for _ in range(ROUNDS):
        if generator.random() < 0.4:
            yield generator.choice(["", " "]).join(
                generator.choices(scraps, k=generator.randint(1, 7))
            )
            continue
        parts = re.findall(r"\\?\w+|.|\n", generator.choice(SEEDS))
        for _ in range(generator.randint(1, 3)):
            start = generator.randrange(len(parts) + 1)
            size = generator.choice([0, 1, 1, 1, 2, 5])
            parts[start : start + size] = generator.choices(scraps, k=generator.randint(0, 2))
        yield "".join(parts)


def reads_back(text, **options):
    try:
        formula = read(text, **options)
    except SymgdError:
        return False
    assert formula.root.indices == ()
    again = read(
        reading(formula),
        variables=formula.variables,
        params=formula.params,
        columns=formula.columns,
    )
    assert again.root is formula.root
    return True


def test_any_text():
    accepted = 0
    for k, text in enumerate(texts()):
        options = [{}, {}, {"variables": "x,y"}, {"columns": ["y", "t"]}][k % 4]
        try:
            accepted += reads_back(text, **options)
            with suppress(SymgdError):
                read_model(text, ["y", "t"]) if k % 3 else read_expressions(text, ["x", "y"])
        except Exception as error:
            error.add_note(f"{text!r} with {options}")
            raise
    assert accepted > ROUNDS / 20
