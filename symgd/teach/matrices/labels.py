"""The ways in which a derivative by an array is named: dL/dW, ∇_w f, dW, df/dx[j], hessian."""

import re
from itertools import product

from symgd.read import canonical
from symgd.teach.matrices.lesson import Lesson
from symgd.teach.matrices.slopes import By, Target
from symgd.teach.working.notation import flattened, read_label

_FACES = r"\\(?:math(?:bf|cal|scr)|boldsymbol|bm|vec)\s*(?:\{(\\?\w+)\})?"
_ELEMENT = r"(.+?)(?:\[([\w,\][]+)\]|_\{?([^\W_]+(?:,\w+)?)\}?|(\d+))"
_SUBSCRIPT = r"(?:\[[\w, \][]+\]|_\{?[^\W_d]+(?:, ?\w+)?\}?|\d+)"
_IN_CODE = r"(?:d|grad_?|δ_?|∇_?)\{?(\\?\w+?)\}?|(\w+?)_?grad|d[^\W\d]_?d(\w+)"


def read_by(lesson: Lesson, written: str) -> By | None:
    """w, or one element such as w[j], W_{ij} or theta_0."""
    written = re.sub(_FACES, r"\1", written).replace(" ", "")
    if canonical(written) in lesson.letters:
        return By(canonical(written))
    found = re.fullmatch(_ELEMENT, written)
    if not found or not (shape := lesson.shape(name := canonical(found[1]))):
        return None
    inside = found[2] or found[3] or found[4]
    places = re.findall(r"\w+" if len(shape) == 1 or not inside.isalnum() else r"\w", inside)
    if len(places) != len(shape) or {*places} & {*lesson.letters, *lesson.size_names}:
        return None
    return By(name, tuple(int(place) if place.isdecimal() else place for place in places))


def targets_of(lesson: Lesson, written: str) -> tuple[Target, ...]:
    """The derivatives that a label names, if any."""
    written = flattened(re.sub(_FACES, r"\1", written)).strip()
    short = re.fullmatch(_IN_CODE, written)
    name = canonical(short[short.lastindex or 1]) if short else ""
    if name in lesson.letters and canonical(written) not in lesson.letters:
        return ((By(name),),)
    written, elements = _without_subscripts(lesson, re.sub(r"\^\{?(?:T|\\top)\}?$", "", written))
    label = read_label(written, lesson.letters, [lesson.name, "f", "L", "J"])
    if not label or label.name in lesson.letters or label.operand or len(label.by) > 2:
        return ()
    if label.kind in ("gradient", "hessian") or (label.by and not any(label.by)):
        inside = [by for each in label.at if (by := read_by(lesson, each))]
        chosen = inside if len(inside) == len(label.at) == 1 else lesson.by
        return (*product(chosen, repeat=len(label.by) or 1 + (label.kind == "hessian")),)
    if not label.by or not {*label.by} <= {*lesson.letters}:
        return ()
    own = [[by for by in elements if by.name == name] or [By(name)] for name in label.by]
    return (tuple(each[-k] for k, each in enumerate(own)),)


def _without_subscripts(lesson: Lesson, written: str) -> tuple[str, list[By]]:
    """With dx for dx_j, and the elements that were named."""
    elements: list[By] = []

    def bare(found: re.Match[str]) -> str:
        by = read_by(lesson, found[2])
        elements.extend([by] if by else [])
        return found[1] + (by.name if by else found[2])

    names = sorted(lesson.formula.shapes, key=len, reverse=True)
    stems = "|".join([*map(re.escape, names), "[α-ω]"])
    pattern = rf"(d\s*)(\\?(?:{stems}){_SUBSCRIPT})"
    return re.sub(pattern, bare, written) if "/" in written else written, elements
