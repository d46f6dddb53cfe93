"""The checked, ordered, integer-coded table of matches that everything else starts from."""
