"""The same questions where the learner makes its own keys, or where there are no steps to see.

One update's next state is then the following one's state, except where an episode ends.
"""

from collections import Counter
from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING

from qoracle.oracle.faults import Fault, endings, loops, successors, tables
from qoracle.oracle.judging.check import SEVERAL, Check
from qoracle.oracle.judging.experience import Step
from qoracle.oracle.judging.matching import NEARLY_ALL
from qoracle.oracle.judging.updates import Update

if TYPE_CHECKING:
    from qoracle.oracle.judging.learner import Learner

# Enough observations to outline the bins around an episode's start, and few enough to be quick.
_OBSERVATIONS_KEPT = 3_000
MERGED = "Distinct observations share a key, so the table learns their average, and not Q*."


class OwnKeys(Check):
    def __init__(self, learner: "Learner") -> None:
        super().__init__(learner)
        self._counts: Counter[str] = Counter()
        self._shown: dict[str, tuple[Update, Update]] = {}
        self._states: set[Hashable] = set()
        self._boxes: dict[Hashable, tuple[list[float], list[float]]] = {}
        self._inner: list[tuple[Sequence[float], Hashable]] = []
        self._firsts: list[tuple[Update, Update | None]] = []
        self._shared_keys: set[Hashable] = set()
        self._sharing: Update | None = None
        self._observation_of: dict[Hashable, Hashable] = {}
        self._looking = self._elsewhere = 0
        self._own_row: Update | None = None
        self._previous: Update | None = None

    def see(self, update: Update) -> None:
        step, after = update.step, update.next_state
        if after is not None:
            self._looking += 1
            if after != update.state:
                self._elsewhere += 1
            elif not self._elsewhere:
                self._states.add(after)
                self._own_row = update if update.after != update.before else self._own_row
        if step is not None and update.is_first and not self.matching.keys_are_observations:
            self._note_keys(update, step)
        elif step is None:
            self._after_an_ending(update)

    def _note_keys(self, update: Update, step: Step) -> None:
        if not step.lane.is_gym:
            # Its states are unsure, as it may be restarted unseen, but what it returns is sure.
            if (
                update.next_state is not None
                and update.last is step
                and type(step.next_state) is int
            ):
                self._note_key(update, step.next_state, update.next_state)
            return
        if not step.age:
            if len(self._firsts) < _OBSERVATIONS_KEPT / 10:
                before = step.before.updates.get(self.learner) if step.before else None
                self._firsts.append((update, before))
            return
        observation, key = step.state, update.state
        if type(observation) is int:
            self._note_key(update, observation, key)
        elif isinstance(observation, tuple) and len(self._inner) < _OBSERVATIONS_KEPT:
            self._inner.append((observation, key))
            low, high = self._boxes.get(key, (observation, observation))
            self._boxes[key] = list(map(min, low, observation)), list(map(max, high, observation))

    def _note_key(self, update: Update, observation: Hashable, key: Hashable) -> None:
        self.matching.note_key(observation, key)
        if self._observation_of.setdefault(key, observation) != observation:
            self._shared_keys.add(key)
            self._sharing = self._sharing or (update if update.after != update.before else None)

    def _after_an_ending(self, update: Update) -> None:
        """A pair that ended an episode is not the first of the next, time after time."""
        previous, self._previous = self._previous, update
        if previous is not None and previous.discount and previous.state == update.state:
            self._counts["same state"] += 1
            if previous.next_state != update.state and previous.action == update.action:
                self._count("stuck", previous, update)
        if previous is not None and not previous.discount:
            self._counts["endings"] += 1
            if update.discount and (update.state, update.action) == (
                previous.state,
                previous.action,
            ):
                self._count("updated again", previous, update)
                self._observation_of[update.state] = None

    def link(self, earlier: Update, later: Update) -> None:
        after = earlier.next_state
        if self.matching.keys_are_observations or after is None or earlier.step is not earlier.last:
            return
        if earlier.step is None or earlier.step.lane.is_given_states:
            return
        self._counts["links"] += 1
        if later.state == earlier.state:
            self._counts["stays"] += 1
        if after != later.state:
            self._count("breaks", earlier, later)
            if later.next_state == earlier.state:
                self._counts["swapped"] += 1

    def _count(self, what: str, earlier: Update, later: Update) -> None:
        self._counts[what] += 1
        if later.after != later.before:
            self._shown.setdefault(what, (earlier, later))

    def has_seen_enough(self) -> bool:
        return self.matching.keys_are_observations or not self.matching.has_steps

    def conclude(self) -> None:
        counts = self._counts
        if self._own_row and not self._elsewhere and len(self._states) >= SEVERAL // 2 + 1:
            if not self.suspicions.has("wrong-state") and not self.matching.is_transposed:
                observed = "updates that read the very row that they write"
                self.suspicions.accuse_of_value(
                    successors.STATE_JUST_LEFT,
                    self._own_row,
                    "the row of the state that the step leads to",
                    observed,
                    self._looking,
                )
        elif (
            "stuck" in self._shown
            and self.learner.acting.is_interleaved
            and counts["same state"] >= NEARLY_ALL * self._looking
            and counts["stuck"] > self._looking / 10
        ):
            _, update = self._shown["stuck"]
            self.suspicions.accuse(loops.NEVER_ADVANCED, update, update.unchanged())
        elif "breaks" in self._shown:
            self._broken_chain()
        if (
            counts["updated again"] >= max(SEVERAL, NEARLY_ALL * counts["endings"])
            and len(self._observation_of) > 2
        ):
            _, update = self._shown["updated again"]
            self.suspicions.accuse(endings.UPDATED_AGAIN, update, update.unchanged())
        if not counts["breaks"] and not self.suspicions.has("wrong-state"):
            self._first_states()
        # Leaving out a part of the observation merges many states, and an accident only a few.
        if self._sharing is not None and self.matching.keys_are_a_function:
            step = self._sharing.step
            if (
                step is not None
                and isinstance(step.next_state, int)
                and (
                    (step.next_state >= 0 and step.lane.is_gym)
                    or len(self._shared_keys) < len(self._observation_of) / 10
                )
            ):
                self.suspicions.accuse(tables.SHARED_KEY, self._sharing, self._sharing.unchanged())
            else:
                self.suspicions.conditions[MERGED] = None

    def _broken_chain(self) -> None:
        counts, (earlier, later) = self._counts, self._shown["breaks"]
        assert earlier.step is not None
        if counts["stays"] >= NEARLY_ALL * counts["links"] and counts["breaks"] >= SEVERAL:
            self.suspicions.accuse(loops.NEVER_ADVANCED, later, later.unchanged())
        elif counts["swapped"] >= max(SEVERAL, NEARLY_ALL * counts["breaks"]):
            self.suspicions.accuse(loops.NEXT_ROW, later, later.unchanged())
        elif earlier.step.lane.is_stock:
            required = "the key under which the next step is learned, " + self.suspicions.name_of(
                later.state
            )
            self.suspicions.accuse_of_value(
                successors.ANOTHER_ROW,
                earlier,
                required,
                "steps whose next key is another",
                counts["breaks"],
            )

    def _first_states(self) -> None:
        """An episode's first update has none before it, so its key is held to other episodes'."""
        strange = [
            (u, before) for u, before in self._firsts if u.step and self._is_strange(u, u.step)
        ]
        stale = [u for u, before in self._firsts if before and before.next_state == u.state]
        looking = [before for _, before in self._firsts if before and before.next_state is not None]
        is_joined = len(stale) == len(looking) >= 2 * SEVERAL and len({u.state for u in stale}) > 2
        fault: Fault | None = None
        if len(strange) >= max(SEVERAL, len(self._firsts) / 10):
            is_stale = all(
                b is None or u.state in (b.next_state, b.state) or b.next_state is None
                for u, b in strange
            )
            is_fixed = len({update.state for update, _ in strange}) == 1
            fault = (
                endings.STALE_FIRST_STATE
                if is_stale and (not is_fixed or is_joined)
                else loops.RESET_IGNORED
            )
        elif self._start_in_one_far_key():
            fault, strange = loops.RESET_IGNORED, self._firsts
        elif is_joined:
            fault, strange = endings.SPANS_RESET, [(update, None) for update in stale]
        for update, _ in strange if fault else ():
            assert fault is not None
            self.suspicions.accuse(fault, update, update.unchanged())

    def _start_in_one_far_key(self) -> bool:
        """Whether episodes that begin beside different bins all get one key, used nowhere else."""
        keys = {update.state for update, _ in self._firsts}
        points = [
            u.step.state
            for u, _ in self._firsts[:100]
            if u.step and isinstance(u.step.state, tuple)
        ]
        if len(keys) > 1 or len(points) < 2 * SEVERAL or keys & self._boxes.keys():
            return False
        beside = [set(self._boxes_around(point, margin=0.1)) for point in points]
        return (
            any(a and b and not a & b for a in beside for b in beside) and self._boxes_are_apart()
        )

    def _is_strange(self, update: Update, step: Step) -> bool:
        """Whether the observation has another key in mid-episode. Bins are taken to be boxes."""
        if not isinstance(step.state, tuple):
            return self.matching.key_of(step.state) not in (None, update.state)
        low, high = self._boxes.get(update.state, ((), ()))
        if low and all(a <= x <= b for a, x, b in zip(low, step.state, high, strict=False)):
            return False
        others = self._boxes_around(step.state)
        return bool(others) and update.state not in others and self._boxes_are_apart()

    def _boxes_around(self, point: Sequence[float], margin: float = 0.0) -> list[Hashable]:
        return [
            key
            for key, (low, high) in self._boxes.items()
            if all(
                a - margin * (b - a) <= x <= b + margin * (b - a)
                for a, x, b in zip(low, point, high, strict=False)
            )
        ]

    def _boxes_are_apart(self) -> bool:
        if "apart" not in self._counts:
            self._counts["apart"] = all(
                self._boxes_around(point) == [key] for point, key in self._inner[::30]
            )
        return bool(self._counts["apart"])
