"""Derivatives for teaching: worked out, checked, diagnosed and marked."""

from symgd.teach.judging.verdict import check
from symgd.teach.working.gradient import diff

__all__ = ["check", "diff"]
