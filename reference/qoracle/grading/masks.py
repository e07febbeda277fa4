"""Which actions a learner chose among. The cells of the others are no part of its policy."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from qoracle.grading.alignment import Alignment
from qoracle.grading.policy_value import counted_states
from qoracle.model.assemble import assemble
from qoracle.model.environment import EnvironmentMdp
from qoracle.model.labels import plain_label
from qoracle.model.packed import PackedMdp
from qoracle.model.restriction import allowed_outcomes
from qoracle_spec.errors import InputError
from qoracle_spec.mdp import Action, State

Mask = Mapping[State, Iterable[Action]]
"""The actions that may be chosen in each state. A state that is left out keeps all of its own."""


def published_mask(mdp: PackedMdp) -> Mask:
    """The environment's action masks; empty if it has none."""
    return mdp.masks if isinstance(mdp, EnvironmentMdp) else {}


def masked_model(mdp: PackedMdp, mask: Mask) -> PackedMdp:
    """The model in which only the mask's actions are legal."""
    allowed: dict[State, Sequence[Action]] = {state: mdp.actions(state) for state in mdp.states}
    for state, actions in mask.items():
        if state not in allowed and state not in mdp.terminal_states:
            raise InputError(f"the mask names {state!r}, which is not a state of the model")
        # Environments mask every action of a state in which the episode is over.
        if state in allowed and (chosen := list(map(plain_label, actions))):
            if strangers := [action for action in chosen if action not in allowed[state]]:
                raise InputError(f"the mask allows {strangers[0]!r}, which state {state} lacks")
            if len(set(chosen)) < len(chosen):
                raise InputError(f"state {state}: the mask must list actions, not 0s and 1s")
            allowed[state] = chosen
    return replace(assemble(allowed_outcomes(mdp, allowed), mdp.starts), notes=mdp.notes)


def kept_to_mask(fit: Alignment, mdp: PackedMdp, mask: Mask) -> bool:
    """Whether a table was trained, and yet its masked cells are missing or all hold one value."""
    if fit.by_pair is None or not mask:
        return False
    inside: set[str | None] = set()
    outside: set[str | None] = set()
    for state, actions in counted_states(mdp).items():
        row, allowed = fit.by_pair.get(state, {}), list(mask.get(state, ())) or actions
        for action in actions:
            # As text, so that NaN equals NaN.
            cell = str(fit.table.entries[row[action]]) if action in row else None
            (inside if action in allowed else outside).add(cell)
    return bool(outside) and len(outside - {None}) <= 1 and not inside <= outside
