"""From files and frames to `Matches`: sources, then sheets, then a layout's columns, then checked values."""
