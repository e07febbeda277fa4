"""Faults in the powers of γ in an n-step target."""

from qoracle.oracle.faults import Fault


def misdiscounted(message: str) -> Fault:
    """A window whose terms have the wrong weights."""
    mend = (
        "Weigh the k-th reward of the window by γᵏ, counting from 0, and the bootstrap by γ to "
        "the number of rewards that the window really holds."
    )
    return Fault("n-step-discount", message, "n-step.target", mend)


BOOTSTRAP_ONCE = misdiscounted("the bootstrap is weighed by γ, not γⁿ")
BOOTSTRAP_LOW = misdiscounted("the bootstrap's power of γ is one too low")
BOOTSTRAP_HIGH = misdiscounted("the bootstrap's power of γ is one too high")
BOOTSTRAP_UNDISCOUNTED = misdiscounted("the bootstrap is not discounted")
BOOTSTRAP_FULL = misdiscounted("a window that the episode cuts short still bootstraps with γⁿ")
REWARDS_HIGH = misdiscounted("the rewards' powers of γ are one too high")
REWARDS_LOW = misdiscounted("the rewards' powers of γ are one too low")
REWARDS_UNDISCOUNTED = misdiscounted("the rewards are not discounted")
REWARDS_ONCE = misdiscounted("the later rewards are all weighed by γ")
REWARDS_REVERSED = misdiscounted("the rewards are discounted in reverse")
ALL_HIGH = misdiscounted("every power of γ is one too high")
WEIGHTS_OTHERWISE = misdiscounted("the terms of the return are not weighed by 1, γ, γ², …")
UNFLUSHED = Fault(
    "n-step-discount",
    "the last steps of an episode are never updated",
    "n-step.target",
    "When the episode ends, update each step still in the buffer with the rewards that are left.",
)


def misfaded(message: str) -> Fault:
    """Traces that follow no γλ."""
    mend = (
        "Add 1 to the visited cell's trace, or set it to 1. Move every cell by α × δ × its trace, "
        "and then multiply every trace by γλ, with λ between 0 and 1."
    )
    return Fault("trace-decay", message, "q-lambda.traces", mend)


FADES_TOO_SLOWLY = misfaded("traces fade more slowly than γ, which no λ of at most 1 gives")
FADES_UNEVENLY = misfaded("the traces do not all fade by one factor γλ at each step")
REVISITED_TRACE = misfaded("a revisited cell's trace is neither raised by 1 nor set to 1")
ONLY_CURRENT_CELL = misfaded("only the current cell learns from its trace")


def _leak(end: str) -> Fault:
    mend = "Stop the window at the first step that terminates or is truncated."
    return Fault("episode-leak", f"the window runs on past {end}", "dqn.n-step", mend)


SHORT_SUM = misdiscounted("a reward at the end of the window is left out")
PAST_TRUNCATION, PAST_TERMINATION = _leak("a time limit"), _leak("termination")
PAST_EITHER = _leak("the end of the episode")
LATER_VALUE = Fault(
    "episode-leak",
    "a window that is cut short still bootstraps from its last state",
    "dqn.n-step",
    "Bootstrap from the state that the ending step led to. Later ones belong to the next episode.",
)
EARLY_VALUE = Fault(
    "wrong-state",
    "the window bootstraps from a state before its last",
    "dqn.n-step",
    "Bootstrap from the state that the last step used led to.",
)
