"""How good forecasts are, always measured on matches that had no part in making them."""
