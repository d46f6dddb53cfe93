"""Second stage: from bytes or a frame to sheets, whose columns have headers but no meaning yet."""
