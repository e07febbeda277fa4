"""Eligibility traces: does one error reach the earlier cells, faded by γλ at each step?"""

from collections import Counter
from collections.abc import Hashable
from typing import TYPE_CHECKING

from qoracle.oracle.evidence import Backup
from qoracle.oracle.faults import Fault, endings, loops, windows
from qoracle.oracle.faults.arithmetic import UNEXPLAINED
from qoracle.oracle.judging.check import SEVERAL, Check
from qoracle.oracle.judging.forms import is_close
from qoracle.oracle.judging.updates import Update

if TYPE_CHECKING:
    from qoracle.oracle.judging.learner import Learner

Pair = tuple[Hashable, Hashable]

# Code may drop faint traces, and α may decay a little between two steps.
_FAINT, _DRIFT = 1e-4, 0.01


class Traces(Check):
    """Attributes:
    step_size: α, as the latest cell that had no trace showed it.
    is_used: Some error has moved more than one cell.
    is_cut: Traces were dropped in mid-episode, as Watkins's Q(λ) drops them.
    """

    def __init__(self, learner: "Learner") -> None:
        super().__init__(learner)
        self.step_size, self.is_used, self.is_cut = 0.0, False, False
        self._traces: dict[Pair, float] = {}
        self._previous: Update | None = None
        self._first_step_size = 0.0
        self._odd: dict[Fault, tuple[Update, Pair, float]] = {}
        self._counts: Counter[object] = Counter()
        self._visited: dict[Pair, float] = {}

    def see(self, update: Update) -> None:
        if update.spread is not None:
            self._see_spread(update, update.spread)
        elif update.form.olds:
            self._see_single(update)

    def _note_step_size(self, alpha: float) -> None:
        self._first_step_size = self._first_step_size or alpha
        self._counts["steady" if is_close(alpha, self._first_step_size) else "unsteady"] += 1

    def _begins_episode(self, update: Update) -> bool:
        previous, self._previous = self._previous, update
        if update.step is not None:
            return not update.step.age
        return previous is None or not previous.discount or previous.next_state != update.state

    def _see_single(self, update: Update) -> None:
        """A step size that rises when a pair comes again within an episode is a trace."""
        if self._begins_episode(update):
            self._visited = {}
        own, alpha = (update.state, update.action), round(update.step_size, 9)
        if own not in self._visited:
            self._note_step_size(alpha)
        elif alpha > self._first_step_size * (1 + _DRIFT) and update.after != update.before:
            self._counts["rises"] += 1
            self._odd.setdefault(windows.ONLY_CURRENT_CELL, (update, own, alpha))
        self._visited[own] = alpha

    def _see_spread(self, update: Update, spread: dict[Pair, tuple[float, float, float]]) -> None:
        own, begins, before = (
            (update.state, update.action),
            self._begins_episode(update),
            self._traces,
        )
        if update.after_is_explained or not update.step_size:
            return
        others = [pair for pair in spread if pair != own and spread[pair][0]]
        self.is_used = self.is_used or bool(others)
        if own not in before or (begins and not others):
            self.step_size = update.step_size
            self._note_step_size(update.step_size)
        alpha = self.step_size or update.step_size
        self._traces = now = {pair: each[0] / alpha for pair, each in spread.items() if each[0]}
        if not others:
            self.is_cut = self.is_cut or (not begins and len(before) > 1)
            return
        if all(state == update.state for state, _ in others) and others[0] not in before:
            self._note(loops.WHOLE_ROW, update, others[0], 0.0)
        elif begins:
            self._note(endings.TRACES_KEPT, update, max(others, key=now.__getitem__), 0.0)
        else:
            self._see_fading(update, before, now, own)
        self._hold_to_specification(update, others[0], now[others[0]])

    def _see_fading(
        self, update: Update, before: dict[Pair, float], now: dict[Pair, float], own: Pair
    ) -> None:
        ratios = {
            pair: now[pair] / e
            for pair, e in before.items()
            if e > _FAINT and pair in now and pair != own
        }
        if not ratios:
            return
        slowest, fastest = max(ratios, key=ratios.__getitem__), min(ratios, key=ratios.__getitem__)
        ratio, gamma = ratios[fastest], self.learner.parameters.highest_gamma or update.discount
        self._counts["steps"] += 1
        if gamma and ratios[slowest] > gamma * (1 + _DRIFT):
            self._note(windows.FADES_TOO_SLOWLY, update, slowest, gamma * before[slowest])
        elif ratios[slowest] > ratio * (1 + _DRIFT):
            self._note(windows.FADES_UNEVENLY, update, fastest, ratios[slowest] * before[fastest])
        elif gamma:
            self.suspicions.parameters.setdefault("lambda", round(min(ratio / gamma, 1.0), 4))
        faded, alpha = ratio * before.get(own, 0.0), self.step_size
        if all(
            abs(now[own] - e) > _DRIFT * e
            for e in (1, 1 + faded, 1 + (1 - alpha) * faded, max(1, faded))
        ):
            self._note(windows.REVISITED_TRACE, update, own, 1 + faded)

    def _note(self, fault: Fault, update: Update, pair: Pair, trace: float) -> None:
        self._counts[fault] += 1
        assert update.spread is not None
        if fault not in self._odd and update.spread[pair][1] != update.spread[pair][2]:
            self._odd[fault] = update, pair, trace

    def _required(self, update: Update, pair: Pair, trace: float) -> Backup:
        assert update.spread is not None
        _, before, after = update.spread[pair]
        estimate = update.trace[1] if update.trace else update.before
        return update.with_operands(
            state=pair[0],
            action=pair[1],
            before=before,
            after=after,
            step_size=update.step_size / self._own_trace(update),
            trace=(trace, estimate),
        )

    def _own_trace(self, update: Update) -> float:
        return update.step_size / (self.step_size or update.step_size)

    def _hold_to_specification(self, update: Update, pair: Pair, trace: float) -> None:
        required = self._required(update, pair, trace)
        if update.is_balanced and not update.form.changes and required.departs():
            self.suspicions.accuse(UNEXPLAINED, update, required)

    def has_seen_enough(self) -> bool:
        return not self._traces

    def conclude(self) -> None:
        is_steady = self._counts["unsteady"] <= self._counts["steady"] * _DRIFT
        for fault, (update, pair, trace) in self._odd.items():
            if fault is windows.ONLY_CURRENT_CELL:
                if is_steady and not self.is_used and self._counts["rises"] >= SEVERAL:
                    self.suspicions.accuse_of_value(
                        fault,
                        update,
                        "every cell with a trace moves",
                        "one cell moves, by a step of",
                        trace,
                    )
            elif fault is loops.WHOLE_ROW and self._counts[fault] < self.learner.count / 4:
                continue
            elif fault.id != "trace-decay" or (
                self._counts[fault] >= SEVERAL
                and (
                    is_steady
                    or (
                        self._counts[fault] > self._counts["steps"] * 0.9
                        and fault is windows.FADES_TOO_SLOWLY
                    )
                )
            ):
                self.suspicions.accuse(fault, update, self._required(update, pair, trace))
