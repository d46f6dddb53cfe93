"""One distribution over scorelines for each match, from any model's forecast and the scores seen so far."""
