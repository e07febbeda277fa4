"""How tables refer to one model's states and actions: by label, position, cell or name."""

import re
from collections.abc import Hashable, Mapping, Sequence
from functools import cached_property
from math import prod

from qoracle.grading.matching import AmbiguousError, Labels, Match, one_key_each
from qoracle.model.environment import EnvironmentMdp
from qoracle.model.grid import Grid, find_grid
from qoracle.model.labels import label_number, label_parts, loose_label
from qoracle.model.packed import PackedMdp
from qoracle_spec.errors import InputError
from qoracle_spec.mdp import Action

_SYNONYMS = (
    ("left", "west", "w", "←", "<", "⬅"),
    ("down", "south", "s", "↓", "v", "⬇"),
    ("right", "east", "e", "→", ">", "➡"),
    ("up", "north", "n", "↑", "^", "⬆"),
)
_FILLERS = {"q", "s", "a", "action", "act", "value", "move", "go"}
Axes = Sequence[int | None]


class Vocabulary:
    """`given_names` are the table's names for the model's actions, in the model's order."""

    def __init__(self, mdp: PackedMdp, given_names: Sequence[str] = ()) -> None:
        self.mdp = mdp
        self.states = Labels("states", mdp.states, mdp.terminal_states)
        self.actions = Labels("actions", mdp.action_labels)
        if given_names and not len(given_names) == len(set(given_names)) == len(mdp.action_labels):
            raise InputError(f"--actions needs a different name for each of {self.actions.listed}")
        self._given = dict(zip(map(loose_label, given_names), mdp.action_labels, strict=False))

    @cached_property
    def grid(self) -> Grid | None:
        """The model as a grid world, if it is one."""
        return find_grid(self.mdp)

    @cached_property
    def action_names(self) -> Mapping[Action, str]:
        """What numbered actions are called, where that is known."""
        labels = self.mdp.action_labels
        if isinstance(self.mdp, EnvironmentMdp) and len(self.mdp.action_names) == len(labels):
            return dict(zip(labels, self.mdp.action_names, strict=True))
        if len(labels) != 4 or None in map(label_number, labels) or self.grid is None:
            return {}
        directions = self.grid.directions
        return directions if self.grid.numbered and len(set(directions.values())) == 4 else {}

    def match_states(self, keys: Sequence[Hashable], axes: Axes) -> Match:
        """Match the keys that lead to a table's rows, over one axis or several."""
        if len(axes) == 1 and _are_positions(keys, axes):
            return self.states.by_position(axes[0] or 0)
        if len(label_parts(keys[0])) == 1:
            return self.states.by_keys(keys)
        found = {key: label for key in keys if (label := self.states.find(key)) is not None}
        if not found:
            return self._flattened(keys, axes)
        # An array has cells for walls too.
        return Match(found) if all(axes) else self.states.by_keys(keys)

    def match_actions(self, keys: Sequence[Hashable], length: int | None) -> Match:
        """Match the keys within a row. `length` is how many columns there are, if in order."""
        if _are_positions(keys, [length]):
            return self.actions.by_position(length or 0)
        if length and length < len(self.actions.live):
            raise InputError(f"it has {length} actions, and the model has {len(self.actions.live)}")
        named = {key: action for key in keys if (action := self.find_action(key)) is not None}
        if len(set(named.values())) == len(keys):
            return Match(named)
        if all(_stem(key).isdecimal() for key in keys):
            return self.actions.by_keys(keys)
        numbered = None not in map(label_number, self.actions.live)
        if numbered and not named and length == len(keys) == len(self.actions.live):
            order = self.actions.by_position(len(keys)).labels
            labels = {key: order[place] for place, key in enumerate(keys)}
            meant = ", ".join(f"{key} = {self.action_text(a)}" for key, a in labels.items())
            return Match(labels, f"The columns are taken in the model's order: {meant}.")
        known = one_key_each(named)
        stranger = next(key for key in keys if key not in known)
        raise InputError(
            f"{str(stranger)[:60]!r} is not one of the model's actions: "
            f"{self.actions.listed}; --actions gives the table's names for those"
        )

    def find_action(self, key: object) -> Action | None:
        """The action that a key or a policy's entry names."""
        if self._given and (action := self._given.get(loose_label(key))) is not None:
            return action
        if (action := self.actions.find(key)) is not None:
            return action
        stem = _stem(key)
        if stem.isdecimal() or not stem:
            return None
        names = self.action_names or {action: _stem(action) for action in self.actions.live}
        synonyms = next((words for words in _SYNONYMS if stem in words), ())
        for fits in (stem.__eq__, lambda name: name[:1] == stem, synonyms.__contains__):
            if len(found := [action for action, name in names.items() if fits(name)]) == 1:
                return found[0]
        return None

    def action_text(self, action: Action) -> str:
        """An action's label, with its name if it has one."""
        name = self.action_names.get(action)
        return f"{action} ({name})" if name else str(action)

    def _flattened(self, keys: Sequence[Hashable], axes: Axes) -> Match:
        """Coordinates, for a model that numbers its states."""
        cells = [[label_number(part) for part in label_parts(key)] for key in keys]
        places = [[n for n in cell if n is not None and n >= 0] for cell in cells]
        if any(len(place) != len(cells[0]) for place in places):
            return self.states.by_keys(keys)
        grid = self.grid.shape if self.grid and self.grid.numbered else None
        shape = tuple(max(column) + 1 for column in zip(*places, strict=True))
        if all(axes) and len(axes) == len(shape):
            shape = tuple(length or 0 for length in axes)
        elif grid and len(shape) == 2 and shape[0] <= grid[0] and shape[1] <= grid[1]:
            shape = grid
        order = self.states.by_position(prod(shape))
        note = order.note or "The table's leading axes number the states, the last one fastest."
        if grid and len(shape) == 2 and 1 not in shape:
            if shape not in (grid, grid[::-1]):
                raise AmbiguousError(f"its states have shape {shape}, and the grid has {grid}")
            note = f"The table is indexed by {'row, column' if shape == grid else 'column, row'}."
            places, shape = (places if shape == grid else [p[::-1] for p in places]), grid
        strides = [prod(shape[axis + 1 :]) for axis in range(len(shape))]
        flat = (sum(n * stride for n, stride in zip(p, strides, strict=True)) for p in places)
        return Match({key: order.labels[n] for key, n in zip(keys, flat, strict=True)}, note)


def _are_positions(keys: Sequence[Hashable], axes: Axes) -> bool:
    return all(length and length > 0 for length in axes) and all(type(k) is int for k in keys)


def _stem(key: object) -> str:
    """`left` for `Q(s, Left)` or `0: left`, and `2` for `action_2`."""
    words = re.findall(r"[^\W\d_]+|\d+|[←↓→↑<>^⬅⬇➡⬆]", str(key).casefold())
    kept = [word for word in words if word not in _FILLERS] or words
    return "".join([word for word in kept if not word.isdecimal()] or kept[:1])
