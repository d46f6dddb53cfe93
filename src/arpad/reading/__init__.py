"""From files and frames to `Matches`: sources -> formats -> columns -> cells -> assembly. `read` goes through them.

Each stage takes the value of the one before and changes nothing in it. `values` reads single columns for any stage.
"""
