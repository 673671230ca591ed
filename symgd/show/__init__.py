"""Formulas and results, put before a person."""
