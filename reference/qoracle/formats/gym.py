"""Models from Gymnasium environments that publish their transitions as `P`."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import gymnasium
import numpy as np
from gymnasium.envs.registration import find_highest_version, get_env_id, parse_env_id

from qoracle.formats.gym_rehearsal import rehearsing
from qoracle.formats.gym_steps import Stepped, stepped_model
from qoracle.formats.nested import nested_rows
from qoracle.model.assemble import Row, assemble, columns_of
from qoracle.model.environment import EnvironmentMdp
from qoracle.model.packed import PackedMdp
from qoracle_spec.errors import InputError
from qoracle_spec.mdp import State

_LIBRARIES = ("gymnasium", "gym")
# These only watch an environment. They are passed by in trial steps, which must not make videos.
_WATCHING_WRAPPERS = {
    "HumanRendering",
    "OrderEnforcing",
    "PassiveEnvChecker",
    "RecordVideo",
    "RenderCollection",
}
# These leave the transitions alone too, but a wrapper around them may act on what they report.
_REPORTING_WRAPPERS = {"RecordEpisodeStatistics", "TimeLimit"}

# What each action's number stands for, from the environments' own documentation.
_ACTION_NAMES = {
    "FrozenLakeEnv": ("left", "down", "right", "up"),
    "CliffWalkingEnv": ("up", "right", "down", "left"),
    "TaxiEnv": ("south", "north", "east", "west", "pickup", "dropoff"),
}


def replacement_id(env_id: str) -> str | None:
    """The id that replaces a retired one, such as `Taxi-v4` for `Taxi-v3`; otherwise None."""
    if env_id in gymnasium.registry:
        return None
    try:
        namespace, name, version = parse_env_id(env_id)
    except gymnasium.error.Error:
        return None
    latest = find_highest_version(namespace, name)
    if version is None or latest is None or latest <= version:
        return None
    return get_env_id(namespace, name, latest)


def make_environment(env_id: str, env_args: Mapping[str, Any] | None = None) -> Any:
    """`gymnasium.make`, with its failures as bad input."""
    if current := replacement_id(env_id):
        raise InputError(f"Gymnasium has retired {env_id}; use gym:{current}")
    try:
        with warnings.catch_warnings(action="ignore"):
            return gymnasium.make(env_id, **(env_args or {}))
    except gymnasium.error.Error as error:
        raise InputError(str(error)) from None
    except Exception as error:  # An environment's constructor may raise anything at bad arguments.
        cause = f"{type(error).__name__}: {str(error).partition(' was raised from')[0]}"
        given = f" with {dict(env_args)}" if env_args else ""
        raise InputError(f"the environment cannot be made{given}: {cause}") from None


def environment_model(env: Any) -> PackedMdp:
    """The environment's `P` held against its `step`, and its starts and masks where it has them."""
    inner = env.unwrapped
    if not hasattr(inner, "P"):
        raise InputError(
            "the environment has no table of transitions (env.unwrapped.P), so its model is "
            "unknown; FrozenLake, CliffWalking and Taxi have one"
        )
    if getattr(inner, "fickle_passenger", False) and getattr(inner, "fickle_probability", 1):
        raise InputError(
            "with fickle_passenger, step() changes the destination in a way that P leaves out, "
            "so P is not the real model"
        )
    rows, starts, layers = nested_rows(inner.P), _starts(inner), _layers(env)
    # A table that is no model is refused for what it is, before any step is taken.
    mdp = assemble(columns_of(rows), starts)
    if _follows_its_table(layers):
        masks, notes = _library_masks(inner, mdp.states), mdp.notes
    else:
        stepped = _stepped(layers, rows, starts)
        mdp = assemble(columns_of(stepped.rows), stepped.starts)
        masks, notes = stepped.masks, (*mdp.notes, *stepped.notes)
    names = _ACTION_NAMES.get(type(inner).__name__, ())
    return EnvironmentMdp(**vars(replace(mdp, notes=notes)), action_names=names, masks=masks)


def _layers(env: Any) -> list[Any]:
    """The wrappers that can matter, outermost first, and then the environment."""
    layers = []
    while env is not env.unwrapped and hasattr(env, "env"):
        if not _is_library_wrapper(env, _WATCHING_WRAPPERS):
            layers.append(env)
        env = env.env
    return [*layers, env.unwrapped]


def _is_library_wrapper(layer: Any, names: set[str]) -> bool:
    kind = type(layer)
    is_listed = kind.__name__ in names and kind.__module__.partition(".")[0] in _LIBRARIES
    return is_listed and not vars(layer).keys() & {"step", "reset"}


def _follows_its_table(layers: Sequence[Any]) -> bool:
    """Whether all the code is the library's own, which draws from P, or there is no `step`."""
    *wrappers, inner = layers
    if getattr(type(inner), "step", gymnasium.Env.step) is gymnasium.Env.step:
        return not wrappers
    toy_text = tuple(f"{library}.envs.toy_text." for library in _LIBRARIES)
    methods = [getattr(inner, name, None) for name in ("step", "reset")]
    # A patch made with `functools.wraps` claims the module of what it wraps, but not its globals.
    homes = [getattr(method, "__globals__", {}).get("__name__", "") for method in methods]
    return all(home.startswith(toy_text) for home in homes) and all(
        _is_library_wrapper(wrapper, _REPORTING_WRAPPERS) for wrapper in wrappers
    )


def _stepped(layers: Sequence[Any], rows: Sequence[Row], starts: Mapping[State, Any]) -> Stepped:
    names = " around ".join(
        type(layer).__name__
        for layer in layers
        if not _is_library_wrapper(layer, _REPORTING_WRAPPERS)
    )
    advice = "To solve the table as it stands, pass env.unwrapped.P"
    try:
        if getattr(layers[0], "action_space", None) != getattr(layers[-1], "action_space", None):
            raise InputError("it has other actions than P")
        with rehearsing(layers) as env:
            return stepped_model(env, rows, starts)
    except InputError as error:
        raise InputError(f"P is not the real model of {names}: {error}. {advice}") from None
    except Exception as error:  # The user's step() and reset() may raise anything.
        cause = f"{type(error).__name__}: {str(error)[:200]}"
        raise InputError(
            f"P cannot be held against {names}, since stepping it raised {cause}. {advice}"
        ) from None


def _library_masks(env: Any, states: Sequence[State]) -> Mapping[State, Sequence[Any]]:
    if not callable(mask_of := getattr(env, "action_mask", None)):
        return {}
    return {state: np.flatnonzero(mask_of(state)).tolist() for state in states}


def _starts(env: Any) -> Mapping[State, Any]:
    chances = np.ravel(getattr(env, "initial_state_distrib", getattr(env, "isd", ())))
    return {int(state): chances[state] for state in np.flatnonzero(chances)}
