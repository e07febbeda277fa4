"""Faults in a planner's backup and in its expectation over outcomes."""

from qoracle.oracle.faults import Fault

TERMINAL_STATES = Fault(
    "bootstraps-past-terminal",
    "termination is taken to belong to the state entered, not to the step",
    "target.terminal-zero",
    "A state can be entered by a terminating step and still have actions worth something. Mask "
    "each outcome by its own `terminated`, and back up every state.",
)
RUNNING_TOTAL = Fault(
    "update-arithmetic",
    "each action's value includes those of the actions before it",
    "bellman.optimality",
    "Reset the running total for each action.",
)
ONE_SWEEP = Fault(
    "stopping-rule",
    "no next value is ever counted, as if it stopped after one sweep",
    "bellman.residual-bound",
    "Compare each sweep with a copy of the values before it, not with an alias, and feed the new "
    "values into the next sweep.",
)
NEVER_IMPROVED = Fault(
    "stopping-rule",
    "the values are those of action 0 everywhere, as if the first policy was never improved",
    "policy.improvement",
    "Go on until no state's action changes. Compare with a copy of the old policy, not an alias.",
)
CLIPPED_REWARD = Fault(
    "reward-misplaced",
    "the rewards are clipped",
    "bellman.optimality",
    "The optimal values are those of the model's own rewards. Use them as they are.",
)

ACCUMULATED = Fault(
    "update-arithmetic",
    "each sweep is added to the old value",
    "bellman.optimality",
    "Replace the old value, or set it to 0 before adding up the outcomes.",
)


def _weights_fault(message: str, mend: str) -> Fault:
    return Fault("expectation-weights", message, "model.expectation", mend)


_WEIGH_ALL = "Add up p·(r + γ·v) over every outcome of the action."
OVERWRITTEN_OUTCOME = _weights_fault(
    "outcomes that share a next state overwrite each other",
    "One next state can be listed twice. Add the probabilities with `+=` or `np.add.at`.",
)
OVERWRITTEN_REWARD = _weights_fault(
    "outcomes that share a next state all get the last one's reward",
    "They can differ in reward and in `terminated`. Accumulate R[s, a] += p·r, and add p to the "
    "transition matrix only where the outcome does not terminate.",
)
UNWEIGHTED_REWARD = _weights_fault("the reward is not weighted by its probability", _WEIGH_ALL)
UNWEIGHTED_FUTURE = _weights_fault("the next value is not weighted by its probability", _WEIGH_ALL)
UNWEIGHTED = _weights_fault("the probabilities are ignored", _WEIGH_ALL)
ONE_OUTCOME = _weights_fault("only one outcome of each action is counted", _WEIGH_ALL)
OTHER_WEIGHTS = _weights_fault(
    "actions with one outcome are valued rightly, but those with several are not", _WEIGH_ALL
)

NOT_OPTIMAL = Fault(
    "unexplained",
    "the values are not the optimal ones, and no known fault explains how",
    "bellman.fixed-point",
    "Run the planner on this model, and compare one backup with the required arithmetic.",
)
