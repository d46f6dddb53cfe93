"""What the library makes of the declarations: full signatures, the text of `help()`, and the refusal of a slip."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import wraps
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar, cast

from arpad.errors import UnknownOptionError, as_keyword, suggest
from arpad.options.declaration import Option, among, options_in, options_of, usual_model
from arpad.options.shared import Filters

Function = TypeVar("Function", bound=Callable[..., Any])


def documented(function: Function) -> Function:
    """Show every option in a function's signature and docstring. A call costs no more, as nothing is wrapped."""
    signature, options = inspect.signature(function), options_of(function)
    shown = {name: each for name, each in signature.parameters.items() if each.kind is not each.VAR_KEYWORD}
    for name, each in options.items():
        kind = shown[name].kind if name in shown else inspect.Parameter.KEYWORD_ONLY
        shown[name] = inspect.Parameter(name, kind, default=each.default, annotation=each.type)
    function.__signature__ = signature.replace(parameters=list(shown.values()))  # type: ignore[attr-defined]
    function.__doc__ = _with_help(function.__doc__, options)
    return function


def checked(function: Function) -> Function:
    """Document a function, and make it refuse a keyword that it does not take, with a suggestion."""
    known = options_of(function)

    @wraps(function)
    def called(*arguments: Any, **given: Any) -> Any:
        for name in given:
            if name not in known:
                model = (dict(zip(known, arguments, strict=False)) | given).get("model")
                hint = _elsewhere(name, given[name], model or usual_model(known)) if "results" in known else ""
                hint = hint or suggest(name, known) or f" The options are {', '.join(known)}." * bool(known)
                raise UnknownOptionError(f"There is no option {name!r}.{hint}", option=name, value=given[name])
        return function(*arguments, **given)

    return cast(Function, documented(called))


def exported(found: Any) -> Any:
    """A public name as the package gives it out. A function is `checked`, unless it takes any keyword at all."""
    if not inspect.isfunction(found):
        return found
    last = list(inspect.signature(found).parameters.values())[-1:]
    if any(each.kind is each.VAR_KEYWORD and each.annotation is Any for each in last):
        return found
    public = checked(found)
    public.__module__ = "arpad"  # That is where pickle will find this very object.
    return public


class Chosen:
    """A value for each option of a group. `class Policy(Chosen, of=Staking)` is a frozen dataclass of those fields."""

    group: ClassVar[Any]

    def __init_subclass__(cls, of: Any = None) -> None:
        if of is not None:
            cls.group, cls.__doc__ = of, _with_help(cls.__doc__, options_in(of))
            cls.__annotations__ = {name: each.type for name, each in options_in(of).items()}
            for name, each in options_in(of).items():
                setattr(cls, name, each.default)
            dataclass(frozen=True, kw_only=True)(cls)
            cls.__init__ = checked(cls.__init__)  # type: ignore[method-assign]

    def taking(self, options: Mapping[str, Any]) -> Self:
        """A copy with the changes that it finds among `options`. Those of other groups are passed over."""
        return replace(self, **among(options, self.group))

    if TYPE_CHECKING:
        __dataclass_fields__: ClassVar[dict[str, Any]]

        def __init__(self, **options: Any) -> None: ...
        def __getattr__(self, name: str) -> Any: ...


def _with_help(docstring: str | None, options: Mapping[str, Option]) -> str:
    lines = [f"    {name}: {each.about.help}" for name, each in options.items() if each.about]
    return "\n".join([inspect.cleandoc(docstring or ""), *["\nOptions:"] * bool(lines), *lines])


def _elsewhere(name: str, value: Any, model: Any) -> str:
    """Say where a keyword belongs, if it is one of a leaderboard or of a model, and otherwise nothing."""
    import arpad  # The models lie above this module, and are needed only for this message.

    given = as_keyword(name, value)
    if name in options_in(Filters):
        return f" It filters the leaderboard: write arpad.rate(results).table({given})."
    own = getattr(model, "name", model)
    for preset in sorted(arpad.presets(), key=lambda each: (each != own, each != "classic")):
        if name in (found := arpad.model(preset)).described():
            if preset == own:
                return f" It is a parameter of the model: write model=arpad.model({preset!r}, {given})."
            return f" It is a parameter of a model: write model=arpad.{type(found).__name__}({given})."
    return ""
