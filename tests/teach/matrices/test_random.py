"""Seeded random formulas. What `diff` prints is run by Python, and set against differences."""

import random
import re

import numpy as np
import pytest

import symgd

SIZES = {"m": 4, "d": 3, "k": 2}
SHAPES = {
    "X": "md",
    "W": "dk",
    "A": "dd",
    "Y": "mk",
    "w": "d",
    "v": "d",
    "y": "m",
    "c": "k",
    "b": "",
}


def softmax(z, axis=None):
    return np.exp(z) / np.sum(np.exp(z), axis, keepdims=True)


def summed(terms, axis=None):
    return np.sum(terms, axis) if isinstance(terms, np.ndarray) else sum(terms)


NUMPY = {
    **vars(np),
    "sum": summed,
    "max": np.maximum,
    "zeros": lambda *shape: np.zeros(shape),
    "norm": np.linalg.norm,
    "relu": lambda z: np.maximum(z, 0),
    "sigmoid": lambda z: 1 / (1 + np.exp(-z)),
    "softplus": lambda z: np.logaddexp(0, z),
    "logsumexp": lambda z, axis=None: np.log(np.sum(np.exp(z), axis)),
    "softmax": softmax,
    **SIZES,
}


class Formulas:
    def __init__(self, seed):
        self.random, self.layers = random.Random(seed), []
        self.layered = seed % 3 == 0

    def array(self, shape, depth):
        pick = self.random.choice
        names = [name for name, own in SHAPES.items() if own == shape]
        names += [f"{name}.T" for name, own in SHAPES.items() if own == shape[::-1] != ""] * (
            len(shape) == 2
        )
        if depth <= 0 and names:
            return pick(names)
        size, other = pick("mdk"), pick("mdk")
        options = [
            f"({{{shape}}} {pick('+-')} {{{shape}}})",
            f"({{{shape}}}*{{{shape}}})",
            f"({pick(['b', '2', '0.5'])}*{{{shape}}})",
            f"{pick(['tanh', 'sigmoid', 'softplus', 'sin', 'relu', 'abs'])}({{{shape}}})",
            f"({{{shape}}}^2)",
            f"({{{shape}}}/(1 + {{{shape}}}^2))",
        ]
        if len(shape) == 2:
            a, c = shape
            products = [f"({{{a}{size}}}@{{{size}{c}}})", f"outer({{{a}}}, {{{c}}})"]
            options += [f"softmax({{{shape}}}, axis={pick('01')})", f"({{{shape}}} + {{{c}}})"]
            options += [f"({{{shape}}}*{{{a}}}[:, None])", f"{{{c}{a}}}.T"]
            options = products[1:] if depth <= 0 else options + 3 * products
        elif shape:
            options += 3 * [f"({{{shape}{size}}}@{{{size}}})"] + [f"softmax({{{shape}}})"]
            options += [f"({{{size}}}@{{{size}{shape}}})", f"sum({{{size}{shape}}}, axis=0)"]
            options += [f"{pick(['mean', 'logsumexp'])}({{{shape}{size}}}, axis=1)"]
        else:
            options = options[:2] + [
                f"{pick(['sum', 'mean', 'norm', 'logsumexp'])}({{{size}}})",
                f"{pick(['sum', 'mean'])}({{{size}{other}}})",
                f"norm({{{size}{other}}} + 1)^2",
                f"trace({{{size}{other}}}@{{{other}{size}}})",
                f"({{{size}}}@{{{size}}})",
                f"sum({{{size}}}[i]*{{{size}}}[i]^2 for i in range({size}))",
            ]
        written = re.sub(r"\{(\w*)\}", lambda f: self.array(f[1], depth - 1), pick(options))
        if self.layered and shape and self.random.random() < 0.3:
            name = "zZ"[len(shape) - 1] + "_" + "".join(self.random.sample("abcefghpqrstu", 3))
            self.layers.append((name, written))
            return name
        return written


def run(text, point, letters=()):
    """As numpy would. An element's formula is run for each position."""
    code = text.replace("^", "**")
    if not letters:
        return eval(code, NUMPY | point)
    (letter, count), *rest = letters
    return np.array([run(text, point | {letter: j}, rest) for j in range(count)])


