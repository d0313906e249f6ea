"""Settings as frozen dataclasses whose fields know their bounds, unit and help text.

A page's widgets, its link, a command's options and the Python API all read these declarations.
"""

import dataclasses
import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

from ..errors import InputError

_TRUTH = {
    "true": True,
    "1": True,
    "yes": True,
    "on": True,
    "false": False,
    "0": False,
    "no": False,
    "off": False,
}


@dataclass(frozen=True)
class Field:
    kind: Literal["number", "integer", "choice", "flag", "text"]
    default: Any  # None means automatic, and is then a valid value
    label: str
    help: str
    unit: str = ""
    lower: float = 0.0
    upper: float = 0.0  # for text, the most characters
    log: bool = False  # the slider's scale
    options: Mapping[Any, str] = dataclasses.field(default_factory=dict)  # value -> label

    def clean(self, name: str, value: Any) -> Any:
        """The valid value that `value`, typed or as text, stands for."""
        written = "" if value is None else str(value).strip()
        if self.default is None and written.lower() in ("", "auto"):
            return None
        if self.kind == "text":
            if len(written) > self.upper:
                raise InputError(f"{name} has {len(written)} characters; the limit is {self.upper:g}.")
            return written
        known = _TRUTH if self.kind == "flag" else {str(option).lower(): option for option in self.options}
        if self.kind in ("flag", "choice"):
            if written.lower() not in known:
                raise InputError(f"{name} must be one of {', '.join(known)}, not {written[:40]!r}.")
            return known[written.lower()]
        try:
            number = float(written.replace("−", "-"))
        except ValueError:
            number = math.nan
        if not self.lower <= number <= self.upper or (self.kind == "integer" and number % 1):
            noun = "a whole number" if self.kind == "integer" else "a number"
            limits = f"from {self.lower:.10g} to {self.upper:.10g} {self.unit}".strip()
            raise InputError(f"{name} must be {noun} {limits}, not {written[:40]!r}.")
        return int(number) if self.kind == "integer" else number


def _declare(field: Field) -> Any:
    return dataclasses.field(default=field.default, metadata={"field": field})


def number(
    default: float | None,
    lower: float,
    upper: float,
    *,
    label: str,
    help: str,
    unit: str = "",
    log: bool = False,
) -> Any:
    return _declare(Field("number", default, label, help, unit, lower, upper, log))


def integer(default: int | None, lower: int, upper: int, *, label: str, help: str, unit: str = "") -> Any:
    return _declare(Field("integer", default, label, help, unit, lower, upper))


def choice(default: Any, options: Mapping[Any, str], *, label: str, help: str) -> Any:
    return _declare(Field("choice", default, label, help, options=options))


def flag(default: bool, *, label: str, help: str) -> Any:
    return _declare(Field("flag", default, label, help))


def text(default: str, longest: int = 200, *, label: str, help: str) -> Any:
    return _declare(Field("text", default, label, help, upper=longest))


def seed() -> Any:
    return integer(1, 0, 2**31 - 1, label="Seed", help="The same seed gives the same draws.")


@dataclass(frozen=True)
class Settings:
    """The base of each problem's settings. An instance is always within bounds, and hashable."""

    def __post_init__(self) -> None:
        for name, field in self.fields().items():
            object.__setattr__(self, name, field.clean(public_name(name), getattr(self, name)))

    @classmethod
    def fields(cls) -> dict[str, Field]:
        return {field.name: field.metadata["field"] for field in dataclasses.fields(cls)}

    def updated(self, values: Mapping[str, Any]) -> tuple[Self, list[str]]:
        """Take the good ones among untrusted values; give a message for each of the others."""
        fields, good, messages = self.fields(), {}, []
        for key, value in values.items():
            name = key.replace("-", "_")
            try:
                if name not in fields:
                    raise InputError(f"There is no setting called {key[:40]!r}.")
                good[name] = fields[name].clean(public_name(name), value)
            except InputError as error:
                messages.append(str(error))
        return replace(self, **good), messages

    def changes(self) -> dict[str, Any]:
        """The settings that differ from their defaults."""
        values = dataclasses.asdict(self)
        return {name: values[name] for name, field in self.fields().items() if values[name] != field.default}


def public_name(name: str) -> str:
    """A setting's name in a link and, after two hyphens, on the command line."""
    return name.replace("_", "-")


def as_text(value: Any) -> str:
    """A value as a link or a command spells it."""
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)
