"""A model with only some of its actions."""

from collections.abc import Collection, Mapping

import numpy as np

from qoracle.model.assemble import OutcomeColumns
from qoracle.model.coding import Coded
from qoracle.model.packed import PackedMdp
from qoracle.model.runs import run_numbers
from qoracle_spec.mdp import Action, State


def allowed_outcomes(mdp: PackedMdp, allowed: Mapping[State, Collection[Action]]) -> OutcomeColumns:
    """The outcomes of the allowed actions, ready to assemble. A state not named has none."""
    owner = run_numbers(mdp.first_pair)
    pairs = zip(owner.tolist(), mdp.pair_action.tolist(), strict=True)
    usable = [mdp.action_labels[a] in allowed.get(mdp.states[s], ()) for s, a in pairs]
    pair = run_numbers(mdp.first_outcome)
    kept = np.array(usable)[pair]
    return OutcomeColumns(
        owner[pair[kept]],
        Coded(mdp.action_labels, mdp.pair_action[pair[kept]]),
        Coded(mdp.state_labels, mdp.next_state[kept]),
        Coded(mdp.probabilities, mdp.probability[kept]),
        Coded(mdp.rewards, mdp.reward[kept]),
        mdp.terminated[kept],
    )
