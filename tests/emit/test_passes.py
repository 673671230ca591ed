"""Each pass on its own."""

import ast
import math
from textwrap import dedent

import numpy as np
import pytest

from symgd.derive.derivatives import Derivatives
from symgd.emit.kernels import Kernels
from symgd.emit.link import Linker, template_of
from symgd.emit.passes.copy_in import copy_in
from symgd.emit.passes.floats import floats
from symgd.emit.passes.fold import fold
from symgd.emit.passes.fuse import fuse
from symgd.emit.passes.inline import inline
from symgd.emit.passes.printer import source
from symgd.emit.passes.prune import prune
from symgd.emit.passes.spread import spread
from symgd.emit.passes.syntax import TemplateError, parse
from symgd.emit.passes.unbind import unbind
from symgd.emit.passes.wire import Wiring, returned, wire
from symgd.read import read


def functions(text):
    return {each.name: each for each in parse(dedent(text).strip(), "some.py")}


def run(text, **scope):
    exec(dedent(text), scope := {"np": np, "math": math, "norm": np.linalg.norm} | scope)
    return scope["f"]


def passed(text, change):
    """The text of `f` after a pass, which must keep every comment and leave its input alone."""
    found = functions(text)

    def everything():
        return [(n, repr(vars(n))) for each in found.values() for n in ast.walk(each)]

    before, result = everything(), source([change(found["f"], found)])
    assert everything() == before
    for line in text.splitlines():
        assert line.partition("# ")[2] in result
    return result


def refused(text, change, where):
    with pytest.raises(TemplateError, match=f"^some.py:{where}"):
        passed(text, change)


@pytest.mark.parametrize("a", [False, True])
@pytest.mark.parametrize("b", [False, True])
def test_fold_keeps_only_the_branches_that_the_constants_lead_to(a, b):
    text = """
    def f(x):
        # Above.
        x = x + (1 if A else 2)  # Beside.
        if x > 3:
            if A:
                x *= 5
        else:
            x -= 7
        if A and not B:
            return -x
        elif B or x > 4:
            x += N
        return x, f"{N}{x}"
    """
    constants = {"A": a, "B": b, "N": 10}
    folded = passed(text, lambda f, _: fold(f, constants))
    assert [*map(run(folded), range(6))] == [*map(run(text, **constants), range(6))]
    assert folded.count("return") == 1


def test_fold_joins_two_tests_with_nothing_left_between_them():
    text = """
    def f(x):
        if x > 1:  # Beside.
            if A:
                x -= 1
            if x < 4:
                x *= 5
        return x
    """
    folded = passed(text, lambda f, _: fold(f, {"A": False}))
    assert [*map(run(folded), range(6))] == [0, 1, 10, 15, 4, 5]
    assert "if x > 1 and x < 4:  # Beside." in folded


def test_spread_puts_in_the_members_of_a_group_and_drops_an_absent_one():
    text = """
    def f(state, low, *inputs):
        # Above.
        x, kept = state
        y, low = g(x, *kept, low, *inputs), None  # Beside.
        return y, kept, low
    """
    groups = {"kept": ["m", "v"], "inputs": ["params"], "low": []}
    result = passed(text, lambda f, _: spread(f, groups))
    assert run(result, g=lambda *all: all)((1, 2, 3), 4) == ((1, 2, 3, 4), 2, 3)


@pytest.mark.parametrize("use", ["kept + 1", "2*low", "min(low, 1, 2)"])
def test_spread_refuses_a_group_as_one_value(use):
    groups = {"kept": ["m", "v"], "low": []}
    refused(f"def f(kept, low):\n    return {use}", lambda f, _: spread(f, groups), "1: .* stands")


LOOP = """
def f(count, x, lr):
    for nit in range(99):
        # Above.
        x = update(x=x, lr=lr/2)  # Beside.
        tallies = tally(*tallies, **locals())
        if met(**locals()):
            return RULE, x, count
def halve(lr, x):
    return x*lr
def stale(x, nit):
    return x
def counting(count, nit):
    more = count + nit
    return (more,)
def small(x):
    return x < 1
def late(nit):
    return nit > 4
"""


def wired(f, found, update="halve"):
    parts = {"update": [(found[update], None)]}
    parts["tally"] = [(found["counting"], returned(found["counting"]))]
    clauses = {"both": [found["small"], found["late"]], "late": [found["late"]]}
    return wire(f, Wiring(parts, {"met": clauses}))


