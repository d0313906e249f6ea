"""Which wave, kind of velocity and mode a heading or a comment names."""

import re
import unicodedata
from typing import Any, NamedTuple

# How a cell of a table spells them.
WAVES = {"l": "love", "love": "love", "r": "rayleigh", "rayleigh": "rayleigh"}
KINDS = {"c": "phase", "phase": "phase", "u": "group", "group": "group"}

_ORDINALS = {"first": 1, "1st": 1, "second": 2, "2nd": 2, "third": 3, "3rd": 3}
_MODE = re.compile(
    r"\b(?:mode ?(?:number |no |index )?|^[rlm](?=\d$)"
    r"|(?:love|rayleigh) (?=\d\d?(?:$| k?m s| phase| group| vel)))(?P<number>\d\d?)\b"
    r"|\b(?P<fundamental>fundamental)\b"
    rf"|\b(?:(?P<ordinal>{'|'.join(_ORDINALS)}) )?(?:higher (?:order )?(?:\w+ )?modes?|overtones?)\b"
    r"(?: (?P<rank>[1-9])\b)?"
    r"|\b(?:second|2nd|third|3rd) mode\b"
)
# In prose these words need company: "Love Canal" may name no wave, and "phase shift method" names no kind.
_LOVE = re.compile(
    r"\blove($| (waves?|phase|group|dispersion|modes?|fundamental|higher|overtones?|first|1st|\d\d?"
    r"|vel\w*|slowness|curves?|picks|data)\b)|^l\d$"
)
_KIND = re.compile(
    r"\b(phase|group)(?= (?:vel\w*|slowness|speeds?|dispersion|(?:and|or) (?:phase|group))\b)"
    r"|(?:^|\b(?:love|rayleigh|waves?|kind|type|velocity|slowness) )(phase|group)"
    r"(?=$| (?:mode|fundamental|curves?|picks|data)\b)"
)
# "Higher modes removed", "possibly Love waves" and the paths in Geopsy's log do not say what the rows are.
_ASIDE = re.compile(
    r"\b(higher modes?|overtones?|(love|rayleigh) waves?)( are| were| was| is| ha\w+ been)? "
    r"(not|(remov|exclud|omitt|mut|ignor|discard|reject|contaminat)\w+)\b"
    r"|\b(no(?! \d)|not|without|excluding|possibl\w|maybe|from file)\b.*"
)


class Label(NamedTuple):
    """Each is None where nothing says."""

    wave: str | None = None
    kind: str | None = None
    mode: int | None = None  # 0 is the fundamental.

    def over(self, other: "Label") -> "Label":
        """This label, with its gaps filled from another."""
        mode = other.mode if self.mode is None else self.mode
        return Label(self.wave or other.wave, self.kind or other.kind, mode)

    def __str__(self) -> str:
        mode = None if self.mode is None else f"mode {self.mode}"
        return " ".join(filter(None, (self.wave and self.wave.title(), self.kind, mode)))


UNNAMED = Label()
Named = dict[str, set[Any]]  # For each field of a label that is named, every value that it is given.


def words_of(text: str) -> str:
    """Lower-case words between single spaces."""
    plain = unicodedata.normalize("NFKC", text[:200]).replace("%", " percent ")
    spaced = re.sub(r"(?<=[a-z]{3})(?=[A-Z][a-z])", " ", plain)  # PhaseVelocity
    return " ".join(re.findall(r"[^\W_]+", spaced.lower()))


def heading_label(words: str) -> Label:
    """What the heading of one column names."""
    wave, kind = (re.search(rf"\b({choices})\b", words) for choices in ("love|rayleigh", "phase|group"))
    return Label(wave[1] if wave else None, kind[1] if kind else None, max(_modes(words), default=None))


def named_in(comment: str) -> Named:
    """What a comment or a title names."""
    named: Named = {"wave": set(), "kind": set(), "mode": set()}
    for clause in re.split(r"[,;(]|\. ", comment[:200]):
        words = _ASIDE.sub("", words_of(clause)).strip()
        if re.search(r"\brayleigh\b|^r\d$", words):
            named["wave"].add("rayleigh")
        if _LOVE.search(words):
            named["wave"].add("love")
        elif "love" in words.split():
            named["wave"].update(WAVES.values())
        named["kind"].update(map("".join, _KIND.findall(words)))
        # Some count the fundamental as the first mode, and some the first overtone.
        named["mode"].update((0, 1) if re.search(r"\b(first|1st) mode\b", words) else _modes(words))
    return {field: values for field, values in named.items() if values}


def sole_label(named: Named) -> Label:
    """A wave or kind that is given two values is not known. Of several modes, the lowest is taken."""
    known = {field: min(values) for field, values in named.items() if len(values) == 1}
    return Label(known.get("wave"), known.get("kind"), min(named.get("mode", ()), default=None))


def _modes(words: str) -> set[int]:
    return {
        0
        if match["fundamental"]
        else int(match["number"] or match["rank"] or _ORDINALS.get(match["ordinal"], 1))
        for match in _MODE.finditer(words)
    }
