"""Faults in what a target makes of termination and of a time limit."""

from dataclasses import replace

from qoracle.oracle.faults import Fault

PAST_TERMINAL = Fault(
    "bootstraps-past-terminal",
    "the update bootstraps from a terminal state",
    "target.terminal-zero",
    "When `terminated` is true the target is the reward alone: multiply the next state's value "
    "by `1 - terminated`.",
)
INVERTED_MASK = replace(PAST_TERMINAL, message="the terminal mask is inverted")
AS_TERMINAL = Fault(
    "truncation-as-terminal",
    "a time limit is treated as the end of the world",
    "target.truncation-bootstraps",
    "Zero the next state's value on `terminated` only; use `truncated` just to leave the loop.",
)
TRUNCATION_OVERRIDES = Fault(
    "bootstraps-past-terminal",
    "a step that terminates just at the time limit still bootstraps",
    "target.terminal-zero",
    "Both flags can be true at once. Mask with `terminated` alone, whatever `truncated` is.",
)
TERMINAL_ROW = replace(
    PAST_TERMINAL,
    message="a terminal state's own row is updated",
    mend="Stop at `terminated`: take no step from a terminal state, and leave its row alone.",
)
BOOTSTRAP_DROPPED = Fault(
    "bootstrap-dropped",
    "the next state's value is left out on a step that did not end the episode",
    "target.sampled",
    "Leave it out only when `terminated` is true. Look for another condition on this path, such "
    "as `if not next_state`, which holds for state 0.",
)
LAST_STEP_DROPPED = Fault(
    "last-step-dropped",
    "the step that ends an episode is not learned from",
    "loop.every-step",
    "Update first, and leave the loop afterwards.",
)
SPANS_RESET = Fault(
    "episode-leak",
    "an update reaches across a reset into the next episode",
    "loop.within-episode",
    "Finish an episode's updates with the state that `step` returned, and forget its last "
    "state, action, buffer and traces at `reset`.",
)
STALE_FIRST_STATE = replace(
    SPANS_RESET,
    message="an episode's first update is written to the state in which the last one ended",
    mend="Take the state from what `reset` returns.",
)
AUTORESET = replace(
    SPANS_RESET,
    message="the reset is learned from as if it were a step",
    mend="A vector environment resets on the step after an ending. Skip the update for that step.",
)
UPDATED_AGAIN = replace(
    SPANS_RESET, message="an episode's last steps are updated again in the next"
)
TRACES_KEPT = replace(SPANS_RESET, message="eligibility traces are kept into the next episode")
