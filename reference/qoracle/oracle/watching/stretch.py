"""Watching closely: a look at every possible table before each call of an environment."""

from collections import Counter, deque
from collections.abc import Hashable
from contextlib import suppress
from math import isqrt
from typing import Any, NamedTuple

import numpy as np

from qoracle.oracle.inference.evidence.snapshots import Change
from qoracle.oracle.watching.candidates import NO_TABLE, find_candidates
from qoracle.oracle.watching.frames import running_scopes
from qoracle.oracle.watching.habits import Habits
from qoracle.oracle.watching.moves import Move, is_continuous, kind_of_step
from qoracle.oracle.watching.records import Record, is_blank
from qoracle.oracle.watching.tracer import Sightings, Tracer

# Looking only near the last states is tried after this many full looks have borne it out.
_TRUSTED_AFTER = 24
_AUDIT_EVERY = 200
_CHEAP_LOOK = 0.6
_MAX_RENEWALS = 40
_ALWAYS_TRACED = 4
_DEAR_LOOK = 20.0
_TRACING_COST = 4.0
_SIGHTING_COST = 1.5


class Seen(NamedTuple):
    """What the script held while an observation was the latest one."""

    moment: int
    observation: Any
    sightings: Sightings


class Stretch:
    """The moves from some step on, with the records of every possible table.

    Attributes:
        live: The records of the tables that are still in use.
        first_number: The count of its first move in the whole script.
        moment: As in `History`, for a change that is seen now.
        sound: How many moves the last full look vouched for.
        spoiled: A change was missed, so only the `sound` moves are evidence.
        interrupted: The script broke off, perhaps before it had learned from the last move.
        work: What it has cost, in closely watched steps.
        last_change: The move after which a table last changed; `changing_looks` counts them.
    """

    def __init__(
        self, moves: list[Move], first_number: int, habits: Habits, wanted: str | None
    ) -> None:
        self.moves = moves
        self.first_number = first_number
        self.moment = self.sound = self.last_change = self.changing_looks = 0
        self.spoiled = self.interrupted = False
        self.work = 0.0
        self.seen: list[Seen] = []
        self.records: list[Record] = []
        self._habits = habits
        self._tracer = Tracer()
        self._kinds: Counter[Hashable] = Counter()
        self._recent: deque[Any] = deque(maxlen=4)
        self._plain_writes: Counter[Record] = Counter()
        self._observed: set[Any] = set()
        env = moves[-1].episode.env
        for candidate, table, names in find_candidates(running_scopes(), env, wanted):
            try:
                self.records.append(Record(candidate, table, 0))
            except NO_TABLE:
                continue
            self.records[-1].names = names
            self.work += 3 * self.records[-1].cost
        self.live = list(self.records)
        self._settling = len(moves) + 1
        for move in moves:
            self._recent += move.observation, move.next_observation
            self._observed.update(self._recent)
        habits.own_keys |= is_continuous(moves[-1].next_observation) and not habits.keys_known

    def stepped(self, lanes: int) -> None:
        """The last moves, one for each lane, are about to reach the script."""
        moves, habits = self.moves, self._habits
        move = moves[-1]
        self.moment = 2 * len(moves) - 2
        self.work += (1 + lanes) / 2
        if lanes > 1 or move.observation != self._recent[-1]:
            self._recent = deque(self._recent, max(self._recent.maxlen or 0, 4 * lanes))
            for each in moves[-lanes:]:
                self._arrive(each.observation)
                self._arrive(each.next_observation)
        else:
            self._arrive(move.next_observation)
        lines = self._is_sampled(kind_of_step(move))
        if lines or habits.own_keys:
            self._follow(move.next_observation, lines)

    def was_reset(self, observation: Any) -> None:
        """A first observation is about to reach the script."""
        self.moment |= 1
        self._arrive(observation)
        lines = self._is_sampled(None)
        if lines or self._habits.own_keys:
            self._follow(observation, lines)

    def look(self, between_episodes: bool, last: bool = False) -> None:
        """Note what has changed. The script is calling an environment, or has ended."""
        self._tracer.stop()
        audit = last or len(self.moves) - self.sound >= _AUDIT_EVERY
        self._look(between_episodes, None, audit)
        if audit and not self.spoiled:
            self.sound = len(self.moves)

    def abandon(self) -> None:
        """Leave the script alone, whatever state the stretch is in."""
        self._tracer.leave()

    def _is_sampled(self, kind: Hashable) -> bool:
        """The first steps of each kind are traced by line, and then fewer and fewer."""
        count = self._kinds[kind] = self._kinds[kind] + 1
        if count <= _ALWAYS_TRACED and kind not in self._habits.sourced:
            return True
        if kind is None or count % (1 + 2 * isqrt(count)) or kind in self._habits.sourced:
            return False
        return sum(record.cost for record in self.live) < _DEAR_LOOK

    def _follow(self, observation: Any, lines: bool) -> None:
        sightings: Sightings | None = None
        if self._habits.own_keys:
            self.seen.append(Seen(self.moment, observation, sightings := {}))
        self.work += _TRACING_COST if lines else _SIGHTING_COST
        self._tracer.start(self._after_line if lines else None, sightings)

    def _after_line(self, line: tuple[str, int]) -> None:
        self._look(None, line)

    def _look(
        self, between: bool | None, line: tuple[str, int] | None, audit: bool = False
    ) -> None:
        for record in tuple(self.live):
            try:
                changes = self._changes(record, audit)
                if changes and between is False:
                    self._note(record, changes, line)
                    continue
                if between is not False and (record.has_shrunk() or record.wiped_by(changes)):
                    self._renew(record, record.table, wiped=True)
                    continue
                self._note(record, changes, line)
                table = record.candidate.follow()
                if table is not record.table and table is not None:
                    self._replace(record, table, between, line)
                elif table is None and record.rebound and between is not None:
                    # Its function has returned, and the last update went with it.
                    record.end = len(self.moves) - 1
                    self.live.remove(record)
            except NO_TABLE:
                self.live.remove(record)
                self.records.remove(record)

    def _looks_nearby(self, record: Record) -> bool:
        # The first writes of a stretch belong to steps before it.
        cheap = record.cost < _CHEAP_LOOK or len(self.moves) <= self._settling
        return not cheap and record.name not in self._habits.scattered

    def _changes(self, record: Record, audit: bool) -> list[Change]:
        if not self._looks_nearby(record):
            self.work += record.cost
            return record.look()
        self.work += _CHEAP_LOOK
        near = set(self._recent)
        for seen in self.seen[-3:]:
            near.update(seen.sightings.values())
        changes = record.look(near)
        if audit or self._habits.full_looks[record.name] < _TRUSTED_AFTER:
            self.work += record.cost
            changes += self._missed(record, record.look())
            self._habits.full_looks[record.name] += 1
        return changes

    def _arrive(self, observation: Any) -> None:
        """A row that comes near must be as it was last seen, or a change to it was missed."""
        if observation not in self._recent:
            for record in filter(self._looks_nearby, self.live):
                with suppress(*NO_TABLE):
                    self._missed(record, record.look((observation,)))
        self._recent.append(observation)
        self._observed.add(observation)

    def _missed(self, record: Record, changes: list[Change]) -> list[Change]:
        if changes:
            self._habits.scattered.add(record.name)
            self.spoiled |= self._habits.full_looks[record.name] >= _TRUSTED_AFTER
        return changes

    def _note(self, record: Record, changes: list[Change], line: tuple[str, int] | None) -> None:
        if not changes:
            return
        moment = self.moment
        self.last_change = len(self.moves)
        self.changing_looks += 1
        if len(changes) == 1:
            record.changes.append((moment, *changes[0]))
            if len(record.changes) < 10 * _TRUSTED_AFTER and not self._habits.keys_known:
                self._weigh_key(record, changes[0][0])
        else:
            record.changes += [(moment, *change) for change in changes]
            self.work += len(changes) / 20
        if line:
            record.lines |= {(moment // 2, row, column): line for row, column, _ in changes}

    def _weigh_key(self, record: Record, row: Hashable) -> None:
        """Look for the script's own keys once a write is at no observation, unless many are."""
        key = record.key(row)
        self._plain_writes[record] += 1 if key in self._recent else -4
        if self._plain_writes[record] >= _TRUSTED_AFTER:
            self._habits.keys_known, self._habits.own_keys = True, False
        elif key not in self._observed or self._plain_writes[record] < -10 * _TRUSTED_AFTER:
            self._habits.own_keys = True

    def _replace(
        self, record: Record, table: Any, between: bool | None, line: tuple[str, int] | None
    ) -> None:
        """The name leads to another object: the same table rebound, a copy, or a new run's."""
        ended = self.moves[-1].terminated or self.moves[-1].truncated or self.moment & 1
        if between is None and not record.rebound and ended:
            return
        if between:
            new = Record(record.candidate, table, len(self.moves))
            before, after = record.now.values(), new.now.values()
            if is_blank(new.now) or (
                not record.rebound
                and (len(after) < len(before) or (after[: len(before)] != before).sum() > 1)
                and not any(np.array_equal(after, other.now.values()) for other in self.live)
            ):
                self._renew(record, table, wiped=False)
                return
        record.table = table
        record.rebound |= not between
        self._note(record, record.look(), line)

    def _renew(self, record: Record, table: Any, wiped: bool) -> None:
        # Wiping hides the last update.
        record.end = len(self.moves) - wiped
        self.live.remove(record)
        self.work += 3 * record.cost + 5
        # Eligibility traces start afresh with every episode.
        if sum(other.candidate is record.candidate for other in self.records) < _MAX_RENEWALS:
            new = Record(record.candidate, table, len(self.moves), afresh=True)
            new.names = record.names
            self.live.append(new)
            self.records.append(new)
