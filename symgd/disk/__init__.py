"""Writing files safely, and checking beforehand where they will go."""
