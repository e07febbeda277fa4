"""One value of a planner's answer, beside the backup that the optimal values satisfy."""

from qoracle.oracle.faults import Fault
from qoracle.oracle.faults.behaviour.worked import arithmetic, traced
from qoracle.oracle.judging.verify import verified_value
from qoracle.oracle.planners.backup import Backup, Estimates
from qoracle.oracle.planners.trials import Cell, Trial
from qoracle.oracle.report import Finding, Witness


def backup_text(backup: Backup, trial: Trial, tables: Estimates, cell: Cell) -> str:
    """The arithmetic of one more sweep at a cell, from tables that have settled."""
    shown = Estimates(traced(tables.q), traced(tables.v))
    after = backup.sweep(traced(trial.probe.states), traced(trial.probe.gamma), shown, trial.peak)
    return arithmetic(after.answer(trial)[cell[0]][cell[1]])


def finding(
    fault: Fault, trial: Trial, cell: Cell | None = None, observed_arithmetic: str = ""
) -> Finding | None:
    """The fault as one cell shows it, by default the worst."""
    return verified_value(fault, _witness(trial, cell or trial.worst_cell(), observed_arithmetic))


def _witness(trial: Trial, cell: Cell, observed_arithmetic: str) -> Witness:
    """The inputs are those of the whole call, so that it can be made again."""
    call, first = trial.within or (trial, 0)
    state, column = first + cell[0], cell[1]
    q = trial.probe.optimal_q
    return Witness(
        place=f"Q[{state}][{column}]" if trial.is_q else f"V[{state}]",
        summary=call.probe.text(state),
        inputs={
            **call.probe.to_json(),
            "state": state,
            **({"action": column} if trial.is_q else {}),
        },
        required=trial.required[cell[0]][column],
        observed=call.observed[state][column],
        required_arithmetic=backup_text(Backup(), trial, Estimates(q, [*map(max, q)]), cell),
        observed_arithmetic=observed_arithmetic,
    )
