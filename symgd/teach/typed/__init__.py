"""Answers as students type them: their markup, words, lines of working and loose spelling."""
