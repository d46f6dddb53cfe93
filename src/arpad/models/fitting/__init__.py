"""What the models that learn match by match share: the replay that fits them, and the search for their parameters."""
