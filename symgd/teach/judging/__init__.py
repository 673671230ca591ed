"""Judging one answer: whether it is the derivative and, if not, which mistake it makes."""
