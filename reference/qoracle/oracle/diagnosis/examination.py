"""Weighing all the traces of one subject, and giving the verdict."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from qoracle.oracle.claim import Claim
from qoracle.oracle.diagnosis.advice import Coverage, advice
from qoracle.oracle.diagnosis.behaviour import PURELY_GREEDY, Behaviour
from qoracle.oracle.diagnosis.diagnose import diagnose, first_ledger
from qoracle.oracle.diagnosis.explanation import MOST_DEPARTURES
from qoracle.oracle.diagnosis.fitting.fit import Fit
from qoracle.oracle.diagnosis.forms.rewards import IF_MEANT
from qoracle.oracle.diagnosis.notes import EXERCISES, Notes
from qoracle.oracle.diagnosis.replay.final import diagnose_final
from qoracle.oracle.diagnosis.structure.timing import PROMPT
from qoracle.oracle.inference.evidence.trace import Indices, Steps, Trace
from qoracle.oracle.report import Finding, Report, Verdict

_NEEDED_ON_PROBES = {"bootstrap", "termination", "truncation"}
_NOTHING_LEARNED = (
    "Too few updates moved a value, or bootstrapped from one other than 0. If rewards were reached "
    "and the table never changed, see that the update runs on the last step of an episode. "
    "Otherwise run longer, start the table away from 0, or keep more digits of each value."
)


class Examination:
    """Takes traces one at a time, and keeps only what they showed."""

    def __init__(self, claim: Claim) -> None:
        self.claim = claim
        self._notes: list[Notes] = []
        self._behaviour, self._coverage = Behaviour(), Coverage()
        self._first: Fit | None = None
        self._latest: Fit | None = None
        self._designed = False
        self._steps = 0

    def add(self, trace: Trace, run: Sequence[Steps] | None = None) -> None:
        """Examine a trace. Where only its last table is known, `run` may give all its steps."""
        if not len(trace.steps):
            return
        self._designed |= trace.designed
        self._steps += sum(map(len, run or [trace.steps]))
        # Diverged and unknown values are infinities and NaNs, which are left unjudged.
        with np.errstate(all="ignore"):
            if trace.table is None:
                notes = diagnose_final(trace, run or [trace.steps], self.claim)
            else:
                ledger = first_ledger(trace, self._latest.updates.ledger if self._latest else None)
                notes = diagnose(ledger, self.claim, self._latest, self._effort())
            if notes.fit is not None:
                self._behaviour.watch(notes.fit.updates.ledger)
        self._coverage.watch(trace)
        if notes.fit is not None and not notes.idle_copy:
            self._latest = notes.fit
        if self._first is None or (notes.fit and self._first.given["gamma"] == 0):
            self._first = notes.fit
        self._notes.append(replace(notes, fit=None))

    def _effort(self) -> int:
        """A search that has failed, or has found a fault, is not made in full again."""
        is_late = self._latest is not None and self._latest.updates.ledger.layout.timing != PROMPT
        if any(notes.doubts for notes in self._notes) or (self.settled and is_late):
            return 0
        return 1 if self.settled else MOST_DEPARTURES

    def count_visits(self, visits: Indices) -> None:
        """Give the whole run's visits to each pair, where the traces cover only part of it."""
        self._coverage.visits = visits

    @property
    def settled(self) -> bool:
        """Whether a fault has been witnessed."""
        return any(notes.findings and not notes.idle_copy for notes in self._notes)

    @property
    def unexercised(self) -> set[str]:
        """The keys of `EXERCISES` that no trace has shown."""
        return set(EXERCISES).difference(*(notes.exercised for notes in self._notes))

    def report(self) -> Report:
        """The verdict on everything so far."""
        every = self._weighed()
        findings = self._findings(every)
        rules = [notes.rule for notes in every if notes.rule]
        if any(rule.startswith("n-step") for rule in rules):
            # A window longer than a trace's episodes passes there for Monte Carlo.
            rules = [rule for rule in rules if rule != "monte-carlo"]
        rule = next((rule for rule in rules if rule != self.claim.rule), self.claim.rule)
        conditions = [text for notes in every for text in notes.conditions]
        conditions += [PURELY_GREEDY] * self._behaviour.is_purely_greedy
        doubts = [text for notes in every for text in notes.doubts]
        if not any(text.endswith(IF_MEANT) for text in conditions):
            doubts += [text for notes in every for text in notes.reward_doubts]
        del doubts[1:]
        missing = self.unexercised & (_NEEDED_ON_PROBES if self._designed else {"bootstrap"})
        if missing and not doubts:
            doubts = [_NOTHING_LEARNED if "bootstrap" in missing else EXERCISES[min(missing)]]
        verdict: Verdict = "right-if" if conditions else "right"
        if rule != self.claim.rule:
            verdict = "different-rule"
        verdict = "wrong" if findings else "inconclusive" if doubts else verdict
        report = Report(
            verdict,
            rule,
            self._summary(verdict, rule, every),
            findings=findings,
            parameters={k: v for notes in reversed(every) for k, v in notes.parameters.items()},
        )
        if measured := next((notes for notes in every if notes.numbers), None):
            assert measured.numbers is not None
            alpha, gamma = measured.numbers
            report = replace(report, alpha=alpha, gamma=gamma, schedule=measured.schedule)
        if verdict == "wrong":
            return report
        settings = [text for notes in every for text in notes.advice]
        if self._latest is not None and self._first is not None and self._coverage.trace:
            lasting = self._first if self._designed else self._latest
            settings += advice(self._coverage, self._behaviour, lasting)
        return replace(
            report,
            conditions=tuple(dict.fromkeys(conditions)),
            needed=tuple(doubts),
            advice=tuple(dict.fromkeys(settings)),
            not_exercised=tuple(
                text for name, text in EXERCISES.items() if name in self.unexercised and not doubts
            ),
        )

    def _weighed(self) -> list[Notes]:
        """Where another trace explains why nothing was bootstrapped, that reading stands."""
        explained = any(
            notes.masks_inverted or (notes.rule and not notes.idle_copy) for notes in self._notes
        )
        return [n for n in self._notes if n.masks_inverted or not (explained and n.idle_copy)]

    def _findings(self, every: list[Notes]) -> tuple[Finding, ...]:
        """The first of each class. `unexplained` adds nothing beside a fault that has a name."""
        found = [finding for notes in every for finding in notes.findings]
        if exploration := self._behaviour.finding():
            found.append(exploration)
        first = {finding.id: finding for finding in reversed(found)}
        if len(first) > 1:
            first.pop("unexplained", None)
        return tuple(first[id_] for id_ in Counter(f.id for f in found) if id_ in first)

    def _summary(self, verdict: Verdict, rule: str, every: list[Notes]) -> str:
        judged = sum(notes.judged for notes in every)
        style = dict.fromkeys(text for notes in every for text in notes.style)
        opening = {
            "wrong": f"{self._steps:,} steps were examined against {rule}.",
            "inconclusive": f"{self._steps:,} steps were examined, and they cannot decide it.",
            "different-rule": f"this is {rule}, not {self.claim.rule}: it explains all {judged:,} "
            f"updates judged. `--rule {rule}` checks it as that.",
        }.get(verdict, f"{rule} explains all {judged:,} updates judged.")
        return " ".join([opening, *style])
