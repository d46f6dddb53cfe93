"""Last stage: from the rows of all sheets to `Matches`: who is who, what is repeated, and in which order."""
