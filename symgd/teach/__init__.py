"""Derivatives for teaching: worked out, checked, diagnosed and marked."""

from symgd.teach.gradient import diff
from symgd.teach.verdict import check

__all__ = ["check", "diff"]
