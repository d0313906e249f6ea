"""Reading what a client sends, which may be anything."""

import base64
import json
from typing import Any

from bkcore.errors import InputError
from bkcore.files.limits import Limits
from bkcore.settings.fields import as_text

from ..pages.base import Upload

MALFORMED = (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError)
MOST_VALUES = 20_000  # in one message; parsed, each takes some thirty times its length


def read_json(text: str) -> Any:
    if len(text) > MOST_VALUES and sum(map(text.count, ",[{")) > MOST_VALUES:
        raise ValueError("too many values")
    return json.loads(text)


def read_text(value: Any) -> str:
    """JSON can hold half of a surrogate pair, which cannot be written out again."""
    return as_text(value).encode(errors="replace").decode()


def read_upload(name: str, content: str, limits: Limits) -> Upload:
    limits.check_bytes(len(content) * 3 // 4 - 2)
    try:
        return Upload(read_text(name[:200]), base64.b64decode(content))
    except ValueError:
        raise InputError("The file did not arrive whole. Try again.") from None