def test_wire_calls_the_parts_with_the_variables_that_they_name():
    f = run(f"{LOOP}\n{passed(LOOP, wired)}")
    assert (f(0, 8, 1), f(1, 640, 1)) == (("both", 1 / 8, 15), ("late", 10, 16))


def test_wire_refuses_a_variable_that_is_not_offered_and_state_with_no_name():
    refused(LOOP, lambda f, found: wired(f, found, "stale"), "10: update cannot take .* nit")
    refused(LOOP, lambda _, found: returned(found["halve"]), "9: ")


def inlined(f, found):
    return inline(f, lambda name: None if name == "f" else found.get(name))


@pytest.mark.parametrize(
    ("call", "body"),
    [
        ("a, b = g(b, a)", "a = a + b  # Inside.\n    return a, b"),
        ("a, b = g(a, a)", "a = 2*a\n    return a, b"),
        ("a, b = g(a + b, a - b)", "b = a*b\n    return b, a"),
        ("a = g(b=a, a=b)", "c = a - b\n    b = 0\n    return c"),
        ("a = 2*g(a + 1, b - 1)**2", "return a*b"),
        ("a, *b = g(a, b)", "a = a + 1\n    return a, b"),
        ("g(seen, b)", "b += 1\n    return a.append(b)"),
        ("a = g(a, b); b = h(b)", "abs = a - b\n    return abs"),
        ("a: int = g(a, b)", "a = a - b\n    return 2*a"),
        ("a = g(lambda p: p*c - b, a)", "c = a(b + 1)\n    return a(c)"),
        ("a = g(lambda p: p*p, seen)", "c = a(b.append(1) or 3)\n    return c"),
        ("a = g(lambda p: p + a, b)", "a = a(b)\n    return a"),
        ("a = g(a, 0)", "try:\n        return a/b\n    except ArithmeticError:\n        return -1"),
    ],
)
def test_inline_keeps_the_meaning_of_a_call(call, body):
    text = f"def g(a, b):\n    {body}\ndef h(a):\n    return abs(a)\n"
    text += f"def f(a, b, c, seen):\n    # Above.\n    {call}\n    return a, b, c, seen"
    assert run(passed(text, inlined))(2, -5, 7, []) == run(text)(2, -5, 7, [])


@pytest.mark.parametrize(
    ("call", "body", "where"),
    [
        ("a = g(a)", "if a:\n        return 1\n    return 2", "3: .* only at its end"),
        ("a = 1 + g(a)", "a += 1\n    return a", "1: g is called inside an expression"),
        ("a = b = g(a)", "a += 1\n    return a", "1: g is called inside an expression"),
        ("a = g(a, b)", "return a", "1: g takes a"),
        ("a = g(a)", "return a + b", "1: g uses the global b"),
        ("a = g(k)", "return [a*k for k in (1, 2)]", "1: the k inside g"),
        ("a = g(b)", "c = lambda b: a*b\n    return c(2)", "1: the b inside g"),
    ],
)
def test_inline_refuses(call, body, where):
    refused(f"def g(a):\n    {body}\ndef f(a, b):\n    {call}", inlined, where)


def test_prune_drops_what_nothing_reads():
    text = """
    def f(x, out):
        first = missing(x)
        second = first + 1
        # Above.
        y, third = x + 1, second  # Beside.
        if y > 5:
            y += 1
        if x > 1:
            fourth = missing(y)
        else:
            out[0] = y
        return y, out
    """
    pruned = run(passed(text, lambda f, _: prune(f)))
    assert [pruned(x, [0]) for x in (1, 2, 7)] == [(2, [2]), (3, [0]), (9, [0])]


def looped(body):
    lines = "".join(f"        {line}\n" for line in body.split("\n"))
    head = "def f(x: Vector, g: Vector, s: float, kept):\n    for _ in range(3):\n"
    return f"{head}{lines}    return x, g, s"


BODIES = [
    "# Above.\nx = x - s*np.clip(g, -1.0, 1.0)  # Beside.",
    "x = x/norm(x) + (x @ g)*g",
    "g = g + x\ns = np.max(g) - np.min(x)\nx = s*g\ng = g*np.sum(x > 0.0)",
    "x, g, s = g, x - g, x @ x",
    "x0 = s + 1.0\nk: Vector = x0*x\nfactor = k @ g\nx = k*norm(k)*factor/99.0",
    "if np.all(x > 0.0) or norm(g) < s:\n    x = -x\nelse:\n    g = np.minimum(x, g)",
    "x = np.where((x > g) | ~(g < 0.0), np.full_like(x, s), np.copysign(x, g) + np.ones_like(x))",
]


