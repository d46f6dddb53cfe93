"""FIFA's rulebooks and World Football Elo."""
