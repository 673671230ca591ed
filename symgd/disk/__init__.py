"""Decoding files, writing them safely, and checking beforehand where they will go."""
