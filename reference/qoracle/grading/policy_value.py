"""The states that count, and what a table's policy is worth in them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction

from qoracle.grading.submission import Legal, Submission
from qoracle.model.assemble import assemble, columns_of
from qoracle.model.coding import Coded
from qoracle.model.packed import PackedMdp
from qoracle.model.restriction import allowed_outcomes
from qoracle.model.tables import Number
from qoracle.planning.solve import solve
from qoracle.planning.worst_case import worst_values
from qoracle_spec.mdp import Action, Policy, State


def counted_states(mdp: PackedMdp) -> Legal:
    """The states in which a learner can be asked to act, in order, each with its actions."""
    reached = {mdp.state_index[state] for state in mdp.starts or mdp.states}
    first = mdp.first_outcome[mdp.first_pair].tolist()
    waiting = list(reached) if mdp.starts else []
    while waiting:
        state = waiting.pop()
        outcomes = slice(first[state], first[state + 1])
        new = set(mdp.next_state[outcomes][~mdp.terminated[outcomes]].tolist()) - reached
        reached |= new
        waiting += new
    actions = [mdp.action_labels[action] for action in mdp.pair_action.tolist()]
    bounds = mdp.first_pair.tolist()
    return {mdp.states[s]: actions[bounds[s] : bounds[s + 1]] for s in sorted(reached)}


def policy_values(
    mdp: PackedMdp, gamma: Fraction, table: Submission, tolerance: float | None
) -> Mapping[State, Number]:
    """V^π, with ties broken in the worst way: exact, or else within the tolerance."""
    allowed = table.actions
    if table.chances:
        mdp = mixed_model(mdp, table.chances)
        allowed = dict.fromkeys(allowed, mdp.action_labels)
    if tolerance is None:
        return worst_values(mdp, gamma, allowed)
    opposed = solve(_opposed(mdp, allowed), gamma, tolerance=tolerance).v
    return {state: -opposed[state] for state in allowed}


def mixed_model(mdp: PackedMdp, policy: Policy) -> PackedMdp:
    """The model in which each state's only action is to draw one from the policy."""
    rows = [
        (state, "policy", after, chance * probability, reward, ended)
        for state, chances in policy.items()
        for action, chance in chances.items()
        for probability, after, reward, ended in mdp.outcomes(state, action)
    ]
    return assemble(columns_of(rows))


def _opposed(mdp: PackedMdp, allowed: Mapping[State, Sequence[Action]]) -> PackedMdp:
    """The model with only the allowed actions and with negated rewards: its best is their worst."""
    columns = allowed_outcomes(mdp, allowed)
    losses = Coded([-reward for reward in mdp.rewards], columns.reward.codes)
    return assemble(replace(columns, reward=losses))
