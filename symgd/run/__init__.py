"""Loading and running generated modules."""
