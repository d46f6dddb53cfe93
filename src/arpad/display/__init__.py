"""What the report and the web app share: the figures they show, the templates and the stylesheet."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(__name__, submodules=["charts"])  # For `arpad.charts`.
