"""Derivatives of formulas with vectors, matrices and sums: written out, and checked.

text --lesson--> layers --slopes--> elements --tidy--> --wholes--> --spelling--> text or LaTeX
"""
