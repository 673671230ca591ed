"""Marking a class's answers."""
