"""What has been found out about one learner, and the verdict that follows from it."""

from dataclasses import dataclass, field
from typing import Any

from qoracle.oracle.claim import Claim
from qoracle.oracle.faults.endings import INVERTED_MASK
from qoracle.oracle.faults.targets import NO_BOOTSTRAP
from qoracle.oracle.report import EXERCISES, Finding, Report, Verdict

FLAGS_MERGED = (
    "No flag tells termination from a time limit. It is right if the last steps that have no "
    "bootstrap really terminated, and those that have one were cut short."
)
_NOTHING_LEARNED = (
    "Too few updates moved a value, or bootstrapped from one other than 0. If rewards were reached "
    "and the table never changed, see that it holds floats, and that the update runs on the last "
    "step of an episode. Otherwise run longer, start the table away from 0, or keep more digits."
)
# A rule on the left is also a right way to write those on the right.
_ALSO_COUNTS_AS = {
    "dqn": ("q-learning",),
    "double-q": ("double-dqn",),
    "sarsa": ("n-step-sarsa",),
    "q-learning": ("n-step-q",),
}


@dataclass
class Notes:
    """Filled in as the evidence is read.

    Attributes:
        doubts: Why the learner cannot be called right, each with what would settle it.
        exercised: Keys of `EXERCISES`.
        remarks: Sentences for the summary.
        judged: How many updates the rule explained.
    """

    claim: Claim
    findings: list[Finding] = field(default_factory=list)
    conditions: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    advice: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    exercised: set[str] = field(default_factory=set)
    rules: list[str] = field(default_factory=list)
    parameters: dict[str, Any] = field(default_factory=dict)
    alpha: float | None = None
    gamma: float | None = None
    schedule: str | None = None
    steps: int = 0
    judged: int = 0

    def accuse(self, finding: Finding | None) -> bool:
        """Keep what the gate has passed, and say whether it did."""
        self.findings += [finding] if finding else []
        return finding is not None

    def report(self) -> Report:
        """The verdict on everything so far."""
        claimed = self.claim.rule
        others = (r for r in self.rules if claimed not in (r, *_ALSO_COUNTS_AS.get(r, ())))
        rule = next(others, claimed)
        # An inverted mask passes for a missing bootstrap until a terminal row is not 0.
        hidden = NO_BOOTSTRAP if any(f.fault is INVERTED_MASK for f in self.findings) else None
        first = {each.id: each for each in reversed(self.findings) if each.fault is not hidden}
        if len(first) > 1:
            # A departure beside a named fault is most often that fault again.
            first.pop("unexplained", None)
        findings = tuple(each for each in self.findings if first.get(each.id) is each)
        doubts = self.doubts[:1] or [_NOTHING_LEARNED] * ("bootstrap" not in self.exercised)
        verdict: Verdict = "right-if" if self.conditions else "right"
        summary = f"{rule} explains all {self.judged:,} updates judged."
        if findings:
            verdict, summary = "wrong", f"{self.steps:,} steps were examined against {rule}."
        elif doubts:
            verdict, rule = "inconclusive", claimed
            summary = f"{self.steps:,} steps were examined, and they cannot decide it."
        elif rule != claimed:
            verdict = "different-rule"
            summary = (
                f"this is {rule}, not {claimed}: it explains all {self.judged:,} updates judged. "
                f"`--rule {rule}` checks it as that."
            )
        unseen = [text for name, text in EXERCISES.items() if name not in self.exercised]
        return Report(
            verdict,
            rule,
            " ".join([summary, *dict.fromkeys(self.remarks)]),
            alpha=self.alpha,
            gamma=self.gamma,
            schedule=self.schedule,
            parameters=dict(self.parameters),
            findings=findings,
            conditions=() if findings else tuple(dict.fromkeys(self.conditions)),
            advice=() if findings else tuple(self.advice),
            not_exercised=() if findings or doubts else tuple(unseen),
            needed=() if findings else tuple(doubts),
        )
