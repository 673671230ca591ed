"""Running generated modules, and judging where they end."""