@pytest.mark.parametrize("count", [1, 2, 5])
@pytest.mark.parametrize("body", BODIES)
def test_floats_and_fuse_compute_what_numpy_does(body, count):
    x, g = np.random.default_rng(count).normal(size=(2, count))
    text, given = looped(body), (x.copy(), g.copy())
    expected = np.hstack(run(text, Vector=None)(x, g, 0.7, []))
    on_floats = passed(text, lambda f, _: floats(f, count, {}))
    fused = passed(text, lambda f, _: fuse(f, {}))
    assert "np." not in on_floats and "in range(len(" in fused
    np.testing.assert_allclose(np.hstack(run(on_floats)(x.tolist(), g.tolist(), 0.7, [])), expected)
    np.testing.assert_allclose(np.hstack(run(fused)(x, g, 0.7, [])), expected)
    np.testing.assert_array_equal((x, g), given)


NEITHER = ["x += g", "s *= g", "x[0] = s", "s = x", "x = x*kept[0]", "x = x + np.roll(g, 1)"]
NEITHER += ["x = x*math.log(s) if s else g"]


@pytest.mark.parametrize(
    "body", [*NEITHER, "s = x.max()", "s = sum(x)", "s = 1.0 if x else 0.0", "x = kept + kept"]
)
def test_floats_refuses(body):
    refused(looped(body), lambda f, _: floats(f, 2, {}), "3: ")


@pytest.mark.parametrize(
    "body", [*NEITHER, "kept.append(x)", "kept = kept + [(x, s)]", "a = b = x", "a = x[:]"]
)
def test_fuse_refuses(body):
    refused(looped(f"{body}\nx = x - g"), lambda f, _: fuse(f, {}), "3: ")


def test_copy_in_evaluates_the_formula_at_the_point_that_is_given():
    text = """
def f(u, v, params):
    x0 = g0 = p0 = t1 = 10.0
    for _ in range(2):
        # Above.
        u += 1.0
        height, (du, dv) = evaluate((u, v), params)
    return height, du, dv, x0 + g0 + p0 + t1
"""
    kernels = Kernels(Derivatives(read("a*log(x*y)^2", params={"a": 1})), False, False, False)
    copied = copy_in(text, kernels, compiled=False)
    assert "# Above." in copied
    f, log = run(copied, evaluate=lambda *_: (-1, (-2, -3))), math.log(6)
    np.testing.assert_allclose(f(1.0, 2.0, (5.0,)), (5 * log**2, 10 * log / 3, 5 * log, 40))
    assert f(1.0, -2.0, (5.0,)) == (-1, -2, -3, 40)  # Where floats raise, the call is made.


OWNER = """
    def attributes(ground):
        low, rate = ground

    class Owner:
        def above(self, x):
            return x - self.low

        def twice(self, x):
            x = 2 * x
            return self.above(x)

        def step(self, x):
            return self.rate * self.twice(x + 1) + self.above(x).max()

        def hides(self, low):
            return low
"""


def test_unbind_makes_functions_that_compute_what_the_methods_do():
    found = functions(OWNER)
    made = source([unbind(name, found["Owner"], found["attributes"]) for name in ("twice", "step")])
    step = run(f"{made}\nf = step_on_ground")
    assert "self" not in made
    assert step((1.0, 3.0), np.array([2.0, 5.0])).tolist() == [19, 37]
    with pytest.raises(TemplateError, match="hides an attribute"):
        unbind("hides", found["Owner"], found["attributes"])


def test_link_gathers_just_what_the_roots_need():
    text = """
import math
import time
SCALE = 2.0  # Beside.
UNUSED = time.time()
class Shape:
    def used(self):
        return math.sqrt(SCALE)
    def unused(self):
        return UNUSED
def f():
    return Shape().used() if FLAG else nowhere()
"""
    found = Linker([template_of(text, "some.py")], {"FLAG": True}).link(["f"])
    assert [each.name for each in found] == ["SCALE", "Shape", "f"]
    assert [line for each in found for line in each.imports] == ["import math"]
    assert run("\n".join(each.text for each in found))() == math.sqrt(2)
    with pytest.raises(TemplateError, match="some.py:11: nowhere is not defined"):
        Linker([template_of(text, "some.py")], {"FLAG": False}).link(["f"])
