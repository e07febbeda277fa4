"""How the learner chooses its actions."""

import math
from dataclasses import dataclass, field

import numpy as np

from qoracle.oracle.diagnosis.forms.successors import at, greedy
from qoracle.oracle.diagnosis.structure.episodes import NO_STEP
from qoracle.oracle.diagnosis.structure.ledger import Ledger
from qoracle.oracle.diagnosis.witnesses import step_witness
from qoracle.oracle.inference.evidence.trace import Flags
from qoracle.oracle.faults import Fault
from qoracle.oracle.report import Finding, Witness

FALSE_ALARM = 1e-9
PURELY_GREEDY = (
    "No action but a greedy one was ever taken. The update is right, but it finds Q* only where "
    "optimistic values make a greedy learner try everything."
)
_STEPS_READ = 4_000
_FEWEST_STEPS = 100


@dataclass
class _Action:
    """Evidence that random draws never give one action, as logarithms of its chance."""

    drawn: bool = False
    played: bool = False
    passed_over: float = 0.0
    never_played: float = 0.0
    witness: Witness | None = None

    def log_chance(self) -> float:
        if self.drawn:
            return 0.0
        return self.passed_over if self.played else self.never_played


@dataclass
class Behaviour:
    """Tallies of greedy and exploring choices.

    Attributes:
        latest: For the last steps read, whether each one explored.
    """

    steps: int = 0
    explored: int = 0
    chose_worst: int = 0
    latest: Flags = field(default_factory=lambda: np.zeros(0, bool))
    _actions: dict[tuple[int, str], _Action] = field(default_factory=dict)

    def watch(self, ledger: Ledger) -> None:
        """Read the choices at the start and the end of a trace."""
        steps, previous = ledger.steps, ledger.episodes.previous
        # An action drawn before its own row was updated may only seem to explore.
        fresh = (previous == NO_STEP) | (steps.state[previous] != steps.state)
        index = (ledger.learning & fresh & ~ledger.episodes.past_the_end).nonzero()[0]
        settled = bool(self._actions) and all(a.drawn for a in self._actions.values())
        index = np.union1d(index[: 0 if settled else _STEPS_READ], index[-_STEPS_READ // 4 :])
        sides = range(1 + ledger.double)
        rows = sum(ledger.rows(steps.state[index], index * ledger.stride, side) for side in sides)
        known = ~np.isnan(rows).any(axis=1)
        index, rows = index[known], np.asarray(rows)[known]
        legal = steps.legal[index] | (ledger.trace.consults_mask is False)
        best, played = greedy(rows, legal), steps.action[index]
        explores = ~best[np.arange(len(index)), played]
        self.steps, self.explored = self.steps + len(index), self.explored + int(explores.sum())
        if not (ledger.trace.designed and len(self.latest)):
            self.latest = explores
        others = legal & ~best
        worst = greedy(-rows, legal)[np.arange(len(index)), played]
        self.chose_worst += int(np.sum(explores & worst & (others.sum(axis=1) > 1)))
        with np.errstate(divide="ignore"):
            missing = np.log1p(-1 / np.maximum(others.sum(axis=1), 2))
        for action, label in enumerate(ledger.trace.actions):
            tally = self._actions.setdefault((ledger.width, str(label)), _Action())
            tally.played |= bool(np.any(steps.action == action))
            tally.drawn |= bool(np.any(explores & (played == action)))
            # Softmax and the like draw an action at least as often as any that is worse.
            passed = explores & others[:, action] & (rows[:, action] >= at(rows, played))
            tally.passed_over += float(missing[passed].sum())
            offered = explores & legal[:, action]
            tally.never_played += float(offered.sum()) * math.log1p(-1 / max(ledger.width, 2))
            if tally.witness is None and offered.any():
                tally.witness = step_witness(ledger.trace, int(index[offered][0]), math.nan, 0.0)

    @property
    def is_purely_greedy(self) -> bool:
        """Whether no choice ever explored."""
        return self.steps >= _FEWEST_STEPS and not self.explored

    def finding(self) -> Finding | None:
        """An action that exploration never gives, if chance cannot account for that."""
        for (width, label), tally in self._actions.items():
            if tally.witness and tally.log_chance() < math.log(FALSE_ALARM / width):
                fault = Fault(
                    "exploration",
                    f"random exploration never draws action {label}",
                    "policy.epsilon-greedy",
                    "Draw from all the actions, as `env.action_space.sample()` does. The upper end "
                    "of NumPy's `integers` and `randint` is already left out.",
                )
                chance = f"even draws do that with a chance below {FALSE_ALARM:g}"
                return Finding(
                    fault,
                    Witness(
                        tally.witness.place,
                        f"the first of {self.explored:,} exploring steps; {chance}",
                        {**tally.witness.inputs, "false_alarm_probability": FALSE_ALARM},
                        math.nan,
                        0.0,
                        f"each legal action is drawn now and then, {label} too",
                        f"draws of action {label}",
                    ),
                )
        return None
