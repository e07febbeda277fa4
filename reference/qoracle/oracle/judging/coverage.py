"""Is every step of a learning episode learned from?"""

from collections import Counter
from collections.abc import Hashable
from typing import TYPE_CHECKING

from qoracle.oracle.evidence import Backup
from qoracle.oracle.faults import Fault, endings, loops, windows
from qoracle.oracle.judging.check import SEVERAL, Check
from qoracle.oracle.judging.experience import Lane, Step
from qoracle.oracle.judging.matching import NEARLY_ALL
from qoracle.oracle.judging.updates import Update

if TYPE_CHECKING:
    from qoracle.oracle.judging.learner import Learner

# Steps that have no update yet are set aside, with the update that they call for.
_MOST_KEPT = 50
_LOOKED_AT_CLOSELY = 3_000


def _kinds(step: Step) -> list[str]:
    if step.terminated or step.truncated:
        return ["terminated" if step.terminated else "truncated"]
    pay = (
        "steps that pay 0"
        if not step.reward
        else f"steps that pay {'more' if step.reward > 0 else 'less'} than 0"
    )
    kinds = ["others", pay, "first steps"][: 2 + (not step.age)]
    if type(step.action) is int and step.action >= 0:
        kinds.append(f"steps that take action {step.action}")
    if step.state is not None and step.state == step.next_state:
        kinds.append("steps that stay in their state")
    return kinds


class Coverage(Check):
    def __init__(self, learner: "Learner") -> None:
        super().__init__(learner)
        self._tallies: Counter[tuple[Hashable, ...]] = Counter()
        self._examples: dict[tuple[Hashable, ...], Step] = {}
        self._gaps: dict[str, list[tuple[Step, Update, Backup]]] = {}
        self._missed: Counter[str] = Counter()
        self._last: dict[Lane, Step] = {}
        self._last_learned = self._repeats = self._falls = 0

    def see(self, update: Update) -> None:
        step = update.step
        if step is None:
            return
        if not update.is_first:
            self._repeats += 1
            return
        self._falls += update.after < update.before
        self._last_learned = max(self._last_learned, step.number)
        gap, last = step.before, self._last.get(step.lane)
        self._last[step.lane] = step
        if last is not None and last.episode is not step.episode and last.following is not None:
            # Episodes without learning may lie between.
            gap = last
            while gap.following is not None:
                gap = gap.following
        if (
            gap is not None
            and not gap.updates
            and (step is update.latest or update.count < _LOOKED_AT_CLOSELY)
            and (gap.age == 0 or self.learner in gap.episode.learners)
        ):
            self._set_aside(gap, update)

    def _set_aside(self, gap: Step, update: Update) -> None:
        kind = _kinds(gap)[0]
        kept = self._gaps[kind] = [each for each in self._gaps.get(kind, ()) if not each[0].updates]
        state, action = self.matching.state_key(gap), self.matching.action_key(gap)
        if len(kept) >= _MOST_KEPT or state is None or action is None:
            return
        row = self.memory.row(update.side, state)
        after = (
            update.state if gap.following is update.step else self.matching.key_of(gap.next_state)
        )
        ahead = (
            {}
            if gap.terminated
            else self.memory.row(update.side, after)
            if after is not None
            else None
        )
        if row is None or action not in row or ahead is None:
            return
        gamma, value = self.learner.parameters.gamma, row[action]
        required = Backup(
            state,
            action,
            value,
            value,
            update.step_size,
            gamma,
            (gap.reward,),
            list(ahead.values()),
            gap.terminated,
            gap,
            better=update.better,
            source=update.source,
        )
        if required.departs():
            kept.append((gap, update, required))

    def leave(self, step: Step) -> None:
        """Count a step that no later update will point to."""
        is_cut = step.restart is not None and not (step.terminated or step.truncated)
        if (
            self.learner in step.episode.learners
            and step.number < self._last_learned
            and not is_cut
        ):
            is_learned = bool(step.updates)
            sign = (step.reward > 0) - (step.reward < 0)
            key = (
                is_learned,
                step.terminated,
                step.truncated,
                sign,
                step.action if type(step.action) is int else None,
                not step.age,
                step.state == step.next_state,
            )
            self._tallies[key] += 1
            if key not in self._examples:
                self._examples[key] = step
            if is_learned and self._gaps:
                for kept in self._gaps.values():
                    kept[:] = [each for each in kept if each[0] is not step]

    def conclude(self) -> None:
        for step in self.experience.recent:
            self.leave(step)
        learned: Counter[str] = Counter()
        missed = self._missed
        for key, times in self._tallies.items():
            (learned if key[0] else missed).update(
                dict.fromkeys(_kinds(self._examples[key]), times)
            )
        if not self.matching.has_steps or not missed:
            return
        is_thorough = learned["others"] >= NEARLY_ALL * (learned["others"] + missed["others"])
        is_windowed = self.learner.windows.longest > 1
        if (
            not learned["terminated"]
            and missed["terminated"] > 1
            and (is_thorough or is_windowed)
            and (self._is_gym() or not self.learner.masked_count)
        ):
            self._accuse(
                windows.UNFLUSHED if is_windowed else endings.LAST_STEP_DROPPED, "terminated"
            )
            return
        if not learned["truncated"] and missed["truncated"] > 1 and is_thorough and self._is_gym():
            self._accuse(
                windows.UNFLUSHED if is_windowed else endings.LAST_STEP_DROPPED, "truncated"
            )
        if missed["others"] and not is_windowed and self._repeats < self.learner.count / 100:
            self._conclude_others(learned, missed)

    def _is_gym(self) -> bool:
        return any(lane.is_gym for lane in self.experience.lanes.values())

    def _conclude_others(self, learned: Counter[str], missed: Counter[str]) -> None:
        named = [
            kind
            for kind, times in missed.items()
            if kind not in ("others", "truncated", "terminated")
            and times >= max(SEVERAL, NEARLY_ALL * missed["others"])
            and not learned[kind]
        ]
        if not self._falls and missed["others"] >= SEVERAL and self.learner.moved is not None:
            gaps = self._gaps.get("others", [])
            named += ["steps that would lower a value"] * (
                bool(gaps) and all(each[2].required() < each[2].before for each in gaps)
            )
        # Steps that an update spans, or that the other player takes, are not skipped.
        is_bypassed = (
            self.matching.is_prompt
            and self.matching.keys_are_observations
            and self.learner.is_stock()
        )
        if self.learner.windows.spans_steps:
            return
        if named and (self._is_gym() or self.matching.is_prompt):
            self._accuse(loops.skipped(named[0]), "others")
        elif is_bypassed and missed["others"] >= SEVERAL:
            self._accuse(loops.skipped("some steps"), "others")

    def _accuse(self, fault: Fault, kind: str) -> None:
        self.suspicions.unwitnessed.add(fault)
        for gap, update, required in self._gaps.get(kind, ()):
            if not gap.updates and self.learner in gap.episode.learners:
                self.suspicions.accuse(fault, update, required)
        if (
            self.learner.moved is not None
            and not self._gaps.get(kind)
            and self._missed[kind] >= SEVERAL
            and self._pays(kind)
        ):
            self.suspicions.accuse_of_value(
                fault,
                self.learner.moved,
                "an update for each step",
                "such steps that have none",
                self._missed[kind],
            )

    def _pays(self, kind: str) -> bool:
        return any(
            step.reward and not key[0] and kind in _kinds(step)
            for key, step in self._examples.items()
        )
