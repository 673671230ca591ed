"""From graphs to the source of a module."""
