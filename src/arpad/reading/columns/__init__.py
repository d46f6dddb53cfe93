"""Third stage: which column of a sheet plays which role."""
