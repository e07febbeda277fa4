"""Faults in how the old value, the target and α are combined."""

from dataclasses import replace

from qoracle.oracle.faults import Fault


def miscombined(message: str) -> Fault:
    """The update is not a step of size α towards the target."""
    mend = "Move the old value part of the way to the target: `q += alpha * (target - q)`."
    return Fault("update-arithmetic", message, "update.blend", mend)


COUNTED_TWICE = miscombined("the old value is counted twice")
NOT_SUBTRACTED = miscombined("the old value is not subtracted from the target")
STEP_REPLACES = miscombined("the step replaces the old value instead of being added to it")
OLD_DROPPED = miscombined("the old value is dropped")
SUBTRACTED_TWICE = miscombined("the old value is subtracted twice")
MOVES_AWAY = miscombined("the value moves away from the target")
OLD_ADDED = miscombined("the old value is added to the target, not subtracted")
TARGET_SUBTRACTED = miscombined("the target is subtracted, not added")
BRACKET_DISCOUNTS_OLD = miscombined("a misplaced bracket discounts the old value too")
BRACKET_ON_REWARD = miscombined("a misplaced bracket applies α to the reward alone")
OUTSIDE_BRACKET = miscombined("part of the target stands outside the bracket that α scales")
WEIGHTS_UNBALANCED = miscombined("the weights of the old value and the target do not sum to 1")
OTHER_VALUE_SUBTRACTED = miscombined("another value is subtracted in place of the old one")
ALPHA_SKIPPED = miscombined("α is skipped on the last step")
ALPHA_MISSING = miscombined("α is missing, so the target replaces the old value")
ALPHA_SWAPPED = miscombined("α weighs the old value and 1 − α the target")
ALPHA_IMPOSSIBLE = miscombined("the step size is not between 0 and 1")
GAMMA_IMPOSSIBLE = miscombined("the discount is not between 0 and 1")
READS_TOO_LATE = Fault(
    "update-arithmetic",
    "the cell is changed before the next row is read, which shows on a self-loop",
    "update.blend",
    "Work out the whole target first, and only then write to the table.",
)
UNEXPLAINED = Fault(
    "unexplained",
    "an update departs from the rule that the others follow",
    "update.blend",
    "Work this step through by hand, and look for a branch, a cast or a clip that only some "
    "steps reach.",
)
NOT_REPRODUCED = replace(
    UNEXPLAINED,
    message="the claimed rule does not make this table from the log",
    mend="Log `q_before` and `q_after`, to see at which step the two part.",
)


def mismatch(name: str, used: float, claimed: float) -> Fault:
    """The rule is right, with another α or γ than the one claimed."""
    return Fault(
        "parameter-mismatch",
        f"the code uses {name} = {used:.6g}, not the claimed {claimed:g}",
        "update.blend" if name == "α" else "target.sampled",
        f"Pass the claimed {name} through to the update; look for a default, a constant or a "
        "swapped argument that takes its place.",
    )
