"""Telling a question about arrays from one about single numbers, before anything heavy loads."""

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from symgd.teach.matrices.lesson import Lesson

_SIGNS = (
    r"[\[@Σ∑ᵀ⊤'‖]|\|\||\\\||Vert|\^\W*(?:T|top|intercal|math)|\.T\b"
    r"|(?i:sum|norm|mean|total|\bdot|inner|matmul|\btr|softmax|len)"
)


def lesson_of(formula: Any, wrt: Any, **setting: Any) -> "Lesson | None":
    """None if it is about single numbers. The keywords are those of `check`."""
    params = setting.get("params") or {}
    if not (isinstance(formula, str) and isinstance(params, Mapping)):
        return None
    if not re.search(_SIGNS, f"{formula} {'[' * ('[' in str(setting.get('variables')))}"):
        return None
    from symgd.teach.matrices.question import read_lesson

    return read_lesson(formula, wrt, **setting)
