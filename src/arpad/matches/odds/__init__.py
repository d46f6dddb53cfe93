"""Prices: their notations, and the probabilities behind them."""
