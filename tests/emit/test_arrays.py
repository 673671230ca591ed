"""Seeded random formulas of vectors and matrices, against the same written out in scalars."""

import cmath
import functools
import random

import numpy as np
import pytest

import symgd
from symgd.formula.text import reading
from symgd.read import read

SIZES = {"m": 4, "d": 3, "k": 2}
UNKNOWN = {"b": "", "w": "d", "c": "k", "W": "dk"}
GIVEN = {"X": "md", "y": "m", "Y": "mk", "A": "dd"}
VALUES = {
    name: np.random.default_rng(len(name + axes)).uniform(-1, 1, [SIZES[a] for a in axes]).round(2)
    for name, axes in GIVEN.items()
}


class Scalar:
    """A formula's text, so that numpy writes out an array formula as it works it out."""

    def __init__(self, text, steps):
        self.name, self.steps = f"s{len(steps)}q", steps
        steps.append(f"{self.name} = {text}")

    def __str__(self):
        return self.name

    def __getattr__(self, function):
        if function not in NUMBERS:
            raise AttributeError(function)
        return lambda: Scalar(f"{function}({self})", self.steps)


def operator(form):
    def method(a, b):
        return (
            NotImplemented
            if type(b) is np.ndarray
            else Scalar(form.format(a=a, b=f"({b})"), a.steps)
        )

    return method


for word, sign in {"add": "+", "sub": "-", "mul": "*", "truediv": "/", "pow": "^"}.items():
    setattr(Scalar, f"__{word}__", operator(f"{{a}}{sign}{{b}}"))
    setattr(Scalar, f"__r{word}__", operator(f"{{b}}{sign}{{a}}"))


def each(function):
    def apply(u):
        return getattr(u, function)() if isinstance(u, Scalar) else NUMBERS[function](u)

    return np.frompyfunc(apply, 1, 1)


NUMBERS = {"tanh": np.tanh, "sin": np.sin, "exp": np.exp, "log": np.log, "sqrt": np.sqrt}
NUMBERS |= {"relu": lambda u: max(u, 0.0), "softplus": lambda u: np.logaddexp(0, u)}
WORDS = {name: each(name) for name in NUMBERS}
WORDS |= {"sum": np.sum, "trace": np.trace, "outer": np.outer, "diag": np.diag}
WORDS |= {
    "mean": lambda u, axis=None: np.sum(u, axis) / (np.size(u) / np.size(np.sum(u, axis))),
    "norm": lambda u: WORDS["sqrt"](np.sum(u * u)),
    "logsumexp": lambda u, axis=None: WORDS["log"](np.sum(WORDS["exp"](u), axis)),
    "softmax": lambda u, axis: WORDS["exp"](u) / np.sum(WORDS["exp"](u), axis, keepdims=True),
}


def drawn(chance, axes, depth):
    """A formula of this shape, which is also numpy."""
    inner, other = functools.partial(drawn, chance, depth=depth - 1), chance.choice("mdk")
    names = [name for name, own in (UNKNOWN | GIVEN).items() if own == axes]
    names += [
        f"{name}.T" for name, own in (UNKNOWN | GIVEN).items() if own[1:] and own[::-1] == axes
    ]
    if depth <= 0:
        return chance.choice(names) if names else f"outer({inner(axes[0])}, {inner(axes[1])})"
    forms = [
        lambda: f"({inner(axes)} {chance.choice('+-*')} {inner(chance.choice([axes, '']))})",
        lambda: f"{chance.choice(['tanh', 'sin', 'relu', 'softplus'])}({inner(axes)} + 0.137)",
        lambda: f"({inner(axes)}/(2 + {inner(axes)}**2))",
        lambda: f"({inner(axes[:1] + other)} @ {inner(other + axes[1:])})",
    ]
    reducer = chance.choice(["sum", "mean", "logsumexp"])
    forms += [
        [
            lambda: f"{reducer}({inner(other + chance.choice(['', 'd', 'k']))})",
            lambda: f"trace({inner(other * 2)})",
            lambda: f"norm({inner(other)} + 0.271)",
            lambda: f"sum({inner(other)}[1:]*{inner(other)}[:-1])",
            lambda: f"{inner(other + 'd')}[1, 0]",
        ],
        [
            lambda: f"({inner(other)} @ {inner(other + axes)})",
            lambda: f"{reducer}({inner(axes + other)}, axis=1)",
            lambda: f"{reducer}({inner(other + axes)}, axis=0)",
            lambda: f"softmax({inner(axes)}, axis=0)",
            lambda: f"{inner(axes + other)}[:, 1]",
            lambda: f"{inner(axes)}[::-1]",
            lambda: f"diag({inner(axes * 2)})",
        ],
        [
            lambda: f"{inner(axes[::-1])}.T",
            lambda: f"({inner(axes)} + {inner(axes[1])})",
            lambda: f"({inner(axes)} * {inner(axes[0])}[:, None])",
            lambda: f"({inner(axes[0])}[:, None] - {inner(axes[1])}[None, :])",
            lambda: f"softmax({inner(axes)}, axis={chance.choice([0, 1])})",
        ],
    ][len(axes)]
    return chance.choice(forms)()


