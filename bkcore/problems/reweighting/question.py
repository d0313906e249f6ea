"""A refusal that one setting can answer."""

from collections.abc import Mapping

from ...errors import InputError


class Question(InputError):
    """The samples can be read in several ways. `answers` are the likely values of `setting`, with labels."""

    def __init__(self, message: str, setting: str = "", answers: Mapping[str, str] | None = None) -> None:
        super().__init__(message)
        self.setting, self.answers = setting, answers or {}
