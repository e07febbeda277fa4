"""How far a watched table got from Q*, where the environment publishes its model."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import Any

from qoracle.oracle.inference.tables import NOT_A_TABLE, Row
from qoracle.oracle.report import Report
from qoracle_spec.errors import InputError

# Solving a larger model exactly would take longer than the check.
_MAX_STATES = 5_000


def with_distance(report: Report, env: Any, row: Callable[[Hashable], Row]) -> Report:
    """The report with the value error and the policy loss that `grade` gives."""
    outcomes = getattr(getattr(env, "unwrapped", None), "P", None)
    if report.gamma is None or not isinstance(outcomes, dict) or len(outcomes) > _MAX_STATES:
        return report
    from qoracle.grading.grade import grade

    gamma = f"{report.gamma:.6g}"
    try:
        table = {s: dict.fromkeys(actions, 0.0) | row(s) for s, actions in outcomes.items()}
        result = grade(table, env, gamma, kind="q")
    except (InputError, *NOT_A_TABLE):
        return report
    error, loss = float(result.value_error or 0), float(result.policy_loss)
    policy = "is optimal" if result.policy_optimal else f"loses up to {loss:.3g}"
    note = f"The table ends up to {error:.3g} from Q* at γ = {gamma}; its greedy policy {policy}."
    distance = {"value_error": error, "policy_loss": loss, "policy_optimal": result.policy_optimal}
    parameters = {**report.parameters, "distance": distance}
    return replace(report, parameters=parameters, advice=(note, *report.advice))
