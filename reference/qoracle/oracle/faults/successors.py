"""Faults in the value that is taken for the next state."""

from qoracle.oracle.faults import Fault


def not_the_maximum(message: str) -> Fault:
    """Something else sums up the next row."""
    mend = "Bootstrap from the largest value in the next state's row: `max(q[next_state])`."
    return Fault("wrong-successor-operator", message, "target.maximum", mend)


def incomplete_maximum(message: str) -> Fault:
    """The maximum ranges over more or less than the next row."""
    mend = (
        "Take the maximum over every action of the next state and nothing else; start a running "
        "maximum at minus infinity, and count an untried action at its initial value."
    )
    return Fault("incomplete-max", message, "target.maximum", mend)


def wrong_row(message: str) -> Fault:
    """The value is read in another state."""
    mend = "Bootstrap from the row of the state that the step leads to."
    return Fault("wrong-state", message, "target.sampled", mend)


INDEX_FOR_MAX = not_the_maximum("the best action's index stands for its value")
MIN_FOR_MAX = not_the_maximum("the next row's minimum stands for its maximum")
MEAN_FOR_MAX = not_the_maximum("the next row is averaged, not maximised")
SUM_FOR_MAX = not_the_maximum("the next row is summed, not maximised")
SAME_ACTION = not_the_maximum("the bootstrap takes the same action again")
FIRST_ACTION = not_the_maximum("the bootstrap always takes the first action")
LAST_ACTION = not_the_maximum("the bootstrap always takes the last action")
MAGNITUDE = not_the_maximum("the maximum is of absolute values")
WHOLE_TABLE = not_the_maximum("the maximum runs over the whole table")
OTHER_OPERATOR = not_the_maximum("some other summary of the next row stands for its maximum")

FLOORED_MAX = incomplete_maximum("the maximum starts at 0 or another floor, and is never below it")
SKIPS_FIRST = incomplete_maximum("the maximum skips the first action")
SKIPS_LAST = incomplete_maximum("the maximum skips the last action")

STATE_JUST_LEFT = wrong_row("the bootstrap comes from the state just left")
FIRST_STATE = wrong_row("the bootstrap comes from the episode's first state")
ANOTHER_ROW = wrong_row("the bootstrap comes from a state that the step did not lead to")
SELECTED_JUST_LEFT = wrong_row("the next action is selected in the state just left")

OVER_STATES = not_the_maximum("the maximum runs over states, not actions")
OPPONENTS_MAXIMUM = Fault(
    "wrong-successor-operator",
    "the maximum is taken on the opponent's turn, as if the opponent helped",
    "target.maximum",
    "Bootstrap from this player's own next turn, or negate the opponent's best value.",
)
TRIED_ONLY = incomplete_maximum("the maximum runs only over cells that the table holds")
SKIPS_SOME = incomplete_maximum("the maximum leaves out an action of the next state")
FROM_OLD_VALUE = incomplete_maximum("the maximum starts from the old value")


def illegal(message: str) -> Fault:
    """The maximum ranges over the wrong set of actions."""
    mend = "Take the maximum over the actions that are legal in the next state, and no others."
    return Fault("illegal-action", message, "target.legal-actions", mend)


MASK_IGNORED = illegal("the maximum includes actions that are masked")
STALE_MASK = illegal("the maximum uses the mask of the state just left")
MASKED_AS_ZERO = illegal("masked actions count as 0 in the maximum")
NEVER_PLAYABLE = illegal("the maximum includes an action that is never played in that state")


def misweighted(message: str) -> Fault:
    """The probabilities of an expectation over actions are wrong."""
    mend = "Give each of the n actions ε/n, and share 1 − ε among those that tie for the best."
    return Fault("expectation-weights", message, "policy.epsilon-greedy", mend)


WEIGHTS_SUM = misweighted("the weights of the expectation do not sum to 1")
DRAWN_AGAIN = Fault(
    "action-timing",
    "the bootstrap's action is not the one that is played next",
    "sarsa.target",
    "Draw the next action once, bootstrap from it, and play that same action.",
)


def not_double(message: str) -> Fault:
    """Selecting and evaluating are not kept apart."""
    mend = (
        "Pick a table by a fair coin. Let it select the next action, let the other table value "
        "that action, and update the one that selected."
    )
    return Fault("double-not-double", message, "double.target", mend)


EVALUATES_ITSELF = not_double("one table both selects and evaluates the next action")
OTHER_DOES_BOTH = not_double("the other table both selects and evaluates")
EVALUATOR_UPDATED = not_double("the table that evaluates is the one updated")
ONLY_ONE_UPDATED = not_double("only one of the two tables is ever updated")
SELECTED_OTHERWISE = not_double("the next action is not the best one in the table that is updated")
OLD_FROM_OTHER = not_double("the old value is read from the table that is not updated")

NEVER_REFRESHED = Fault(
    "target-network",
    "the target table is never refreshed",
    "dqn.hard-update",
    "Copy the learned table into the target table every so many steps.",
)
NO_TARGET_TABLE = Fault(
    "target-network",
    "the bootstrap comes from the online table, or from an alias of it",
    "dqn.target",
    "Bootstrap from a separate copy (`.copy()`, not `=`), refreshed every so many steps.",
)
