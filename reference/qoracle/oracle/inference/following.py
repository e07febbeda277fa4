"""Reading the tables of running code after each step, to see what it made of the step before."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from types import FrameType
from typing import Any

from qoracle.oracle.inference.finder import Route, Scopes, reachable, running_scopes
from qoracle.oracle.inference.observations import Observation, Rows, Step, observed
from qoracle.oracle.inference.tables import NOT_A_TABLE, Reader, readers

# A table is made before the first step or soon after. Each search waits twice as long as the last,
# and so do those for a new table once episodes go by in which nothing is learned.
_LAST_SEARCH = 1024
# A fair coin sends far more than this share of the updates to each of two tables.
_LEAST_SHARE = 0.1


@dataclass
class Table:
    """Something that reads as a table, and what it did at each step, by the step's number.

    Attributes:
        is_rebound: Its variable was given a new object at the last step, as under JAX.
    """

    route: Route
    read: Reader
    held: Any
    is_rebound: bool = False
    rows: Rows | None = None
    seen: dict[int, Observation] = field(default_factory=dict)


@dataclass(frozen=True)
class Learner:
    """A table that changed, or two that take turns."""

    table: Table
    seen: list[Observation]
    both_learn: bool = False


class Follower:
    """Follows whatever may be a table, since only its changes can tell which one is.

    Attributes:
        shown: Tables that are handed over, in place of a search among the running variables.
        actions: Those that are known to exist.
    """

    def __init__(
        self, name: str | None, states: Sequence[Hashable] = (), caller: FrameType | None = None
    ) -> None:
        """Where `states` are given, all their rows are read; otherwise only those near the step."""
        self._name, self._states, self._caller = name, states, caller
        self._tables: list[Table] = []
        self._pending: Step | None = None
        self._since_search = self._idle_episodes = 0
        self.shown: list[Any] | None = None
        self.actions: dict[Hashable, None] = {}

    def settle(self, *, is_last: bool = False) -> bool:
        """See what became of the pending step. True if a fresh table has replaced the learner's.

        Args:
            is_last: Its update may still be to come, so it counts only if it changed something.
        """
        scopes, is_fresh = self._scopes(), False
        for table in self._tables:
            now, before = table.route.follow(scopes), table.rows
            if before is None or self._pending is None:
                continue
            after = self._rows(table, now, list(before))
            if now is not table.held and not table.is_rebound and table.seen:
                # The old object was updated in place. A copy of it is no fresh table.
                after, fresh = self._rows(table, table.held, list(before)), after
                is_fresh |= after != fresh and any(each.moved for each in table.seen.values())
            table.is_rebound, table.held = now is not table.held, now
            if after is not None:
                seen = observed(self._pending, before, after, is_whole=bool(self._states))
                self._idle_episodes *= not seen.moved
                if seen.moved or not is_last:
                    table.seen[self._pending.number] = seen
                    table.rows = after if self._states and not is_last else None
        self._since_search *= not is_fresh
        return is_fresh

    def begin(self, step: Step) -> None:
        """Read the rows before the learner hears of this step. `settle` comes first."""
        self.actions[step.action] = None
        self._since_search += 1
        if self._pending is not None and self._pending.episode != step.episode:
            self._idle_episodes += 1
            is_lost = self._idle_episodes.bit_count() == 1 and self._idle_episodes > 1
            if is_lost or all(table.held is None for table in self._tables):
                self._search(step)
        if self._since_search.bit_count() == 1 and self._since_search < _LAST_SEARCH:
            self._search(step)
        elif self._since_search % _LAST_SEARCH == 0 and self.shown is None:
            # Whatever has not changed by now only costs time.
            self._tables = list(filter(_learns, self._tables)) or self._tables
        # The state before is read as well, so that a late update is not taken for a misplaced one.
        near = {step.state, step.next_state, step.first_state, (self._pending or step).state}
        for table in self._tables:
            if not self._states or table.rows is None:
                table.rows = self._rows(table, table.held, self._states or list(near))
        self._pending = step

    @property
    def has_seen_learning(self) -> bool:
        """Whether some table has changed."""
        return any(map(_learns, self._tables))

    def learners(self) -> list[Learner]:
        """Hand over what was seen of the tables that changed, and forget it."""
        changed = sorted((t for t in self._tables if _learns(t)), key=lambda t: -len(_moves(t)))
        learners = [Learner(table, list(table.seen.values())) for table in changed]
        if len(changed) > 1 or (changed and len(self.shown or ()) > 1):
            first, second = (changed + [t for t in self._tables if t is not changed[0]])[:2]
            take_turns = _take_turns(_moves(first), _moves(second))
            if take_turns or self.shown:
                learners[:2] = [
                    Learner(first, list(_paired(first, second, take_turns)), take_turns)
                ]
        for table in self._tables:
            table.seen = {}
        return [learner for learner in learners if learner.seen]

    def _scopes(self) -> Scopes:
        if self.shown is None:
            return running_scopes(self._caller)
        return {"": {f"q[{index}]": table for index, table in enumerate(self.shown)}}

    def _search(self, step: Step) -> None:
        followed = {id(table.held) for table in self._tables}
        routes, scopes = {table.route for table in self._tables}, self._scopes()
        for table in self._tables:
            table.held = table.route.follow(scopes)
        for route, node in reachable(scopes):
            if (
                self._name in (None, route.name)
                and id(node) not in followed
                and route not in routes
            ):
                for read in readers(node, step.state, self.actions):
                    followed.add(id(node))
                    self._tables.append(Table(route, read, node))

    def _rows(self, table: Table, held: Any, states: Sequence[Hashable]) -> Rows | None:
        try:
            return {state: table.read(held, state, self.actions) for state in states}
        except NOT_A_TABLE:
            return None


def _moves(table: Table) -> set[int]:
    return {number for number, seen in table.seen.items() if seen.moved}


def _learns(table: Table) -> bool:
    """Whether it changes, and not as a count of visits does."""
    moved = (seen for seen in table.seen.values() if seen.moved)
    if any(seen.after != seen.row.get(seen.step.action, 0) + 1 for seen in moved):
        return True
    return not _moves(table) and any(seen.elsewhere for seen in table.seen.values())


def _take_turns(one: set[int], other: set[int]) -> bool:
    """Whether two tables share the steps, as in a double method, and not just follow each other."""
    if one & other or len(other) <= _LEAST_SHARE * len(one):
        return False
    return max(min(one), min(other)) < min(max(one), max(other))


def _paired(first: Table, second: Table, take_turns: bool) -> Iterator[Observation]:
    """Each step as the table that it updated saw it, with the other one's next row."""
    for number in sorted(first.seen.keys() & second.seen.keys()):
        own, other = first.seen[number], second.seen[number]
        own, other = (other, own) if take_turns and other.moved else (own, other)
        if own.moved or not take_turns:
            yield own._replace(other_row=other.next_row)
