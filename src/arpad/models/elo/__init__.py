"""Elo, with terms that compose."""
