"""One file for each stopping rule: `met` is its test, and `measure` the number that it reports."""
