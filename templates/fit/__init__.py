"""Fitting: Levenberg-Marquardt, the search for a start, the verdict and the errors."""
