"""How far a script's table got from Q*, where its environment publishes a model."""

import threading
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from importlib import import_module
from typing import Any

from qoracle.oracle.judging.learner import Learner
from qoracle.oracle.judging.verdict import rule_of
from qoracle.oracle.report import Report
from qoracle_spec.errors import InputError

_GRADING = ("qoracle.grading.grade", "qoracle.planning.floating.guess")


@cache
def prepare_grading() -> threading.Thread:
    """Import what grading needs while the script runs. That takes longer than grading does."""
    thread = threading.Thread(target=lambda: list(map(import_module, _GRADING)), daemon=True)
    thread.start()
    return thread


def with_distance(report: Report, learners: Sequence[Learner], was_stopped: bool) -> Report:
    """The report with the value error and the policy loss of the table as it was last seen."""
    learner = [each for each in learners if rule_of(each) == report.rule][-1]
    model = _model(learner)
    if (
        model is None
        or not report.gamma
        or learner.rewards.are_changed
        or learner.operators.minimum
    ):
        return report
    memory, table = learner.memory, {}
    for state, actions in model.items():
        row = memory.row(0, state) or {
            action: c.value for action, c in memory.cells(0, state).items()
        }
        table[state] = {action: row.get(action, memory.first_value or 0.0) for action in actions}
    prepare_grading().join()
    from qoracle.grading.grade import grade

    gamma = f"{report.gamma:.6g}"
    try:
        result = grade(table, model, gamma, kind="q", mask=_legal(learner, model))
    except InputError:
        return report
    error, loss = float(result.value_error or 0), float(result.policy_loss)
    policy = "is optimal"
    if not result.policy_optimal:
        wrong, asked = len(result.mistakes), len(result.actions)
        policy = f"loses up to {loss:.3g}, and is not optimal in {wrong:,} of {asked:,} states"
    when = "When the run was stopped the table was" if was_stopped else "The table ends"
    note = f"{when} up to {error:.3g} from Q* at γ = {gamma}; its greedy policy {policy}."
    distance = {"value_error": error, "policy_loss": loss, "policy_optimal": result.policy_optimal}
    parameters = {**report.parameters, "distance": distance}
    return replace(report, parameters=parameters, advice=(note, *report.advice))


def _model(learner: Learner) -> Any:
    """The environment's `P` for the states that can be reached, if every step seen is in it."""
    experience, matching = learner.experience, learner.matching
    lanes = [lane for lane in experience.lanes.values() if lane.model]
    if not lanes or not matching.keys_are_observations or matching.action_keys != {}:
        return None
    if any(lane.model != lanes[0].model for lane in lanes) or any(learner.memory.rows[1:]):
        return None
    model = lanes[0].model
    for (state, action), steps in experience.by_content.items():
        outcomes = {each[1:] for each in model.get(state, {}).get(action, ()) if each[0]}
        if any((s.next_state, s.reward, s.terminated) not in outcomes for s in steps.values()):
            return None
    reached: list[Any] = list({state for state, _ in experience.by_content})
    known = set(reached)
    for state in reached:
        ahead = {to for each in model[state].values() for p, to, _, ends in each if p and not ends}
        reached += ahead - known
        known |= ahead
    return {state: model[state] for state in sorted(known)}


def _legal(learner: Learner, model: Any) -> Any:
    """The actions that it chooses among, where that is not all of them."""
    if learner.maxima.is_masked:
        steps = (step for each in learner.experience.by_content.values() for step in each.values())
        return {s.state: [a for a, ok in enumerate(s.legal) if ok] for s in steps if s.legal}
    if learner.memory.has_own_moves:
        reads = learner.memory.reads.values()
        return {read.state: list(read.row()) for read in reads if read.state in model}
    return False
