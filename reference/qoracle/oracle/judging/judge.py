"""Reading one run's records, and handing each table's writes to its own checks."""

import itertools
from collections.abc import Hashable, Iterable, Sequence
from functools import partial
from typing import Any

from qoracle.oracle import records
from qoracle.oracle.claim import Claim, read_claim
from qoracle.oracle.faults import tables
from qoracle.oracle.judging.check import SEVERAL
from qoracle.oracle.judging.experience import Experience, Lane, Step
from qoracle.oracle.judging.forms import Form
from qoracle.oracle.judging.intake import Intake
from qoracle.oracle.judging.learner import Learner
from qoracle.oracle.judging.shapes import Node, Site, parse_shape
from qoracle.oracle.judging.updates import Update

# A sweep makes a table for each run. More than this at once are concluded early, to bound memory.
_MOST_OPEN = 64
_MOST_CONCLUDED = 64
_UNPAID = None, None


class Judge:
    """Attributes:
    untaken: The file and line of each branch that feeds an update and has not run.
    failure: The traceback of an error in the recorder itself.
    has_trained: The subject failed only after its training, or for want of a screen.
    was_cut: A probe had its steps before the learner was done.
    wanted: The table that the user asked for by name.
    """

    def __init__(self, claim: Claim, wanted: str | None = None) -> None:
        self.claim, self.wanted = claim, wanted
        self.experience = Experience()
        self.experience.on_leaving = self._leave
        self.labels: dict[int, Any] = {}
        self.untaken: list[tuple[str, int]] = []
        self.failure: str | None = None
        self.probe: tuple[str, bool] | None = None
        self.has_trained = self.was_cut = False
        self.writes = 0
        self._sites: dict[int, Site] = {}
        self._shapes: dict[int, tuple[Node, Site]] = {}
        self._forms: dict[int, Form] = {}
        self._moving: set[tuple[int, int] | None] = set()
        self._intakes: dict[int, Intake] = {}
        self._tables: dict[int, Any] = {}
        self._concluded: list[Learner] = []
        self._spread: Any = None

    def take(self, batch: Iterable[Any]) -> None:
        """Take some records."""
        experience = self.experience
        for record in batch:
            kind = record[0]
            if kind == records.WRITE:
                self.writes += 1
                steps = experience.steps
                paid = (
                    (steps.get(abs(record[10])), steps.get(abs(record[11])))
                    if record[11]
                    else _UNPAID
                )
                spread, self._spread = self._spread, None
                intake = self._intakes.get(record[1]) or self._intake(record[1])
                intake.take((record, experience.latest, paid, spread, self.writes))
                intake.last_write = self.writes
            elif kind == records.STEP:
                experience.add_step(record)
            elif kind == records.RESET:
                experience.add_reset(record, self.writes)
            else:
                self._take_other(record)

    def _take_other(self, record: Any) -> None:
        kind = record[0]
        if kind == records.CHOICE:
            self._intake(record[2]).take((record, None, _UNPAID, None, 0))
        elif kind == records.DRAW:
            for intake in list(self._intakes.values())[-2:]:
                intake.take((record, None, _UNPAID, None, 0))
        elif kind == records.LABEL:
            self.labels[record[1]] = record[2]
        elif kind == records.SPREAD:
            self._spread = record
        elif kind == records.SITE:
            self._sites[record[1]] = Site(*record[2:])
        elif kind == records.SHAPE:
            self._add_shape(*record[1:])
        elif kind == records.TABLE:
            self._tables[record[1]] = record
        elif kind == records.LANE:
            self.experience.lanes[record[1]] = Lane(**record[2])
        else:
            self._take_remark(record)

    def _take_remark(self, record: Any) -> None:
        _, what, details = record
        if what == "untaken":
            self.untaken = details
        elif what == "has trained":
            self.has_trained = details
        elif what == "moved nothing" and self.experience.latest is not None:
            self.experience.latest.updates.setdefault(None, None)
        elif what == "cut":
            self.was_cut = True
        elif what == "failed":
            self.failure = details
        elif what == "probe":
            self.probe, self.experience.setting = details, details[0]
        elif what in ("forget", "relabelled"):
            self._intakes.pop(details, None)
        elif what == "shared":
            self._intake(details[0]).take((record, None, _UNPAID, None, 0))
        elif what == "watch":
            # The command line has the last word.
            self.wanted = self.wanted or details[0]
            if self.claim == Claim():
                _, rule, alpha, gamma = details
                self.claim = read_claim(rule, alpha, gamma, None)

    def _add_shape(self, number: int, tokens: Sequence[int], site: int) -> None:
        tree = parse_shape(tokens, site, self._sites)
        self._shapes[number] = tree, self._sites[site]
        reading = {leaf.position for leaf in tree.leaves() if leaf.kind == "read"} - {None}
        if not reading <= self._moving:
            self._moving |= reading
            self._forms.clear()

    def _form(self, shape: int) -> Form:
        if shape not in self._forms:
            self._forms[shape] = Form(*self._shapes[shape], self._moving)
        return self._forms[shape]

    def _intake(self, table: int) -> Intake:
        if table not in self._intakes:
            if len(self._intakes) >= _MOST_OPEN:
                self._conclude(self._intakes.pop(next(iter(self._intakes))), ran_to_the_end=True)
            self._intakes[table] = Intake(self._form, partial(self._learner, table), self.labels)
            self._intakes[table].first_write = self.writes
        return self._intakes[table]

    def _learner(self, table: int, first: Sequence[Update]) -> Learner:
        return Learner(
            self._tables[table], first, self.experience, self.claim, self.name_of, self.probe
        )

    def _leave(self, step: Step) -> None:
        for learner in step.episode.learners:
            assert isinstance(learner, Learner)
            learner.coverage.leave(step)

    def name_of(self, label: Hashable) -> str:
        """A state, an action or an observation, as the user would write it."""
        value = self.labels.get(label, label) if isinstance(label, int) else label
        if isinstance(value, tuple) and any(isinstance(part, float) for part in value):
            parts = (f"{part:.3g}" if isinstance(part, float) else str(part) for part in value)
            return f"({', '.join(parts)})"
        return str(value)

    def open_learners(self, fewest: int) -> list[Learner]:
        """Those that are not yet concluded. A slow one is begun on so few writes."""
        for intake in self._intakes.values():
            intake.begin_on(fewest)
        return [each.learner for each in self._intakes.values() if each.learner is not None]

    def conclude(self, ran_to_the_end: bool) -> list[Learner]:
        """Every learner, with its checks concluded."""
        intakes, self._intakes = self._intakes, {}
        for intake in intakes.values():
            intake.finish()
        for intake in intakes.values():
            self._conclude(intake, ran_to_the_end)
        self._conclude_lifetimes()
        return self._concluded

    def _conclude(self, intake: Intake, ran_to_the_end: bool) -> None:
        if (learner := intake.finish()) is not None:
            learner.ran_to_the_end = ran_to_the_end
            learner.lifetime = intake.first_write, intake.last_write
            learner.conclude()
            is_news = bool(learner.suspicions.findings) and not any(
                each.suspicions.findings for each in self._concluded
            )
            if len(self._concluded) < _MOST_CONCLUDED or is_news:
                self._concluded.append(learner)

    def _conclude_lifetimes(self) -> None:
        """A table for each run is a sweep. A table for each episode forgets what it learns."""
        learners = [each for each in self._concluded if each.reads_ahead and each.moved]
        if (
            len(learners) < 2 * SEVERAL
            or len({each.moved.source for each in learners if each.moved}) > 2
        ):
            return
        lives = [each.episodes() for each in learners]
        in_turn = all(a.lifetime[1] <= b.lifetime[0] for a, b in itertools.pairwise(learners))
        if in_turn and (self.probe is not None or sorted(lives)[len(lives) // 2] <= 2):
            first = learners[0]
            assert first.moved is not None
            first.suspicions.accuse_of_value(
                tables.TABLE_RESET,
                first.moved,
                "one table for the whole run",
                "episodes after which it is replaced",
                lives[0],
            )
