"""Derivatives for teaching: worked out, checked, diagnosed and marked."""

from symgd.teach.kinds import check, diff

__all__ = ["check", "diff"]
