"""The user's own probabilities, as a model."""
