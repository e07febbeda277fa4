"""Watching an environment and the table that is learned from it, in code that runs as it is."""

import operator
from collections.abc import Callable, Hashable, Mapping
from typing import Any

from qoracle.model.labels import plain_label
from qoracle.oracle.claim import Claim
from qoracle.oracle.inference.comparison import Comparison
from qoracle.oracle.inference.distance import with_distance
from qoracle.oracle.inference.following import Follower
from qoracle.oracle.inference.observations import Step
from qoracle.oracle.inference.updates import Source
from qoracle.oracle.report import Report

# Steps are judged and forgotten so many at a time, which keeps memory flat.
_STRETCH = 10_000
_NO_TABLE = (
    "The table must be held in a variable, be keyed by the observation itself and the action, and "
    "be updated before the next step. `qoracle check` on the script's file can judge other forms."
)
_NO_STEPS = "Step the environment that `qoracle.watch` returns, after a `reset`."


class TableWatcher:
    """Stands between a learner and one environment. It never raises, and changes no answer.

    Attributes:
        steps: How many it has seen.
    """

    def __init__(self, claim: Claim, table_name: str | None) -> None:
        self.claim, self._follower = claim, Follower(table_name)
        self._runs = [Comparison(claim)]
        self._env: Any = None
        self._failure: Exception | None = None
        self._state: Hashable = None
        self._first_state: Hashable = None
        self._mask: Any = None
        self._episode = self._length = self._longest = self.steps = 0
        self._plays_legally = True
        self._has_begun = False

    def reset(self, env: Any, call: Callable[[], Any]) -> Any:
        """Make the call of `env.reset`, and return its answer."""
        answer = call()
        self._guarded(self._note_reset, env, answer)
        return answer

    def step(self, env: Any, call: Callable[[], Any], action: Any) -> Any:
        """Make the call of `env.step` with this action, and return its answer."""
        answer = call()
        self._guarded(self._note_step, env, answer, action)
        return answer

    def report(self) -> Report:
        """The verdict on all that has been seen so far. Each fresh table was a run of its own."""
        self._guarded(lambda: self._follower.settle(is_last=True))
        self._guarded(self._judge)
        reports = [(report, run) for run in self._runs if (report := run.report())]
        if self._failure is not None and not any(report.findings for report, _ in reports):
            summary = f"the steps could not be watched: {self._failure!r}."
            return Report("inconclusive", self.claim.rule, summary)
        if not reports:
            summary = f"no table was seen to learn in {self.steps:,} steps."
            needed = _NO_TABLE if self.steps else _NO_STEPS
            return Report("inconclusive", self.claim.rule, summary, needed=(needed,))
        report, run = min(
            reversed(reports),
            key=lambda each: (not each[0].findings, not each[0].passed, each[0].exit_status),
        )
        table = run.tables.get(report.parameters.get("table", ""))
        if table is None or run is not self._runs[-1]:
            return report
        actions = self._follower.actions
        return with_distance(report, self._env, lambda s: table.read(table.held, s, actions))

    def _guarded(self, work: Callable[..., object], *arguments: Any) -> None:
        if self._failure is None:
            try:
                work(*arguments)
            except Exception as error:  # A failure of ours must not end the user's training.
                self._failure = error

    def _note_reset(self, env: Any, answer: Any) -> None:
        has_info = isinstance(answer, tuple) and len(answer) == 2 and isinstance(answer[1], Mapping)
        observation, info = answer if has_info else (answer, None)
        self._env, self._state, self._mask = env, _key(observation), _mask(info)
        self._first_state, self._has_begun = self._state, True
        self._episode, self._length = self._episode + 1, 0
        space: Any = getattr(env, "action_space", None)
        if hasattr(space, "n"):
            first = int(getattr(space, "start", 0))
            self._follower.actions |= dict.fromkeys(range(first, first + operator.index(space.n)))

    def _note_step(self, env: Any, answer: Any, action: Any) -> None:
        if not isinstance(answer, tuple | list) or not 3 <= len(answer) <= 5:
            raise ValueError("`step` must return three, four or five values")
        observation, reward, *flags = answer
        info = flags.pop() if flags[-1] is None or isinstance(flags[-1], Mapping) else None
        next_state, action, mask = _key(observation), _key(action), _mask(info)
        self.steps, self._length = self.steps + 1, self._length + 1
        if self._follower.settle():
            self._judge()
            self._runs.append(Comparison(self.claim))
        elif self.steps % _STRETCH == 0:
            self._judge()
        if self._has_begun:
            self._plays_legally &= self._mask is None or bool(self._mask[action])
            place = self.steps, self._episode, self._first_state
            step = Step(*place, self._state, action, float(reward), next_state)
            step = step._replace(mask=self._mask, next_mask=mask, **self._ending(flags, info or {}))
            self._follower.begin(step)
        self._env, self._state, self._mask, self._has_begun = env, next_state, mask, True

    def _ending(self, flags: list[Any], info: Mapping[str, Any]) -> dict[str, Any]:
        """A bare `done` is termination, unless the longest episodes all end at this length."""
        if len(flags) > 1:
            return {"terminated": bool(flags[0]), "truncated": bool(flags[1])}
        if not flags[0]:
            return {}
        if "TimeLimit.truncated" in info:
            return {"truncated" if info["TimeLimit.truncated"] else "terminated": True}
        may_be_limit = self._length >= self._longest
        self._longest = max(self._longest, self._length)
        return {"unsure" if may_be_limit else "terminated": True}

    def _judge(self) -> None:
        learners = self._follower.learners()
        self._runs[-1].add(learners, Source((), ()), heeds_masks=self._plays_legally)


def _key(label: Any) -> Hashable:
    if isinstance(label, Mapping):
        return tuple(map(_key, label.values()))
    return plain_label(label)


def _mask(info: Any) -> list[int] | None:
    return list(info["action_mask"]) if info and "action_mask" in info else None