def formula_of(seed):
    chance = random.Random(seed)
    terms = [
        f"sum(sin({drawn(chance, axes, 3)}))" for axes in chance.sample(["d", "mk", "dk", "m"], 2)
    ]
    return " + ".join([*terms, drawn(chance, "", 3), "b*sum(X@W*Y + c)*sum(y)*sum(A@w)/50"])


def in_scalars(formula):
    steps, names = [], []

    def unknown(name, axes):
        array = np.empty([SIZES[axis] for axis in axes], object)
        for place in np.ndindex(array.shape):
            names.append(f"v{len(names)}")
            array[place] = Scalar(names[-1], steps)
        return array[()]

    scope = {name: unknown(name, axes) for name, axes in UNKNOWN.items()}
    last = eval(formula, WORDS | scope | VALUES)
    used, needed = {str(last)}, []
    for step in reversed(steps):
        name, _, body = step.partition(" = ")
        if name in used:
            used |= set(body.translate(dict.fromkeys(map(ord, "()+-*/^"), " ")).split())
            needed.append(step)
    return symgd.build("; ".join([*needed[::-1], str(last)]), variables=names, plain=True, lr=1)


DECLARED = [f"{name}[{','.join(axes)}]" if axes else name for name, axes in UNKNOWN.items()]
SHAPES = ", ".join([*DECLARED, *(f"{name}[{','.join(axes)}]" for name, axes in GIVEN.items())])


def agree(formula, seed, **options):
    module = symgd.build(f"f({SHAPES}) = {formula}", params=VALUES, hessian=True, **options)
    scalar = in_scalars(formula)
    point, along = np.random.default_rng(seed).uniform(-1, 1, (2, 12))
    assert module.objective(point) == pytest.approx(scalar.objective(point), rel=1e-11)
    np.testing.assert_allclose(module.gradient(point), scalar.gradient(point), 1e-9, 1e-11)
    inputs = module.constants(None)
    np.testing.assert_allclose(
        module.evaluate(point, inputs)[1], scalar.gradient(point), 1e-9, 1e-11
    )
    second = (scalar.gradient(point + 1e-6 * along) - scalar.gradient(point - 1e-6 * along)) / 2e-6
    np.testing.assert_allclose(module.hessian_times(point, along, inputs), second, 1e-5, 1e-6)
    return module, point


@pytest.mark.parametrize("seed", range(16))
def test_against_scalars(seed):
    module, point = agree(formula_of(seed), seed)
    text = reading(read(f"f({SHAPES}) = {formula_of(seed)}", params=VALUES))
    again = symgd.build(text, params=VALUES, variables=DECLARED)
    assert again.objective(point) == pytest.approx(module.objective(point), rel=1e-11)


@pytest.mark.parametrize("seed", range(16, 28))
def test_the_loops_for_numba_against_scalars(seed, monkeypatch):
    """Compiling would take minutes, so the loops are run as Python."""
    monkeypatch.setattr("numba.njit", lambda function, **_: function)
    agree(formula_of(seed), seed, backend="numba", method="newton")


def indexed(chance, indices, depth):
    """A formula with sums over indices, which is also Python."""

    def position():
        a, b = (chance.choice(indices or ["2"]) for _ in range(2))
        return chance.choice([a, a, a, f"n-1-{a}", f"({a}+{b})//2", "1"])

    if depth <= 0:
        elements = [f"x[{position()}]", *(f"{M}[{position()},{position()}]" for M in "AW")]
        return chance.choice([*elements, "b", f"{position()}/7".replace("//", "/")])
    if len(indices) < 3 and (chance.random() < 0.4 or depth > 3):
        index, other = "ijk"[len(indices)], chance.choice(indices or ["2"])
        ranges = ["n"] * 4 + ["1,n", "n-1,-1,-1", "3", other, f"{other}+1,n,2", f"{other},0,-2"]
        form = chance.choice(["sum({} for {})"] * 4 + ["log(1 + sum(exp({}) for {}))"])
        term = indexed(chance, [*indices, index], depth - 1)
        return form.format(term, f"{index} in range({chance.choice(ranges)})")
    left, right = (indexed(chance, indices, depth - 1) for _ in range(2))
    return chance.choice([f"({left} {sign} {right})" for sign in "+-**"] + [f"sin({left})"])


@pytest.mark.parametrize("backend", ["auto", "numba"])
def test_sums_over_indices_against_python(backend, monkeypatch):
    monkeypatch.setattr("numba.njit", lambda function, **_: function)
    A, point, along = np.split(np.random.default_rng(0).uniform(-0.5, 0.5, 58), [16, 37])
    scope = {**vars(cmath), "n": 4, "A": A.reshape(4, 4)}
    moved = point + 1e-30j * along
    scope |= {"b": moved[0], "x": moved[1:5], "W": moved[5:].reshape(4, 4)}
    formulas = [indexed(random.Random(seed), [], 5) for seed in range(40)]
    formulas.append("sum(sin(x[i])*sum(x[(i + j)//2] for j in range(n)) for i in range(n))")
    for formula in (f"{each} + A[0,0]*b" for each in formulas):
        header = "f(b, x[n], W[n,n], A[n,n]) = "
        module = symgd.build(header + formula, params={"A": scope["A"]}, backend=backend, lr=1)
        wanted, inputs = eval(formula, scope), module.constants(None)
        value, slope = module.evaluate(point, inputs)
        assert (value, slope @ along) == pytest.approx((wanted.real, wanted.imag / 1e-30)), formula
