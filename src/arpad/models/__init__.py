"""The rating models: each is a frozen set of parameters with `fit`, in a folder of its own. Presets are TOML files."""

import sys
from types import ModuleType

import arpad
from arpad.options.keywords import checked


class _Models(ModuleType):
    @checked
    def __call__(self, name: str | None = None) -> list[dict[str, str]]:
        """`arpad.models()`, like the command: a row for each preset or, with a `name`, for each of its parameters."""
        if name is None:
            return [
                {"name": each, "about": about, "parameters": repr(arpad.model(each))}
                for each, about in arpad.presets().items()
            ]
        model = arpad.model(name)
        return [
            {"parameter": each, "value": str(getattr(model, each)), "about": field.about}
            for each, field in model.described().items()
        ]


sys.modules[__name__].__class__ = _Models
