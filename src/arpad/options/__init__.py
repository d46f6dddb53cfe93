"""Each option is declared once. Signatures, `help()`, flags, the keys of projects and the forms follow from that."""
