"""Runs a model's rule over matches: as plain Python, compiled, or on many parameter sets at once."""
