"""From forecasts and prices to stakes, and what those stakes would have done."""
