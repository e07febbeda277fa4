"""Faults in how a target puts the reward and the next state's value together."""

from dataclasses import replace

from qoracle.oracle.faults import Fault


def misplaced(message: str) -> Fault:
    """A fault in the reward."""
    mend = "Put this step's own reward into the target, once and undiscounted: r + γ max Q(s′, ·)."
    return Fault("reward-misplaced", message, "target.sampled", mend)


def misformed(message: str) -> Fault:
    """A wrong sign or factor."""
    mend = "Add the reward to γ times the next state's value: r + γ max Q(s′, ·)."
    return Fault("update-arithmetic", message, "target.sampled", mend)


NO_REWARD = misplaced("the reward is left out")
REWARD_DROPPED = misplaced("the reward is left out at the end of an episode")
DISCOUNTED_REWARD = misplaced("the reward is discounted along with the next state's value")
NEGATED_REWARD = misformed("the reward is subtracted, not added")
NEGATED_FUTURE = misformed("the next state's value is subtracted, not added")
NO_BOOTSTRAP = misformed("the next state's value is missing from the target")
GAMMA_MISSING = misformed("γ is missing from the target")

CLIPPED_VALUE = Fault(
    "error-clipping",
    "a target or a value is clipped",
    "dqn.huber",
    "Clip only the TD error, as the Huber loss does, or the reward; leave values free.",
)


def clipped_to(what: str, low: float, high: float) -> Fault:
    """The same, where the bounds are known."""
    return replace(CLIPPED_VALUE, message=f"the {what} is clipped to [{low:g}, {high:g}]")


REWARD_BEFORE = misplaced("the reward comes from the step before")
REWARD_AFTER = misplaced("the reward comes from the step after")
REWARD_OF_ANOTHER_STEP = misplaced("the reward comes from another step")
RUNNING_SUM = misplaced("the episode's running sum stands for the reward")
EPISODE_TOTAL = misplaced("the episode's total stands for each step's reward")
LAST_REWARD = misplaced("the episode's last reward stands for each step's reward")
DISCOUNTED_BY_TIME = misplaced("the reward is discounted by its time in the episode")

ONLY_LAST_REWARD = misplaced("only a terminating step's reward is counted")
DISCOUNTED_TWICE = misformed("γ is applied twice")
COMPLEMENT_DISCOUNT = misformed("1 − γ stands where γ should")
FIXED_DISCOUNT = Fault(
    "parameter-mismatch",
    "a discount of its own is used in place of the γ that was passed",
    "target.sampled",
    "Use the `gamma` argument, not a constant or a default.",
)
