"""Chooses a model's parameters by log loss, trying many sets at once."""
