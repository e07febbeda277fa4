"""Faults in when a planner stops."""

from qoracle.oracle.faults import Fault

_LARGEST_CHANGE = (
    "Stop when the largest absolute change over all states is below tolerance × (1 − γ) / γ."
)


def _stopping_fault(message: str, mend: str = _LARGEST_CHANGE) -> Fault:
    return Fault("stopping-rule", message, "bellman.residual-bound", mend)


SIGNED = _stopping_fault("it stops on a signed difference, blind to values that move the other way")
ONE_STATE = _stopping_fault("the stopping test sees the change in one state only")
SPAN = _stopping_fault(
    "it stops when all values change by the same amount",
    f"A span test settles the policy, not the values. {_LARGEST_CHANGE}",
)
CANCELLING = _stopping_fault("rises and falls cancel in the stopping test")
AVERAGED = _stopping_fault("the stopping test averages the change over the states")
CAPPED = _stopping_fault(
    "it stops after a fixed number of sweeps, however far the values still have to go",
    f"Raise an error at an iteration cap, and do not stop on a steady policy. {_LARGEST_CHANGE}",
)
LOOSE = _stopping_fault(
    "the stopping threshold is too loose for the promise",
    f"A last change of θ leaves an error of up to θγ / (1 − γ). {_LARGEST_CHANGE}",
)
EARLY = _stopping_fault(
    "the backup is right, but it stops before the values have settled",
    f"Set no silent cap on sweeps or improvements. {_LARGEST_CHANGE}",
)
