"""Calculators for numbers that federations publish. The rulebooks that forecast are in `models`."""
