"""One verdict on a run in which several tables may have changed."""

from collections.abc import Sequence
from dataclasses import replace

from qoracle.oracle.claim import Claim
from qoracle.oracle.inference.examination import Examination
from qoracle.oracle.inference.following import Learner, Table
from qoracle.oracle.inference.observations import Numbering, Observation
from qoracle.oracle.inference.placement import misplaced_update
from qoracle.oracle.inference.updates import Source
from qoracle.oracle.report import Report


class Comparison:
    """Examines each table on its own. A table that no rule explains yields to one that is."""

    def __init__(self, claim: Claim) -> None:
        self.claim = claim
        self.tables: dict[str, Table] = {}
        self._examinations: dict[str, Examination] = {}
        self._numberings: dict[str, Numbering] = {}

    def add(self, learners: Sequence[Learner], source: Source, *, heeds_masks: bool) -> None:
        """Examine the next stretch of steps."""
        names = [learner.table.route.name for learner in learners]
        for name, learner in zip(names, learners, strict=True):
            # A square table reads in two layouts, and the one that moved most comes first.
            if learners[names.index(name)] is not learner:
                continue
            examination = self._examinations.setdefault(name, Examination(self.claim))
            self.tables[name] = learner.table
            # Beside another table, this may be a policy or a model, which is written otherwise.
            if len(set(names)) == 1 and examination.notes.accuse(
                misplaced_update(learner.seen, source)
            ):
                examination.notes.steps += len(learner.seen)
                continue
            if source.designed or name not in self._numberings:
                self._numberings[name] = Numbering(source)
            masks = heeds_masks and _has_masks(learner.seen)
            updates = self._numberings[name].updates(learner.seen, heeds_masks=masks)
            hidden = sum(len(seen.elsewhere) for seen in learner.seen)
            examination.add(updates, hidden, both_learn=learner.both_learn)

    def report(self) -> Report | None:
        """None if no table changed."""
        reports = {name: each.report() for name, each in self._examinations.items()}
        decided = {name: r for name, r in reports.items() if r.verdict != "inconclusive"}
        # A model of the rewards is learned just as a table with γ = 0 is.
        decided = {name: r for name, r in decided.items() if r.gamma != 0} or decided
        if len({report.verdict == "wrong" for report in decided.values()}) > 1:
            verdicts = ", ".join(f"`{name}` is {r.verdict}" for name, r in decided.items())
            needed = "Name the one to judge, with `table=` in `qoracle.watch` or with `--watch`."
            summary = f"several tables learn from the same steps: {verdicts}."
            return Report("inconclusive", self.claim.rule, summary, needed=(needed,))
        if not reports:
            return None
        name, report = min((decided or reports).items(), key=lambda item: not item[1].passed)
        return replace(report, parameters={**report.parameters, "table": name})


def _has_masks(seen: Sequence[Observation]) -> bool:
    return all(each.step.mask is not None and each.step.next_mask is not None for each in seen)
