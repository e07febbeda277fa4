"""Turning one table's records into updates: holding back the first ones, and gathering traces."""

import itertools
from collections.abc import Callable, Hashable, Sequence
from typing import Any, cast

from qoracle.oracle import records
from qoracle.oracle.judging.experience import Step
from qoracle.oracle.judging.forms import Form
from qoracle.oracle.judging.learner import Learner
from qoracle.oracle.judging.updates import Update

# Enough writes to show a learner's habits, past any set-up of its table.
FIRST_WRITES = 400
_MOST_HELD = 20_000

Held = tuple[Any, Step | None, tuple[Step | None, Step | None], Any, int]
"""A record, the latest step, the steps that paid into it, any `SPREAD`, and the writes so far."""


class Intake:
    """Attributes:
    learner: None until the first writes have shown how the table goes about learning.
    """

    def __init__(
        self,
        form_of: Callable[[int], Form],
        make_learner: Callable[[Sequence[Update]], Learner],
        labels: dict[int, Any],
    ) -> None:
        self.learner: Learner | None = None
        self._form_of, self._make_learner, self._labels = form_of, make_learner, labels
        self._held: list[Held] = []
        self._telling = 0.0
        self.first_write = self.last_write = 0
        self._group: list[Update] = []
        self._halves: dict[Hashable, tuple[int, Hashable]] | None = None
        self._half_labels: dict[Any, int] = {}

    def take(self, held: Held) -> None:
        """Take a `WRITE`, a `CHOICE` or a shared row."""
        if self.learner is not None:
            self._pass_on(held, self.learner.take)
            return
        self._held.append(held)
        record = held[0]
        if record[0] == records.WRITE and len(record[8]) + len(record[9]) > 1:
            self._telling += 1 if self._form_of(record[7]).estimate is None else 0.2
        if self._telling >= FIRST_WRITES or len(self._held) >= _MOST_HELD:
            self._begin()

    def begin_on(self, fewest: int) -> None:
        """Stop holding writes back, if there are so many."""
        if self.learner is None and self._telling >= fewest:
            self._begin()

    def finish(self) -> Learner | None:
        """The learner, once every write has reached it."""
        if self.learner is None and any(each[0][0] == records.WRITE for each in self._held):
            self._begin()
        if self.learner is not None:
            self._flush(self.learner.take)
        return self.learner

    def _begin(self) -> None:
        held, self._held = self._held, []
        writes = [each for each in held if each[0][0] == records.WRITE]
        first = self._read_all(writes)
        if self._has_two_halves(first):
            self._halves = {}
            first = self._read_all(writes)
        self.learner = self._make_learner(first)
        for each in held:
            self._pass_on(each, self.learner.take)

    def _read_all(self, writes: list[Held]) -> list[Update]:
        updates: list[Update] = []
        for each in writes:
            self._pass_on(each, updates.append)
        self._flush(updates.append)
        return updates

    def _pass_on(self, held: Held, take: Callable[[Update], None]) -> None:
        record, latest, paid, spread, clock = held
        if record[0] != records.WRITE:
            assert self.learner is not None
            if record[0] == records.REMARK:
                self.learner.share_row(*record[2][1:])
            elif record[0] == records.DRAW:
                self.learner.acting.draw(*record[1:])
            else:
                state = record[3] if self._halves is None else self._half(record[3])[1]
                self.learner.choose((*record[:3], state, *record[4:]))
            return
        if self._halves is not None:
            record = self._in_halves(record)
        update = Update(record, self._form_of(record[7]), latest, paid)
        update.clock = clock
        if update.form.estimate is None and spread is None:
            if self._group:
                self._flush(take)
            take(update)
        elif spread is not None:
            self._flush(take)
            take(_spread_from(update, spread))
        else:
            if self._group and not _shares_error(self._group[0], update, self._group):
                self._flush(take)
            self._group.append(update)

    def _flush(self, take: Callable[[Update], None]) -> None:
        """The writes that share one error are one update, of the cell whose estimate erred."""
        group, self._group = self._group, []
        if not group or group[0].form.estimate is None:
            return
        estimate = group[0].read_of(group[0].form.estimate)
        cell = estimate.side, estimate.state, estimate.action
        own = next((u for u in group if (u.side, u.state, u.action) == cell), None)
        if own is None or estimate.operator != "cell":
            for update in group:
                if self.learner is not None and update.step_size:
                    self.learner.misread_estimate(update, estimate)
                take(update)
            return
        own.spread = {}
        for each in group:
            weight, before, _ = own.spread.get((each.state, each.action), (0.0, each.before, 0.0))
            own.spread[each.state, each.action] = weight + each.step_size, before, each.after
        take(own)

    def _key(self, label: Hashable) -> Any:
        """The user's own key that a label stands for, or None."""
        return self._labels.get(cast(int, label))

    def _has_two_halves(self, first: Sequence[Update]) -> bool:
        """Whether the first index picks one of a double method's tables, outside the state."""
        keys = [self._key(update.state) for update in first]
        if (
            not all(isinstance(key, tuple) and len(key) > 1 for key in keys)
            or len({key[0] for key in keys}) != 2
        ):
            return False
        aheads = [(key, self._key(u.next_state)) for key, u in zip(keys, first, strict=True)]
        if len({key[0] == ahead[0] for key, ahead in aheads if ahead}) != 1:
            return False
        links = [
            (self._key(a.next_state), self._key(b.state))
            for a, b in itertools.pairwise(first)
            if a.next_state is not None
        ]
        partly = [ahead[0] == key[0] for ahead, key in links if ahead and ahead[1:] == key[1:]]
        return len(partly) > len(links) / 2 and 0.2 < sum(partly) / len(partly) < 0.8

    def _half(self, state: int) -> tuple[int, Hashable]:
        assert self._halves is not None
        if state not in self._halves:
            key = self._labels.get(state)
            if not isinstance(key, tuple):
                return 0, state
            rest = key[1] if len(key) == 2 else key[1:]
            known = (
                {value: label for label, value in self._labels.items()}
                if type(rest) is not int
                else {}
            )
            label = rest if type(rest) is int and rest >= 0 else known.get(rest, state - 10**9)
            self._labels.setdefault(label, rest) if label < 0 else None
            self._halves[state] = (
                self._half_labels.setdefault(key[0], len(self._half_labels)),
                label,
            )
        return self._halves[state]

    def _in_halves(self, record: Any) -> Any:
        reads: list[Any] = [(*self._half(read[1]), *read[2:]) for read in record[9]]
        # The maximum of one value is that value.
        reads = [
            (*r[:2], r[5][0], "cell", r[4], None, None, None) if r[5] and len(r[5]) == 1 else r
            for r in reads
        ]
        return (*record[:2], *self._half(record[3]), *record[4:9], reads, *record[10:])


