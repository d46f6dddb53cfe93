"""Elo ratings and calibrated forecasts from match results."""

import lazy_loader

__version__ = "0.2.0"

# The public names are listed in `__init__.pyi`, and each is imported on first use, so that commands start quickly.
_imported, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> object:
    """Give out a public name. A function shows all of its options, and answers a misspelt one with a suggestion."""
    found = _imported(name)
    from arpad.options.keywords import exported

    globals()[name] = exported(found)
    return globals()[name]
