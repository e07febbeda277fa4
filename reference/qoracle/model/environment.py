"""A model with what an environment says about its actions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from qoracle.model.packed import PackedMdp
from qoracle_spec.mdp import Action, State


@dataclass(frozen=True, eq=False, repr=False)
class EnvironmentMdp(PackedMdp):
    """Gymnasium numbers its actions, people's tables name them, and a mask may rule some out.

    Attributes:
        action_names: The name of each of `action_labels`; empty when they are not known.
        masks: The actions that each state's action mask allows; empty when none is published.
    """

    action_names: Sequence[str]
    masks: Mapping[State, Sequence[Action]]
