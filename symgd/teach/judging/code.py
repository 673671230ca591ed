"""A hand-written gradient function as an answer. This is the one place that runs a user's code."""

import inspect
import math
import re
import runpy
import sys
import warnings
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout, suppress
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np

from symgd.errors import SymgdError
from symgd.teach.arithmetic.evaluate import Inexact, NoValue, Undefined
from symgd.teach.arithmetic.floats import Array, to_float
from symgd.teach.arithmetic.intervals import Interval, Sample, intervals, middle, size, width
from symgd.teach.judging.question import Answer, Question

_FLOAT_BITS = 50
_OUT_OF_DOMAIN = re.compile("math domain error|expected a (positive|nonnegative|number)")


def load_function(where: str) -> Callable[..., Any]:
    """Run FILE.py:FUNCTION's file, and give the function."""
    file, _, name = where.rpartition(":")
    if not (file and name.isidentifier()):
        raise SymgdError(f"--code: write {where!r} as FILE.py:FUNCTION, like mine.py:gradient.")
    if not Path(file).is_file():
        raise SymgdError(f"cannot read {file}: there is no such file.")
    sys.path.insert(0, folder := str(Path(file).resolve().parent))
    try:
        with redirect_stdout(sys.stderr):
            names = runpy.run_path(file, run_name=Path(file).stem)
    except (Exception, SystemExit) as error:
        raise SymgdError(f"running {file} raised {type(error).__name__}: {error}") from None
    finally:
        sys.path.remove(folder)
    function: Callable[..., Any] | None = names.get(name)
    if not callable(function):
        others = ", ".join(key for key, value in names.items() if inspect.isfunction(value))
        raise SymgdError(f"{file} has no function {name}." + f" It has {others}." * bool(others))
    return function


class Code:
    """Calls the function with one array, or with a number for each variable if it asks for that."""

    def __init__(
        self, function: Callable[..., Any], variables: Sequence[str], questions: list[Question]
    ) -> None:
        self.function, self.variables, self.questions = function, list(variables), questions
        self.results: dict[tuple[float, ...], Array] = {}
        self.precision = 1e-9
        required = []
        with suppress(TypeError, ValueError):
            parameters = inspect.signature(function).parameters.values()
            required = [p.name for p in parameters if p.default is p.empty and p.kind < 2]
        self.separate = len(required) == len(variables)
        if self.separate and sorted(required) == sorted(variables):
            self.order = [self.variables.index(name) for name in required]
        else:
            self.order = list(range(len(variables)))

    def answers(self) -> list[Answer]:
        return [_Part(self, k) for k in range(len(self.questions))]

    def at(self, point: tuple[float, ...]) -> Array:
        """A value for each question, or None where the function overflows."""
        if point not in self.results:
            try:
                with (
                    np.errstate(all="ignore", over="raise"),
                    warnings.catch_warnings(action="ignore"),
                    redirect_stdout(sys.stderr),
                ):
                    self.results[point] = self._picked(self._call(np.array(point)))
            except (OverflowError, FloatingPointError):
                self.results[point] = None
            except SymgdError:
                raise
            except (Exception, SystemExit) as error:
                if not (isinstance(error, ZeroDivisionError) or _OUT_OF_DOMAIN.match(str(error))):
                    raise SymgdError(
                        f"the function raised {type(error).__name__}: {error}. It should take the "
                        f"point as one array, in the order {', '.join(self.variables)}."
                    ) from None
                self.results[point] = np.full(len(self.questions), math.nan)
        return self.results[point]

    def _call(self, point: Array) -> Any:
        if self.separate and len(point) > 1:
            return self.function(*point[self.order])
        if self.separate:
            with suppress(TypeError, IndexError, AttributeError):
                return self.function(point[0])
        return self.function(point)

    def _picked(self, result: Any) -> Array:
        if getattr(result, "dtype", None) == np.float32:
            self.precision = 1e-4
        wrt = [question.wrt for question in self.questions]
        values = np.empty(0)
        with suppress(TypeError, ValueError):
            values = values if result is None else np.array(result, dtype=complex).ravel()
        values = np.where(values.imag == 0, values.real, math.nan)
        if len(values) == len(self.variables) and set(wrt) <= set(self.variables):
            return values[[self.variables.index(name) for name in wrt]]
        if len(values) != len(wrt):
            raise SymgdError(
                f"the function returned {repr(result)[:60]}. "
                f"It should return one number for each of {', '.join(wrt)}."
            )
        return values


class _Part(Answer):
    """One component, known only to within the rounding that honest float code suffers."""

    written = False

    def __init__(self, code: Code, position: int) -> None:
        self.code, self.position, self.question = code, position, code.questions[position]
        super().__init__(self.question.truth)
        slopes = filter(None, map(self.question.slope_at, self.question.inside))
        self.typical = min((abs(float(middle(slope))) for slope in slopes), default=0)

    def is_sharp(self, value: Interval, truth: Interval, bits: int) -> bool:
        return width(value) < max(size(truth), math.log2(self.typical or 1)) - 7

    def value(self, sample: Sample, bits: int) -> Interval | NoValue:
        unfit = Inexact("floats cannot be trusted here.")
        question = self.question
        point = np.array([to_float(sample.point[name]) for name in self.code.variables])
        rough = sample.value(question.truth, _FLOAT_BITS)
        if isinstance(rough, NoValue) or isinstance(
            sample.value(question.formula, _FLOAT_BITS), NoValue
        ):
            return unfit
        if not sample.generic and question.on_kink(sample, _FLOAT_BITS):
            return unfit
        if size(rough) > 300 or any(abs(x) > 1e15 or 0 < abs(x) < 1e-15 for x in point):
            return unfit
        value = self._at(point)
        if value is None:
            return unfit
        truth = float(middle(rough))
        if not math.isfinite(value):  # Far out, correct code may round to 0/0 or log(0).
            tame = all(1e-2 < abs(x) < 10 for x in point) or sample in question.inside
            return Undefined("it is not finite.") if tame else unfit
        room = self.code.precision * (abs(truth) + self.typical) + 2 ** min(width(rough) + 6, 999)
        if abs(value - truth) > room:
            room += 8 * self._noise(point, value)
        leaf = intervals(bits).leaf
        return leaf(Fraction(value) - Fraction(room))[0], leaf(Fraction(value) + Fraction(room))[1]

    def _at(self, point: Array) -> float | None:
        values = self.code.at(tuple(point.tolist()))
        return None if values is None else float(values[self.position])

    def _noise(self, point: Array, value: float) -> float:
        """Rounding in the code shows as a jagged line through points that lie close together."""
        noise = 0.0
        for step in (3e-15, 7e-14, 1e-12, 3e-11, 1e-9):
            shift = step * point * np.linspace(0.7, 1.3, len(point))
            pair = self._at(point + shift), self._at(point - shift)
            if pair[0] is not None and pair[1] is not None:
                bend = abs(pair[0] - 2 * value + pair[1])
                noise = max(noise, bend if bend < 1e300 else 0)
        return noise
