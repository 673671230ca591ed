"""The range of float64, as far as a run uses it."""

FAR = 1e100  # A run that gets this far has run away. Its squares are still in range.
DEEP = -1e250  # So has one that falls this low.
TINY = 1e-300  # About the least that can be divided by.
ROUNDING = 1e-15  # The share of a value that a few operations may lose.
