"""The outgoing records, and the labels that stand for states and actions in them."""

from __future__ import annotations

import enum
import time
import traceback
from typing import Any, Callable

from .. import records

# Large enough to spread the cost of a send, small enough that a killed run loses next to nothing.
BATCH = 256
# A slow learner's records should not wait for a full batch.
_LONGEST_WAIT = 0.05


class Stream:
    """One run's records.

    Attributes:
        last_step: The latest step's record, held back while outer wrappers may still change it.
        before_sending: Called before each batch, to add what is reported only now and then.
    """

    def __init__(self) -> None:
        self.open(lambda batch: None)

    def open(self, send: Callable[[list[Any]], None]) -> None:
        """Begin a run."""
        self.batch: list[Any] = []
        self.last_step: tuple[Any, ...] | None = None
        self.before_sending: Callable[[], None] = lambda: None
        self.steps = self.writes = 0
        self.is_open = True
        self.due = 1
        self._send, self._sent_at = send, time.monotonic()
        self._labels: dict[Any, int] = {}
        self._has_failed = False

    def add(self, record: tuple[Any, ...]) -> None:
        """Queue a record, after the step that came before it."""
        batch = self.batch
        if self.last_step is not None:
            batch.append(self.last_step)
            self.last_step = None
        batch.append(record)

    def flush(self) -> None:
        """Send what is queued, and pace the next batch by how long this one took to fill."""
        self.before_sending()
        batch, self.batch = self.batch, []
        now = time.monotonic()
        self.due = min(2 * self.due, BATCH) if now - self._sent_at < _LONGEST_WAIT else 1
        self._sent_at = now
        if batch and self.is_open:
            self._send(batch)

    def close(self) -> None:
        """Send the last records. Later ones are dropped."""
        self.add((records.REMARK, "end", None))
        self.flush()
        self.is_open = False

    def fail(self) -> None:
        """Report the error being handled as the recorder's own. The subject runs on."""
        if not self._has_failed:
            self._has_failed = True
            self.add((records.REMARK, "failed", traceback.format_exc()))

    def label(self, key: Any) -> int:
        """The same number for equal keys, however their parts are nested or typed."""
        if type(key) is int and key >= 0:
            return key
        parts = plain_parts(key)
        value = parts[0] if len(parts) == 1 else parts
        if type(value) is int and value >= 0:
            return value
        if value not in self._labels:
            self._labels[value] = -1 - len(self._labels)
            self.batch.append((records.LABEL, self._labels[value], value))
        return self._labels[value]


def plain_parts(key: Any) -> tuple[Any, ...]:
    """A key as a flat tuple of built-in values."""
    if hasattr(key, "tolist"):
        key = key.tolist()
    if isinstance(key, (tuple, list)):
        return tuple(part for item in key for part in plain_parts(item))
    if isinstance(key, int) or (isinstance(key, float) and key.is_integer()):
        return (int(key),)
    if key is None or type(key) in (str, float, bytes):
        return (key,)
    if isinstance(key, enum.Enum):
        return (key.name,)
    if isinstance(key, (set, frozenset)):
        return (repr(sorted(map(repr, key))),)
    return (_name_of(key),)


_names: dict[Any, str] = {}


def _name_of(key: Any) -> str:
    """The user's own objects are told apart as a dict tells them apart, and not by their text."""
    try:
        return _names.setdefault(key, f"{type(key).__name__} {len(_names)}")
    except TypeError:
        return repr(key)


stream = Stream()
