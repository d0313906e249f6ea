"""What a column's name says about it."""

import re
from collections import Counter
from collections.abc import Sequence


def _named(pattern: str) -> re.Pattern[str]:
    """R puts a dot before such names, Stan two underscores after, and a comment a # before."""
    return re.compile(rf"[#. ]*({pattern})_*".replace("~", "[ _.-]?"), re.IGNORECASE)


_WEIGHT = r"((sample|importance|posterior|norm|normali[sz]ed)~)?(weights?|wts?|wgts?)"
_LOG = r"(minus|neg|-2?)?~(log|ln)~"

CHAIN = _named(r"(chain|walker)s?(~(id|idx|index|no|num|number))?")
STEP = _named(r"(draw|iter|iteration|step)s?(~(id|idx|index|no|num|number))?")
INDEX = _named(r"index|row|sample|unnamed: \d+|level_\d")
WEIGHT = _named(rf"{_WEIGHT}|mult|multiplicity|multiplicities")
LOG_WEIGHT = _named(rf"(log|ln)~\(?({_WEIGHT}|w)\)?|lw|{_WEIGHT}~(log|ln)")
LIKELIHOOD = _named(
    rf"lp|misfits?|deviance|chi2(__.*)?|{_LOG}\(?(l|p|lik|likes?|likelihood|post|posterior|prob|probability)\)?"
)
LAYER_COUNT = re.compile(r".*(layers|nlay(er)?|cells|nuclei|n_?dim(ensions)?)", re.IGNORECASE)
_OTHER = _named(rf"id|blobs|.*__|.*\.dpred|{_LOG}prior(__.*)?|logl_birth|nlive|logvol|logz|logzerr")
# What people call an array that holds parameters of any kind.
_ANONYMOUS = re.compile(
    r"|x|p|m|var|col|column|par|params?|parameters?|theta|models?|draws|posterior|(flat)?(chain|samples)"
)


def is_parameter(name: str) -> bool:
    roles = (CHAIN, STEP, INDEX, WEIGHT, LOG_WEIGHT, LIKELIHOOD, _OTHER)
    return not any(role.fullmatch(name) for role in roles)


def is_weight(name: str) -> bool:
    return bool(WEIGHT.fullmatch(name) or LOG_WEIGHT.fullmatch(name))


def kind_of(name: str) -> str:
    """The quantity that a column holds: "vs" for vs1, Vs_2, vs[3], vs.4, voronoi.vs[5] and "vs6 (km/s)"."""
    bare = re.sub(r"(?<=\w)\s*(\(.*\)|\[.*\])", "", name.lower())
    bare = re.sub(r"\d+(\.\d+)?(_?k?m$)?|[_\s]", "", bare)
    return bare.strip(".").rpartition(".")[2]


def by_kind(names: Sequence[str]) -> dict[str, tuple[str, ...]]:
    kinds: dict[str, list[str]] = {}
    for name in names:
        kinds.setdefault(kind_of(name), []).append(name)
    return {kind: tuple(members) for kind, members in kinds.items()}


def is_anonymous(name: str) -> bool:
    """Whether a name, such as x3 or theta[0], says nothing of the quantity. R writes V3."""
    return bool(_ANONYMOUS.fullmatch(kind_of(name)) or re.fullmatch(r"V\d+", name))


def distinct(names: Sequence[str]) -> list[str]:
    """The names, with x1, x2, … for missing ones, and a number after repeated ones."""
    names = [name[:80] or f"x{index + 1}" for index, name in enumerate(names)]
    counts = Counter(names)
    return [name if counts[name] == 1 else f"{name} ({index + 1})" for index, name in enumerate(names)]


def listed(names: Sequence[str], most: int = 8) -> str:
    return ", ".join(names if len(names) <= most else [*names[: most - 2], "…", names[-1]])
