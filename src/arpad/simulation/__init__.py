"""Plays out the rest of a season, or a bracket, many times."""
