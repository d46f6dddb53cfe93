"""Fourth stage: from a sheet with roles to typed rows, with a mark on each that is bad or is no match."""
