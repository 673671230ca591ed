"""The one test for a minimum. It serves every module, and the verdicts of the commands."""
