"""Working a derivative out as a textbook does: rule by rule, tidied, and at a point."""
