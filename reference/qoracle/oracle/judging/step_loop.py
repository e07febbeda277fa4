"""With no environment in sight, the program's own loop shows its steps and its episodes."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING

from qoracle.oracle.evidence import Backup
from qoracle.oracle.faults import endings, loops, successors, targets
from qoracle.oracle.judging.check import FALSE_ALARM, SEVERAL, Check
from qoracle.oracle.judging.matching import NEARLY_ALL
from qoracle.oracle.judging.memory import FIRST_WRITES_UNSURE
from qoracle.oracle.judging.updates import Update

if TYPE_CHECKING:
    from qoracle.oracle.judging.learner import Learner

_MANY = 4 * SEVERAL


def find_step_loop(first: Sequence[Update]) -> tuple[int, float] | None:
    """The loop in which each pass learns the state that the pass before led to, and how surely."""
    best: tuple[int, int, float] | None = None
    for at in range(0, len(first[-1].passes) if first else 0, 2):
        known = [update for update in first if len(update.passes) > at]
        leading = [b for a, b in pairwise(known) if a.passes[at] != b.passes[at]]
        links = [
            a.next_state == b.state
            for a, b in pairwise(leading)
            if b.passes[at : at + 2] == (a.passes[at] + 1, a.passes[at + 1])
            and a.discount
            and a.next_state != a.state
        ]
        if sum(links) >= max(2 * SEVERAL, NEARLY_ALL * len(links), best[0] + 1 if best else 0):
            best = sum(links), at, sum(links) / len(links)
    return best and best[1:]


@dataclass(slots=True)
class _Ending:
    """A transition that bootstraps, and has so far ended every episode that it came in."""

    times: int = 0
    restarts_there: int = 0
    earliest: int = 1 << 62
    shown: Update | None = None


class StepLoop(Check):
    """A pass of the loop is a step, and leaving the loop ends an episode.

    The first update of a pass is the step's own. Any others are planning or replay.
    """

    def __init__(self, learner: "Learner", at: int) -> None:
        super().__init__(learner)
        self._at = at
        self._last: Update | None = None
        self._counts: Counter[str] = Counter()
        self._lengths: Counter[int] = Counter()
        self._endings: defaultdict[Hashable, _Ending] = defaultdict(_Ending)
        self._went_on: dict[tuple[Hashable, Hashable], Update] = {}
        self._outlived: set[Hashable] = set()
        self._starts: set[Hashable] = set()
        self._inner: dict[Hashable, int] = {}
        self._rewards: set[float] = set()
        self._shown: dict[object, tuple[Update, Backup | None]] = {}
        self._longest = 0

    def place(self, update: Update) -> Update | None:
        """Settle whether an update is a step's own. Returns that of the step just before."""
        at, last = self._at, self._last
        update.is_first = len(update.passes) > at and (
            last is None or last.passes[at] != update.passes[at]
        )
        if not update.is_first or last is None or last.passes[at + 1] != update.passes[at + 1]:
            return None
        return last if last.next_state == update.state and last.discount else None

    def _age(self, update: Update) -> int:
        return update.passes[self._at] - update.passes[self._at + 1]

    def see(self, update: Update) -> None:
        last, at = self._last, self._at
        if not update.is_first:
            if last is not None:
                self._planned(update, last)
            return
        self._last = update
        if update.after < update.before:
            self._counts["falls"] += 1
        if last is None or last.count <= FIRST_WRITES_UNSURE:
            return
        if update.passes[at + 1] != last.passes[at + 1]:
            self._ended(last, update)
            return
        if self._inner.setdefault(update.state, age := self._age(update)) != age:
            self._counts["at other times"] += 1
        if update.passes[at] > last.passes[at] + 1:
            self._counts["gaps"] += 1
            self._counts["bypassed"] += last.next_state != update.state
        elif not last.discount:
            self._left_out(last, update)
        else:
            self._went_on[last.state, last.action] = last
            self._outlived.add((last.state, last.action, last.next_state))
            if len(self._rewards) < _MANY:
                self._rewards.add(round(last.reward, 9))

    def _ended(self, last: Update, update: Update) -> None:
        age, counts = self._age(last), self._counts
        self._starts.add(update.state)
        self._lengths[age] += 1
        self._longest = max(self._longest, age)
        counts["episodes"] += 1
        if update.passes[self._at + 1] > last.passes[self._at]:
            counts["idle at the end"] += 1
        elif not last.discount:
            counts["masked"] += 1
            before = self._went_on.get((last.state, last.action))
            if (
                before is not None
                and age == self._longest
                and round(last.reward, 9) in self._rewards
            ):
                required = self.learner.with_next_row(
                    last, before.next_state, discount=before.discount
                )
                if required is not None and required.departs():
                    self._shown[age] = last, required
        else:
            ending = self._endings[last.state, last.action, last.next_state]
            ending.times, ending.earliest = ending.times + 1, min(ending.earliest, age)
            ending.restarts_there += update.state == last.next_state
            if last.next_value():
                ending.shown = last

    def _left_out(self, last: Update, update: Update) -> None:
        """A fall that pays its own penalty and goes back to the start is an ending of a kind."""
        is_a_fall = update.state in self._starts and round(last.reward, 9) not in self._rewards
        if is_a_fall or not last.step_size or update.state == last.state:
            return
        is_unseen = not self.memory.cells(update.side, update.state)
        fault = successors.TRIED_ONLY if is_unseen else endings.BOOTSTRAP_DROPPED
        required = self.learner.with_next_row(
            last, update.state, discount=self.learner.parameters.gamma
        )
        if required is not None and required.departs():
            self._counts[fault.id] += 1
            self._shown.setdefault(fault, (last, required))

    def _planned(self, update: Update, last: Update) -> None:
        self._counts["planned"] += 1
        real = self._went_on.get((update.state, update.action))
        if real is None or not update.discount:
            return
        for name, fault in (
            ("next_state", successors.ANOTHER_ROW),
            ("reward", targets.REWARD_OF_ANOTHER_STEP),
        ):
            used, remembered, latest = (getattr(each, name) for each in (update, real, last))
            if remembered != latest:
                self._counts[f"telling {name}"] += 1
                if used == latest:
                    self._counts[f"latest {name}"] += 1
                    row = self.learner.with_next_row(
                        update, real.next_state, rewards=(real.reward,)
                    )
                    if fault not in self._shown and row is not None and row.departs():
                        self._shown[fault] = update, row

    def conclude(self) -> None:
        counts = self._counts
        for name, fault in (
            ("next_state", successors.ANOTHER_ROW),
            ("reward", targets.REWARD_OF_ANOTHER_STEP),
        ):
            if (
                counts[f"latest {name}"] >= max(_MANY, 0.99 * counts[f"telling {name}"])
                and fault in self._shown
            ):
                self.suspicions.accuse(fault, *self._shown[fault])
        # A loop that goes on past each end, starting afresh within itself, has no episodes to see.
        if counts["episodes"] >= SEVERAL:
            self._conclude_masks()
            self._conclude_last_steps()
        self._conclude_skips()

    def _conclude_masks(self) -> None:
        counts, lengths, longest = self._counts, self._lengths, self._longest
        for fault in (endings.BOOTSTRAP_DROPPED, successors.TRIED_ONLY):
            if counts[fault.id] >= SEVERAL and counts["masked"] > counts["episodes"] / 2:
                self.suspicions.accuse(fault, *self._shown[fault])
                break
        is_capped = lengths[longest] >= SEVERAL * (1 + lengths[longest - 1])
        if is_capped and longest in self._shown and counts["at other times"]:
            self.suspicions.accuse(endings.AS_TERMINAL, *self._shown[longest])
        for transition, ending in self._endings.items():
            update = ending.shown
            if update is None or transition in self._outlived or ending.times < SEVERAL:
                continue
            # A task that goes on where the episode ended, or from a goal that is also a start,
            # never ends.
            is_acted_in = update.next_state in self._inner or self.memory.starts_off_zero
            if (
                ending.earliest < longest
                and is_acted_in
                and ending.restarts_there < ending.times
                and self._always_ends(ending)
            ):
                self.suspicions.accuse(
                    endings.PAST_TERMINAL, update, update.with_operands(terminated=True)
                )

    def _always_ends(self, ending: _Ending) -> bool:
        """Episodes that end at random would not do so every time after one transition."""
        rate = self._counts["episodes"] / (self.learner.count - self._counts["planned"])
        return bool(rate**ending.times < FALSE_ALARM)

    def _conclude_last_steps(self) -> None:
        counts, update = self._counts, self._last
        assert update is not None
        ends_somehow = (
            self.learner.masked_count > FIRST_WRITES_UNSURE or self.learner.endings.dead_ends(1)
        )
        idle = counts["idle at the end"]
        if (
            not ends_somehow
            and len(self._lengths) > SEVERAL
            and idle >= counts["episodes"] - self._lengths[self._longest]
        ):
            observed = "episodes whose last pass of the loop makes none"
            self.suspicions.accuse_of_value(
                endings.LAST_STEP_DROPPED,
                update,
                "an update for the step that ends an episode",
                observed,
                idle,
            )

    def _conclude_skips(self) -> None:
        counts, update = self._counts, self._last
        missing = counts["gaps"] + counts["idle at the end"]
        if (
            update is not None
            and update.form.site.is_guarded
            and missing >= _MANY
            and not counts["falls"]
        ):
            self.suspicions.accuse_of_value(
                loops.skipped("steps that would lower a value"),
                update,
                "an update for each step",
                "steps that have none",
                missing,
            )
        elif (
            update is not None
            and counts["bypassed"] >= max(_MANY, counts["gaps"] / 2)
            and not counts["planned"]
        ):
            untried = {
                a for read in self.memory.reads.values() for a in read.row()
            } - self.memory.actions
            kinds = {
                "steps that would lower a value": not counts["falls"],
                f"steps that take action {self.suspicions.name_of(min(untried, default=0))}": bool(
                    untried
                ),
                "steps that pay 0": 0 not in self._rewards,
            }
            if kind := next((kind for kind, holds in kinds.items() if holds), None):
                self.suspicions.accuse_of_value(
                    loops.skipped(kind),
                    update,
                    "an update for each step",
                    "steps that have none",
                    counts["bypassed"],
                )
