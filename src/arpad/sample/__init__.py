"""A synthetic league to try things on. Its clubs, scores and odds are all invented."""

from pathlib import Path

SAMPLE = Path(__file__).with_name("synthetic-league.csv")
