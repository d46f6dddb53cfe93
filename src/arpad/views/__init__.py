"""What people are shown of each kind of result, alike in a terminal, a notebook and a page."""