def with_layers(layers, point):
    point = dict(point)
    for name, body in layers:
        point[name] = run(body, point)
    return point


def differences(f, x):
    steps = (1e-5 * (np.arange(x.size) == j).reshape(x.shape) for j in range(x.size))
    columns = [(np.asarray(f(x + h)) - f(x - h)) / 2e-5 for h in steps]
    return np.moveaxis(columns, 0, -1).reshape(np.shape(columns[0]) + x.shape)


def case(seed):
    formulas = Formulas(seed)
    body = formulas.array("", 3)
    steps = "".join(f"{name} = {text}; " for name, text in formulas.layers)
    used = [name for name in SHAPES if re.search(rf"\b{name}\b", steps + body)]
    used = [*dict.fromkeys([*used, "X", "W"])]
    header = ", ".join(name + f"[{','.join(SHAPES[name])}]" * bool(SHAPES[name]) for name in used)
    numbers = np.random.default_rng(seed)
    point = {name: numbers.uniform(-1, 1, [SIZES[s] for s in SHAPES[name]]) for name in used}
    return f"{steps}f({header}) = {body}  # as X.T", formulas.layers, body, point


def printed(label, text, layers, point, shape):
    letters = re.findall(r"[\[ ](\w)(?=[,\]])", label)
    return run(text, with_layers(layers, point), [*zip(letters, shape, strict=False)])


@pytest.mark.parametrize("seed", range(30))
def test_printed_gradients_are_right_and_are_judged_correct(seed):
    formula, layers, body, point = case(seed)
    report = symgd.diff(formula).report()
    for name, (label, text) in zip(point, report["derivatives"].items(), strict=True):
        expected = differences(
            lambda x, name=name: run(body, with_layers(layers, point | {name: x})), point[name]
        )
        got = printed(label, text, report["definitions"].items(), point, expected.shape)
        assert np.shape(got) == expected.shape, (formula, label, text)
        assert np.allclose(got, expected, 1e-5, 1e-6), (formula, label, text)
    name, (label, text) = next(zip(point, report["derivatives"].items(), strict=True))
    assert symgd.check(formula, f"{label} = {text}", name).correct, (formula, text)


@pytest.mark.parametrize("seed", range(100, 115))
def test_printed_hessians_are_right(seed):
    formula, layers, body, point = case(seed)
    for name in [name for name in point if len(SHAPES[name]) < 2][:1]:
        first, second = (symgd.diff(formula, name, ask=ask).report() for ask in ("f'", "f''"))

        def value(report, x, order, name=name):
            [(label, text)] = report["derivatives"].items()
            steps = report["definitions"].items()
            return printed(label, text, steps, point | {name: x}, x.shape * order)

        expected = differences(lambda x, first=first: value(first, x, 1), point[name])
        got = value(second, point[name], 2)
        assert np.shape(got) == expected.shape
        assert np.allclose(got, expected, 1e-5, 1e-6), (formula, second["gradient"])


@pytest.mark.parametrize("seed", range(200, 212))
def test_a_changed_answer_is_correct_only_if_numpy_finds_it_the_same(seed):
    formula, layers, body, point = case(seed)
    name = next(iter(point))
    report, choose = symgd.diff(formula, name).report(), random.Random(seed).choice
    [(label, text)], steps = report["derivatives"].items(), report["definitions"].items()
    right = printed(label, text, steps, point, point[name].shape)
    for old, new in ((".T", ""), (" - ", " + "), ("@", "*"), ("axis=0", "axis=1"), ("/m", "/d")):
        if places := [found.start() for found in re.finditer(re.escape(old), text)]:
            at = choose(places)
            answer = text[:at] + new + text[at + len(old) :]
            try:
                verdict = symgd.check(formula, f"{label} = {answer}", name, strict=True)
                got = printed(label, answer, steps, point, point[name].shape)
            except (ValueError, symgd.SymgdError):
                continue
            same = np.shape(got) == right.shape and np.allclose(got, right, 1e-9, 1e-12)
            assert same or verdict.correct is False, (formula, answer)
