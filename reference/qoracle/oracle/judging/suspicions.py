"""What the checks have to say of one learner. A suspicion becomes a finding only by the gate."""

import math
from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import Any

from qoracle.oracle import records
from qoracle.oracle.evidence import Backup, Transition
from qoracle.oracle.faults import Fault
from qoracle.oracle.faults.tables import INTEGERS
from qoracle.oracle.judging.experience import Step
from qoracle.oracle.judging.updates import Update
from qoracle.oracle.judging.verify import verified, verified_value, witness_of
from qoracle.oracle.report import Finding


class Suspicions:
    """Attributes:
    findings: The first witness of each fault.
    unwitnessed: Faults that the code has, but that have not yet changed a value.
    questions: Classes of fault that other rewards or endings might show.
    doubts: Why it cannot be called right, each with what would decide it.
    exercised: The keys of `EXERCISES` that the run has met.
    """

    def __init__(self, name_of: Callable[[Hashable], str]) -> None:
        self.findings: dict[Fault, Finding] = {}
        self.unwitnessed: set[Fault] = set()
        self.questions: set[str] = set()
        self.conditions: dict[str, None] = {}
        self.doubts: dict[str, None] = {}
        self.exercised: set[str] = set()
        self.style: dict[str, None] = {}
        self.parameters: dict[str, Any] = {}
        self.name_of = name_of

    def accuse(self, fault: Fault, update: Update, required: Backup | None) -> None:
        """Hold a write against the operands that the rule calls for, where those are known."""
        if fault in self.findings:
            return
        if required is None or not required.departs():
            self.unwitnessed.add(fault)
            return
        arithmetic = (
            update.arithmetic() if required.after == update.after and fault is not INTEGERS else ""
        )
        if finding := verified(fault, self._in_words(update, required), arithmetic):
            self.findings[fault] = _with_steering(finding, required.transition or update.last)

    def accuse_of_value(
        self,
        fault: Fault,
        update: Update,
        required: str,
        observed: str,
        value: float,
        **inputs: Any,
    ) -> None:
        """The same, where what is required is no single number."""
        shown = witness_of(self._in_words(update, update.with_operands()))
        witness = replace(
            shown,
            inputs={**shown.inputs, **inputs},
            required=math.nan,
            observed=value,
            required_arithmetic=required,
            observed_arithmetic=observed,
        )
        if fault not in self.findings and (finding := verified_value(fault, witness)):
            self.findings[fault] = _with_steering(finding, update.last)

    def _in_words(self, update: Update, backup: Backup) -> Backup:
        """The backup with its labels as text, and with its place in the run."""
        name, step = self.name_of, backup.transition or update.step
        if step is None:
            after = None if update.next_state is None else name(update.next_state)
            shown = Transition(
                update.count, name(backup.state), name(backup.action), update.reward, after
            )
            shown.unit, shown.terminated = "update", backup.terminated
        else:
            end = step if backup.transition else update.last or step
            state, reached = (
                _observed(step.state, backup.state),
                _observed(end.next_state, update.next_state),
            )
            action = step.action if type(step.action) is int else backup.action
            shown = Transition(
                step.number,
                name(state),
                name(action),
                step.reward,
                None if reached is None else name(reached),
            )
            shown.terminated, shown.truncated, shown.setting = (
                end.terminated,
                end.truncated,
                step.setting,
            )
        return replace(
            backup, state=name(backup.state), action=name(backup.action), transition=shown
        )

    def rename(self, finding: Finding, fault: Fault) -> None:
        """The same witness, under the fault that the whole run shows it to be."""
        if renamed := verified_value(fault, finding.witness):
            self.findings[fault] = renamed

    def has(self, *ids: str) -> bool:
        """Whether a fault of any of these classes has been witnessed."""
        return any(fault.id in ids for fault in self.findings)

    def withdraw(self, *ids: str) -> None:
        """Drop findings that are only the echo of another."""
        self.findings = {
            fault: each for fault, each in self.findings.items() if fault.id not in ids
        }
        self.unwitnessed = {fault for fault in self.unwitnessed if fault.id not in ids}


def _observed(observation: Hashable, key: Hashable) -> Hashable:
    """The observation where it is discrete, and otherwise the learner's own key for it."""
    return observation if type(observation) is int or key is None else key


def _with_steering(finding: Finding, step: Transition | None) -> Finding:
    if not isinstance(step, Step) or not step.remark & records.STEERED_END:
        return finding
    inputs = {
        **finding.witness.inputs,
        "steered_ending": "terminated" if step.terminated else "truncated",
    }
    return replace(finding, witness=replace(finding.witness, inputs=inputs))
