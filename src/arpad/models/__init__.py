"""The rating models: each is a frozen set of parameters, and a rule that the engine runs."""
