"""The expression graph that every stage shares, its functions, and its printers."""
