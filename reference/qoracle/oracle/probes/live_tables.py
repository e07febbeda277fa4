"""Watching everything in a running learner that has the shape of a probe's table."""

import copy
from collections.abc import Callable
from dataclasses import dataclass, field
from types import FrameType
from typing import Any

import gymnasium

from qoracle.oracle.inference.evidence.finder import Route, Scopes, find_tables
from qoracle.oracle.inference.evidence.recorder import BEFORE_ANY_STEP, ChangeLog
from qoracle.oracle.inference.evidence.snapshots import Snapshot
from qoracle.oracle.probes.shapes import NO_TABLE, views_of

_LAST_SEARCH = 512
_MOST_TABLES = 16
_GYMNASIUM = gymnasium.__path__[0]


def _is_learners(route: Route) -> bool:
    """Vector environments hold batches of masks, which have a table's shape."""
    file = route.scope if isinstance(route.scope, str) else route.scope.co_filename
    return "action_mask" not in route.keys and not file.startswith(_GYMNASIUM)


@dataclass
class LiveTable:
    """One table, through each object that has held it in turn.

    Attributes:
        view: The holder as states by actions.
        since: The number of steps taken before it was found.
    """

    holder: Any
    view: Callable[[Any], Any]
    log: ChangeLog
    since: int
    snapshot: Snapshot = field(default_factory=Snapshot)
    was_rebound: bool = False
    changed: bool = False
    is_lost: bool = False

    def look(self, moment: int, most_entries: int) -> None:
        """Note what has changed, or that it was no table after all."""
        try:
            changes = self.snapshot.changes(self.view(self.holder))
        except NO_TABLE:
            self.is_lost = True
            return
        if changes:
            self.log.note(moment, changes)
            self.changed |= moment != BEFORE_ANY_STEP
            self.is_lost = self.snapshot.entries > most_entries

    def fork(self, name: str) -> "LiveTable":
        """The same past under another name, for an alias that has become a copy."""
        log = copy.deepcopy(self.log)
        log.name = name
        return LiveTable(self.holder, self.view, log, self.since, self.snapshot.copy())


class LiveTables:
    """Tables are followed by identity, and by name where a name is bound to a new object."""

    def __init__(self, states: int, actions: int, caller: FrameType) -> None:
        self._shape, self._caller = (states, actions), caller
        self._most_entries = 4 * states * actions
        self._routes: dict[Route, list[LiveTable]] = {}
        self._shown = False
        self.found: list[LiveTable] = []

    def show(self, table: Any) -> None:
        """Watch this table, and search for no other."""
        if not self._shown:
            self._shown, self.found = True, []
            self._add(table, "the table", 0)
        for live in self.found:
            live.holder = table

    def look(self, moment: int, steps: int, *, search: bool = False) -> None:
        """Note each table's changes."""
        if not self._shown:
            scopes = Scopes(self._caller)
            self._follow(scopes)
            if search and steps <= _LAST_SEARCH:
                self._search(scopes, steps)
        for live in self.found:
            live.look(moment, self._most_entries)
        if any(live.is_lost for live in self.found):
            self.found = [live for live in self.found if not live.is_lost]
            self._routes = {r: held for r, held in self._routes.items() if not held[0].is_lost}

    def any_changed(self) -> bool:
        """Whether anything that is watched has changed."""
        return any(live.changed for live in self.found)

    def _held_in(self, holder: Any) -> list[LiveTable]:
        return [live for live in self.found if live.holder is holder]

    def _follow(self, scopes: Scopes) -> None:
        for route, held in self._routes.items():
            holder = route.follow(scopes)
            if holder is held[0].holder or holder is None:
                continue
            if known := self._held_in(holder):
                self._routes[route] = known
            elif len(views_of(holder, *self._shape)) == len(held):
                if sum(others[0] is held[0] for others in self._routes.values()) > 1:
                    self._routes[route] = held = [live.fork(route.name) for live in held]
                    self.found += held[: _MOST_TABLES - len(self.found)]
                for live in held:
                    live.holder, live.was_rebound = holder, True

    def _search(self, scopes: Scopes, steps: int) -> None:
        for route in find_tables(scopes, lambda node: bool(views_of(node, *self._shape))):
            if route not in self._routes and len(self.found) < _MOST_TABLES and _is_learners(route):
                holder = route.follow(scopes)
                if held := self._held_in(holder) or self._add(holder, route.name, steps):
                    self._routes[route] = held

    def _add(self, holder: Any, name: str, steps: int) -> list[LiveTable]:
        views = views_of(holder, *self._shape)
        names = [name] if len(views) == 1 else [f"{name}[{part}]" for part in range(len(views))]
        added = [
            LiveTable(holder, view, ChangeLog(each), steps)
            for view, each in zip(views, names, strict=True)
        ]
        for live in added:
            live.look(BEFORE_ANY_STEP, self._most_entries)
        added = [live for live in added if not live.is_lost]
        self.found += added
        return added
