"""What the module of a constrained problem adds."""
