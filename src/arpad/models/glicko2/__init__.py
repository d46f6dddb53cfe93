"""Mark Glickman's Glicko-2."""
