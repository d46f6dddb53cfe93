"""Every price that a source lists, and the joining of one source's prices onto another's matches."""
