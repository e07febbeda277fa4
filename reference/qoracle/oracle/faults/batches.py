"""Faults in a batch of targets."""

from dataclasses import replace

from qoracle.oracle.faults import Fault

_KEEP_AXES = (
    "Give every term the same batch axis, (B,) beside (B,), and reduce over the other axis only: "
    "`axis=1` or `dim=1`."
)
MISSHAPEN = Fault(
    "batch-axis", "the result does not have one entry for each sample", "dqn.target", _KEEP_AXES
)
MIXED_SAMPLES = Fault(
    "batch-axis", "a sample's result depends on the rest of the batch", "dqn.target", _KEEP_AXES
)
WRONG_RESULT = Fault(
    "unexplained",
    "the result is not the required one, and no known fault explains how",
    "dqn.target",
    "Run the function on this input, and compare each step with the required arithmetic.",
)

INTEGER_TARGETS = Fault(
    "storage",
    "the targets are cut to integers",
    "target.sampled",
    "Keep them in an array of floats. `zeros_like` copies the type of the array that it is given.",
)
BITWISE_MASK = Fault(
    "bootstraps-past-terminal",
    "the mask is `~` of integers, which gives -1 and -2",
    "target.terminal-zero",
    "Use `1 - terminated` on numbers, and `~terminated` on booleans only.",
)

WHOLE_BATCH = Fault(
    "batch-axis",
    "the maximum runs over the whole batch",
    "dqn.target",
    "Take each sample's own maximum, over the action axis: `axis=1` or `dim=1`.",
)
BATCH_AXIS = replace(WHOLE_BATCH, message="the maximum runs over the batch, not over the actions")
ONLINE_BOOTSTRAP = Fault(
    "target-network",
    "the next state's value comes from the online network",
    "dqn.target",
    "Read the value from `q_next_target`.",
)
MIXED_NETWORKS = replace(ONLINE_BOOTSTRAP, message="the online network's values enter the target")
_SELECT_THEN_VALUE = "Take the argmax of `q_next_online`, and read that action in `q_next_target`."
TARGET_DOES_BOTH, ONLINE_DOES_BOTH, SWAPPED_NETWORKS, NOT_DOUBLE = (
    Fault("double-not-double", message, "dqn.double", _SELECT_THEN_VALUE)
    for message in (
        "the target network both selects and evaluates",
        "the online network both selects and evaluates",
        "the target network selects and the online network evaluates",
        "the two networks are combined in some other way than Double DQN's",
    )
)
SUMMED_TIES = Fault(
    "wrong-successor-operator",
    "the values of actions that tie are added up",
    "dqn.double",
    "Select one action with `argmax`; a mask of `q == q.max()` can hold several.",
)
