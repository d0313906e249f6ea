"""The log: one line an event, and nothing that a visitor sent."""

import logging
import traceback
from pathlib import Path

OWN = __name__.partition(".")[0]


class OneLine(logging.Formatter):
    """The texts of exceptions and of other libraries' messages may quote a visitor's input or address,
    so only their kinds and their places in the code are written."""

    def format(self, record: logging.LogRecord) -> str:
        own = record.name.partition(".")[0] == OWN
        text = record.getMessage() if own else f"{record.name} at {record.filename}:{record.lineno}"
        if record.exc_info and record.exc_info[0]:
            frames = traceback.extract_tb(record.exc_info[2])[::-1][:6]
            places = " < ".join(f"{Path(frame.filename).name}:{frame.lineno}" for frame in frames)
            text += f": {record.exc_info[0].__name__} at {places}"
        return (
            f"{self.formatTime(record, '%Y-%m-%dT%H:%M:%S%z')} {record.levelname} [{record.process}] {text}"
        )


def configure() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(OneLine())
    logging.basicConfig(level=logging.ERROR, handlers=[handler], force=True)
    for library in map(logging.getLogger, ("bokeh", "panel", "param")):  # each would write for itself
        library.handlers, library.propagate = [], True
        library.setLevel(logging.ERROR)
    logging.getLogger(OWN).setLevel(logging.INFO)
    logging.getLogger("tornado.access").disabled = True
    logging.captureWarnings(True)
