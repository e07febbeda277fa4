"""Naming the fault when updates go to other cells than their step's own."""

from collections.abc import Callable, Sequence

from qoracle.oracle.evidence import ROUNDING, Backup, Transition
from qoracle.oracle.faults import Fault, loops, tables
from qoracle.oracle.inference.observations import Observation, Write
from qoracle.oracle.inference.updates import Source
from qoracle.oracle.judging.verify import verified
from qoracle.oracle.report import Finding

# A late update or a replay now and then lands where a fault would put it, but not this often.
_FEWEST = 8

_PATTERNS: dict[Fault, Callable[[Observation, Write], bool]] = {
    tables.SHARED_ROWS: lambda seen, write: (
        (write.action, write.after) == (seen.step.action, seen.after)
    ),
    loops.WHOLE_ROW: lambda seen, write: seen.moved and write.state == seen.step.state,
    loops.OTHER_ACTION: lambda seen, write: not seen.moved and write.state == seen.step.state,
    loops.NEXT_ROW: lambda seen, write: (
        not seen.moved and write[:2] == (seen.step.next_state, seen.step.action)
    ),
    loops.NEVER_ADVANCED: lambda seen, write: (
        not seen.moved and write[:2] == (seen.step.first_state, seen.step.action)
    ),
}


def misplaced_update(observations: Sequence[Observation], source: Source) -> Finding | None:
    """The fault that explains every write to another cell. One update may make no such write."""
    writes = [(seen, write) for seen in observations for write in seen.elsewhere]
    is_one_update = source.basis == "observed"
    if len(writes) < (1 if is_one_update else _FEWEST):
        return None
    fitting = (fault for fault, fits in _PATTERNS.items() if all(fits(*each) for each in writes))
    fault = next(fitting, loops.OTHER_ROW if is_one_update else None)
    if fault is loops.OTHER_ACTION and not is_one_update and _relabels_actions(observations):
        return None
    findings = (verified(fault, _unchanged(*each, source)) for each in writes if fault)
    return next(filter(None, findings), None)


def _relabels_actions(observations: Sequence[Observation]) -> bool:
    """Whether each action always goes to one column, as when the table has its own labels."""
    pairs = {(seen.step.action, write.action) for seen in observations for write in seen.elsewhere}
    pairs |= {(seen.step.action, seen.step.action) for seen in observations if seen.moved}
    return len(pairs) == len(dict(pairs)) == len({column for _, column in pairs})


def _unchanged(seen: Observation, write: Write, source: Source) -> Backup:
    """For a cell that is not the step's own, the step size is 0."""
    number, _, _, state, action, reward, next_state, terminated, truncated, *_ = seen.step
    step = Transition(
        number,
        state,
        action,
        reward,
        next_state,
        terminated,
        truncated,
        source.unit,
        source.setting,
    )
    return Backup(
        *write, 0.0, 0.0, [0.0], [], transition=step, rounding=ROUNDING, basis=source.basis
    )
