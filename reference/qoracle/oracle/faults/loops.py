"""Faults in the loop around the update: which cell it writes, which steps it skips, how it acts."""

from qoracle.oracle.faults import Fault


def wrong_state(message: str) -> Fault:
    """The update goes to another state's row."""
    mend = (
        "Keep the state from before the step in its own variable, update its row, and only then "
        "advance it."
    )
    return Fault("wrong-state", message, "update.one-cell", mend)


def wrong_action(message: str) -> Fault:
    """The update goes to another action's cell."""
    mend = "Update the cell of the very action that was passed to `step`."
    return Fault("action-timing", message, "update.one-cell", mend)


OTHER_ROW = wrong_state("the update is written to another state's row")
NEXT_ROW = wrong_state("the update is written to the next state's row")
ROW_BEFORE = wrong_state("the update is written to the row of the state before")
NEVER_ADVANCED = wrong_state("the state is never advanced from the episode's first")
RESET_IGNORED = wrong_state("an episode's first update ignores the state that `reset` gave")
OTHER_ACTION = wrong_action("the cell updated is not the action taken")
WHOLE_ROW = wrong_action("the update changes every action of the state")


def skipped(kind: str) -> Fault:
    """One kind of step has no update."""
    mend = "Look for a condition around the update, and let every step pass it."
    return Fault("skipped-update", f"{kind} are not learned from", "loop.every-step", mend)


def never_drawn(action: object) -> Fault:
    """Random exploration leaves an action out."""
    return Fault(
        "exploration",
        f"random exploration never draws action {action}",
        "policy.epsilon-greedy",
        "Draw from all the actions, as `env.action_space.sample()` does. The upper end of "
        "NumPy's `integers` and `randint` is already left out.",
    )


def misselected(message: str) -> Fault:
    """The exploiting action is not a best one."""
    mend = (
        "Exploit with the best action of the current state's row: the largest value where the "
        "target takes a maximum, and the smallest where it takes a minimum."
    )
    return Fault("action-selection", message, "policy.greedy-set", mend)


PICKS_WORST = misselected("the exploiting action is the worst one under the learner's own rule")
PICKS_ELSEWHERE = misselected("the exploiting action is chosen from another state's row")