def _shares_error(first: Update, update: Update, group: list[Update]) -> bool:
    assert first.form.estimate is not None
    assert update.form.estimate is not None
    is_same = first.read_of(first.form.estimate) == update.read_of(update.form.estimate)
    is_again = any((u.state, u.action) == (update.state, update.action) for u in group[:1])
    return (
        is_same
        and first.latest is update.latest
        and first.read == update.read
        and (first.latest is not None or not is_again)
    )


def _spread_from(update: Update, spread: Any) -> Update:
    """The record describes one cell as if its trace were 1, and lists the rest."""
    _, pairs, traces, befores, afters = spread
    alpha, form = update.step_size, update.form
    if not alpha and form.estimate is None:
        alpha = 1.0
    update.spread = {
        pair: (alpha * trace, before, after)
        for pair, trace, before, after in zip(pairs, traces, befores, afters, strict=True)
    }
    own = pairs[0]
    if form.estimate is not None:
        estimate = update.read_of(form.estimate)
        own = estimate.state, estimate.action
    elif not update.step_size and update.latest is not None:
        own = update.latest.state, update.latest.action
    if own in update.spread:
        weight, update.before, update.after = update.spread[own]
        update.state, update.action = own
        update.held, update.step_size = update.before, weight if update.step_size else 0.0
        update.kept = 1 - update.step_size
        update.trace = (
            None if update.trace is None or update.trace[1] == update.before else update.trace
        )
    return update
