"""A run as text for the terminal, or as JSON."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, fields, is_dataclass
from fractions import Fraction
from itertools import islice
from math import inf
from typing import Any

from qoracle.learning.options import NETWORKS
from qoracle.learning.result import Real, Run, Update
from qoracle.learning.settings import Settings
from qoracle.text import counted, exact_text, printable, readable
from qoracle.text_tables import aligned, short_label
from qoracle_spec.mdp import State

_STATES_SHOWN = 20
_ACTIONS_SHOWN = 8
_PAIRS_SHOWN = 8
_DIGITS = 6
_NEXT_VALUE = {
    "q-learning": "maximum",
    "q-lambda": "maximum",
    "expected-sarsa": "mean",
    "double-q": "other table",
}


def as_json(run: Run) -> dict[str, Any]:
    """Exact numbers and labels are strings, and floats are numbers."""
    settings = run.settings
    head = {"rule": settings.rule, "gamma": exact_text(settings.gamma), "seed": settings.seed}
    body = {f.name: getattr(run, f.name) for f in fields(run) if f.name != "settings"}
    body["unvisited"] = [{"state": state, "action": action} for state, action in run.unvisited]
    for listing in ("unvisited", "trace"):
        body[listing] = [_with_text_labels(item) for item in body[listing]]
    return head | {"settings": _settings_text(settings)} | _plain(body)  # type: ignore[no-any-return]


def terminal_lines(run: Run) -> Iterator[str]:
    """The settings, any trace and tables, the last table, and how it compares with the truth."""
    settings = run.settings
    yield f"{settings.rule}, γ = {readable(settings.gamma)}, {_settings_text(settings)}"
    yield f"{counted(run.steps, 'step')}, {counted(run.episodes, 'episode')}, in {run.arithmetic}"
    if run.trace:
        yield from ("", *_trace_lines(run.trace, settings))
    for episode, table in enumerate(run.tables, start=1):
        yield from ("", f"after episode {episode:,}", *_table_lines(table, len(table)))
    if len(run.tables) < run.episodes:
        yield from ("", *_table_lines(run.q or run.v or {}, _STATES_SHOWN))
    yield from ("", *aligned(list(_verdict(run))))
    if run.notes:
        yield from ("", *map(printable, run.notes))


def _with_text_labels(item: Any) -> dict[str, Any]:
    entry = dict(vars(item) if isinstance(item, Update) else item)
    return entry | {key: str(entry[key]) for key in ("state", "action") if entry[key] is not None}


def _plain(value: Any) -> Any:
    if isinstance(value, float):
        return "inf" if value == inf else value
    if isinstance(value, Fraction):
        return exact_text(value)
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [*map(_plain, value)]
    return _plain(asdict(value)) if is_dataclass(value) and not isinstance(value, type) else value


def _settings_text(settings: Settings) -> str:
    if settings.rule in NETWORKS:
        return f"seed {settings.seed}"
    parts = [f"α = {settings.alpha}"]
    if settings.rule == "n-step-sarsa":
        parts.append(f"n = {settings.n}")
    if settings.rule == "q-lambda":
        parts.append(f"λ = {readable(settings.trace_decay)}")
    if settings.replay:
        parts.append(f"{counted(settings.replay, 'replay')} a step")
    behaviour = settings.behaviour if isinstance(settings.behaviour, str) else "given"
    ties = f"ties to {'the first' if settings.tie_break == 'first' else 'a random'} action"
    if settings.is_recorded and settings.rule != "expected-sarsa":
        parts.append("from recorded steps")
    elif behaviour == "epsilon-greedy":
        parts += [f"ε = {settings.epsilon}", ties]
    elif behaviour == "softmax":
        parts.append(f"softmax at temperature {settings.temperature:g}")
    else:
        parts += [f"{behaviour} behaviour", *[ties] * (behaviour == "greedy")]
    return ", ".join([*parts, f"seed {settings.seed}"])


def _trace_lines(trace: Sequence[Update], settings: Settings) -> Iterator[str]:
    columns = {
        "step": [str(update.step) for update in trace],
        "table": [update.table or "" for update in trace],
        "state": [short_label(update.state) for update in trace],
        "action": ["" if update.action is None else short_label(update.action) for update in trace],
        _NEXT_VALUE.get(settings.rule, "next value"): [_short(u.next_value) for u in trace],
        "target": [_both_ways(update.target) for update in trace],
        "TD error": [_short(update.td_error) for update in trace],
        "α": [_short(update.step_size) for update in trace],
        "new value": [_both_ways(update.new_value) for update in trace],
    }
    shown = [[name, *cells] for name, cells in columns.items() if any(cells)]
    return aligned(list(zip(*shown, strict=True)))


def _table_lines(table: Mapping[State, Any], most: int) -> Iterator[str]:
    rows = {
        state: row if isinstance(row, Mapping) else {"V": row}
        for state, row in islice(table.items(), most)
    }
    actions = list(dict.fromkeys(action for row in rows.values() for action in row))
    hidden = {"state": len(table) - len(rows), "action": max(0, len(actions) - _ACTIONS_SHOWN)}
    actions = actions[:_ACTIONS_SHOWN]
    cells = (
        [short_label(state), *(_short(row[action]) if action in row else "" for action in actions)]
        for state, row in rows.items()
    )
    yield from aligned([["state", *map(short_label, actions)], *cells])
    if more := " and ".join(counted(n, f"more {name}") for name, n in hidden.items() if n):
        yield f"… {more}; --json has the whole table"


def _verdict(run: Run) -> Iterator[tuple[str, str]]:
    if run.value_error is not None:
        yield f"distance to {'Q*' if run.q else 'the true V'}", _short(run.value_error)
    if run.policy_loss is not None and not run.policy_optimal:
        yield "greedy policy", f"not optimal: it loses up to {_short(run.policy_loss)}"
    elif run.policy_optimal:
        yield "greedy policy", f"optimal{_how_long(run)}"
    listed = ", ".join(
        f"({short_label(s)}, {short_label(a)})" for s, a in run.unvisited[:_PAIRS_SHOWN]
    )
    if len(run.unvisited) > _PAIRS_SHOWN:
        listed += f" and {len(run.unvisited) - _PAIRS_SHOWN:,} more"
    yield "never visited", listed or "none"


def _how_long(run: Run) -> str:
    if run.optimal_since is not None:
        return f" from step {run.optimal_since:,} on"
    if run.optimal_for is None:
        return ""
    return f" for only the last {counted(run.optimal_for, 'step')}, so it may not have settled"


def _short(number: Real) -> str:
    return readable(number, _DIGITS)


def _both_ways(number: Real) -> str:
    """`49/40 = 1.225` for a short fraction with a short decimal."""
    text = _short(number)
    if "/" in text and 10**_DIGITS % Fraction(number).denominator == 0:
        return f"{text} = {float(number):.15g}"
    return text
