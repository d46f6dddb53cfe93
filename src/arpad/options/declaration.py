"""How an option is declared, and how the declarations are read back.

An option is a parameter whose type is annotated with `About`. Options that several functions share are the keys of a
`TypedDict`, here called a group, which a function takes as `**options: Unpack[Group]`.
"""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, Unpack, get_args, get_origin


@dataclass(frozen=True)
class About:
    """What is said of an option, beside its type."""

    help: str
    """A sentence or two for `help()` and for the command's help."""
    form: str | None = None
    """How a value is written on a command line, such as `DATE`. One that ends in `...` stands for several."""
    default: Any = None
    """That of a key of a group, where a `bool` is otherwise False. For a model, it is the preset that None means."""
    least: int | None = None
    most: int | None = None
    """The limits that the command and the forms put on a number."""


@dataclass(frozen=True)
class Option:
    """A declaration as it is read back. `about` is None for a parameter that says nothing of itself."""

    name: str
    annotation: Any
    type: Any
    """The annotation without what is said of it."""
    default: Any
    about: About | None

    @classmethod
    def declared(cls, name: str, annotation: Any, *default: Any) -> "Option":
        """Read an annotation. A parameter gives its own `default`; a key of a group has that of its `About`."""
        kind, *notes = get_args(annotation) if get_origin(annotation) is Annotated else [annotation]
        about = next((note for note in reversed(notes) if isinstance(note, About)), None)
        usual = about.default if about else None
        return cls(name, annotation, kind, default[0] if default else bool(usual) if kind is bool else usual, about)

    @property
    def form(self) -> str:
        """How a value is written on a command line. It is empty if nothing is said of that."""
        return (self.about and self.about.form) or ""

    @property
    def alternatives(self) -> list[Any]:
        """Each type that a value may have, other than None."""
        listed = get_args(self.type) if get_origin(self.type) in (Union, UnionType) else [self.type]
        return [each for each in listed if each is not NoneType]

    @property
    def choices(self) -> list[str]:
        """The only words that a value may be. It is empty if the option is not a choice."""
        return [word for each in self.alternatives if get_origin(each) is Literal for word in get_args(each)]

    def takes(self, kind: object) -> bool:
        """Whether the declared type names `kind`, as `str | Sequence[str]` names both `str` and `Sequence`."""
        return any(kind is (get_origin(each) or each) for each in self.alternatives)


@cache
def options_in(group: Any) -> dict[str, Option]:
    """The options of a group, by name."""
    return {name: Option.declared(name, annotation) for name, annotation in group.__annotations__.items()}


@cache
def options_of(function: Callable[..., Any]) -> dict[str, Option]:
    """Everything that a function takes by keyword: its own parameters, and then the options of its group."""
    found: dict[str, Option] = {}
    for name, each in inspect.signature(inspect.unwrap(function)).parameters.items():
        if get_origin(each.annotation) is Unpack:
            found |= options_in(*get_args(each.annotation))
        elif each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY) and name != "self":
            found[name] = Option.declared(name, each.annotation, each.default)
    return found


def among(given: Mapping[str, Any], group: Any) -> dict[str, Any]:
    """Those of the given keywords that belong to a group."""
    return {name: value for name, value in given.items() if name in group.__annotations__}


def with_defaults(given: Mapping[str, Any], group: Any) -> dict[str, Any]:
    """A value for every option of a group, in their order: the one that is given, or else its default."""
    return {name: given.get(name, each.default) for name, each in options_in(group).items()}


def usual_model(options: Mapping[str, Option]) -> str | None:
    """The preset that a function with these options uses unless it is given a model, if it has just one."""
    about = options["model"].about if "model" in options else None
    return about.default if about else None
