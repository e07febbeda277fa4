"""Faults in the other parts of a DQN: its loss, dueling head, priorities and projection."""

from qoracle.oracle.faults import Fault

_HUBER = "Use ½δ² where |δ| ≤ κ, and κ(|δ| − ½κ) beyond, with δ = target − prediction."
FLAT_LOSS = Fault(
    "error-clipping",
    "the error or the loss is clipped, so a large error has no gradient",
    "dqn.huber",
    f"Only the slope is held to κ. {_HUBER}",
)
UNCLIPPED, SIGNED_ERROR, WRONG_LINE, WRONG_PARABOLA, WRONG_BRANCH = (
    Fault("update-arithmetic", message, "dqn.huber", _HUBER)
    for message in (
        "the loss stays quadratic beyond the threshold",
        "the error's sign is kept where its size is meant",
        "the line beyond the threshold has the wrong slope or offset",
        "the loss within the threshold is not half the squared error",
        "the two pieces do not change over at the threshold",
    )
)
FIXED_THRESHOLD = Fault(
    "parameter-mismatch",
    "a threshold of 1 is used in place of the one that was passed",
    "dqn.huber",
    "Use the `threshold` argument.",
)

_DUELING = "Use value + advantages - advantages.mean(axis=1, keepdims=True)."
BATCH_MEAN, COLUMN_MEAN, OTHER_SAMPLES_MEAN = (
    Fault("batch-axis", message, "dqn.dueling", _DUELING)
    for message in (
        "the advantages are averaged over the whole batch",
        "the advantages are averaged over the batch, not over the actions",
        "the means are broadcast across the actions, not across the batch",
    )
)
NO_BASELINE, WRONG_BASELINE, NO_STATE_VALUE = (
    Fault("update-arithmetic", message, "dqn.dueling", _DUELING)
    for message in (
        "the mean advantage is not subtracted",
        "something other than the mean advantage is subtracted",
        "the state's value is left out",
    )
)

_PRIORITY = "Draw in proportion to (|δ| + ε)^ω, divided by its sum over the buffer."
SIGNED_PRIORITY, SQUARED_PRIORITY, NO_FLOOR, WRONG_EXPONENT = (
    Fault("update-arithmetic", message, "replay.priority", _PRIORITY)
    for message in (
        "the error's sign is kept",
        "the error is squared",
        "the floor ε is left out, so a transition with no error is never drawn",
        "the exponent ω is not applied exactly once",
    )
)
CLIPPED_PRIORITY = Fault("error-clipping", "the error is clipped", "replay.priority", _PRIORITY)
NOT_NORMALISED = Fault(
    "expectation-weights", "the probabilities do not sum to 1", "replay.priority", _PRIORITY
)

_WEIGHT = "Use (N·P)^−β, divided by the largest of those weights."
REVERSED_WEIGHTS, FIXED_BETA = (
    Fault("update-arithmetic", message, "replay.importance-weight", _WEIGHT)
    for message in ("the exponent's sign is lost, which doubles the bias", "β is not applied")
)
UNSCALED_WEIGHTS = Fault(
    "expectation-weights", "the weights do not peak at 1", "replay.importance-weight", _WEIGHT
)


def _mass_fault(message: str, mend: str) -> Fault:
    return Fault("expectation-weights", message, "categorical.projection", mend)


_ON_ATOM = "When ⌊b⌋ = ⌈b⌉, give that atom the point's whole mass, once."
_SPLIT = "Give the lower atom the share ⌈b⌉ − b, and the upper one b − ⌊b⌋."
LOST_ON_ATOM = _mass_fault("a point that falls exactly on an atom loses its mass", _ON_ATOM)
DOUBLED_ON_ATOM = _mass_fault("a point that falls exactly on an atom is counted twice", _ON_ATOM)
SWAPPED_SHARES = _mass_fault("the further atom gets the larger share", _SPLIT)
UNSPLIT = _mass_fault("a point's mass is not split by its distance from each atom", _SPLIT)
LOST_OUTSIDE = _mass_fault(
    "a point outside the atoms loses its mass", "Clip each point to the first and the last atom."
)
OVERWRITTEN_MASS = _mass_fault(
    "points that reach the same atom overwrite each other",
    "`m[index] += x` keeps one term for each index. Use `np.add.at` or `index_add_`.",
)
