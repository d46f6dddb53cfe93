"""FIDE's rating regulations."""
