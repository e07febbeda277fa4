"""Naming the cause when a script dies of being written for other versions of its libraries."""

import os
import re
import shlex
import subprocess
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from qoracle.oracle.running.process import Ending
from qoracle.oracle.running.subject import Subject

# NumPy 1 has no wheels for Python 3.13, and NumPy 1.23 none for 3.12.
_PYTHON = "3.11"
_GYM_17 = ("gym==0.17.3", "numpy<1.24")
_GYM_25 = ("gym==0.25.2", "numpy<1.24")
_GYM_26 = ("gym==0.26.2", "numpy<1.24")
_GYMNASIUM_29 = ("gymnasium==0.29.1", "numpy<2")
_GYMNASIUM = ("gymnasium",)
_ONLY_IN_GYM_17 = re.compile(
    r"FrozenLake(8x8)?-v0|Blackjack-v0|Pendulum-v0|NChain-v0|Roulette-v0|toy_text.*\bdiscrete\b"
    r"|wrappers\.Monitor|import Monitor|\.n[SA]\b"
)
_OLDER_CALLS = re.compile(
    r"^\s*\(?[^,=\n]+(,[^,=\n]+){3}= *[\w.]+\.step\(|env\w*\.seed\(", re.MULTILINE
)
_NEWER_CALLS = re.compile(r"^\s*\(?[^,=\n]+(,[^,=\n]+){4}= *[\w.]+\.step\(", re.MULTILINE)
_WHOLE_RESET = re.compile(r"^\s*[\w.]+ *= *[\w.]+\.reset\([^()]*\)\s*(#.*)?$", re.MULTILINE)
_RETIRED = re.compile(r"version (v\d+) for `([^`]+)` is deprecated|Env (\S+-v\d+) not found")
_TOO_NEW = re.compile(r"version `(v\d+)` for environment `([^`]+)` doesn't exist.*`(v\d+)`")
_USERS_LINE = re.compile(r'^  File "(?!.*-packages).*\n    (.*)', re.MULTILINE)
_LIBRARY_FRAME = re.compile(r"-packages[/\\](gym|gymnasium)[/\\]")
_IMPORT = re.compile(r"^\s*(?:import|from)\s+(\w+)", re.MULTILINE)
# The libraries that such scripts commonly import, under the names by which pip knows them.
_PACKAGES = {
    **{name: name for name in ("matplotlib", "pandas", "pygame", "scipy", "seaborn", "tqdm")},
    **{name: name for name in ("imageio", "torch", "tensorflow", "keras", "numba", "numpy")},
    "cv2": "opencv-python",
    "PIL": "pillow",
    "sklearn": "scikit-learn",
    "yaml": "pyyaml",
}
# A script's neighbours are read too, since its loop may be in one. A folder of more is no project.
_MAX_NEIGHBOURS = 20


@dataclass(frozen=True)
class _Symptom:
    """The last lines of a traceback, their cause, and what the source must hold besides."""

    pattern: str
    cause: str
    mend: str
    source: re.Pattern[str] | None = None
    wants_older_calls: bool = False


_SYMPTOMS = (
    _Symptom(
        r"No module named 'gym'",
        "it needs the older package `gym`, which is not installed",
        "write `import gymnasium as gym` and `state, info = env.reset()`, and take five values "
        "from `env.step`",
    ),
    _Symptom(
        r"\.step\(.*\n(.*\n)?ValueError: too many values to unpack \(expected 4",
        "it takes four values from `step`, as in Gym up to 0.25, and here `step` returns five",
        "take observation, reward, terminated, truncated and info from `env.step`",
        wants_older_calls=True,
    ),
    _Symptom(
        r"ValueError: not enough values to unpack \(expected 5, got 4"
        r"|\.reset\(.*\n(.*\n)?TypeError: cannot unpack non-iterable"
        r"|reset\(\) got an unexpected keyword argument 'seed'",
        "it uses `reset` and `step` as they are from Gym 0.26 on, and this Gym is older",
        "",
    ),
    _Symptom(
        r"IndexError: only integers, slices|TypeError: .*unhashable type: 'dict'"
        r"|TypeError: .*indices must be integers.*not tuple|ValueError: setting an array element"
        r"|TypeError: unsupported operand type.*'(tuple|dict)'|TypeError: .*not '(tuple|dict)'",
        "it takes all that `reset` returns for the state, as in Gym up to 0.25, and here `reset` "
        "returns the state and an info",
        "write `state, info = env.reset()`",
        _WHOLE_RESET,
        wants_older_calls=True,
    ),
    _Symptom(
        r"AttributeError: '\w+' object has no attribute 'seed'",
        "it calls `env.seed`, which Gym 0.26 removed",
        "write `env.reset(seed=…)`",
        _OLDER_CALLS,
        wants_older_calls=True,
    ),
    _Symptom(
        r"render\(\) got an unexpected keyword argument 'mode'",
        "it gives `render` a mode, which Gym 0.26 removed",
        "give `render_mode=…` to `gym.make`",
        wants_older_calls=True,
    ),
    _Symptom(
        r"module 'numpy' has no attribute '(?P<name>bool8|int|float|bool|object|str)'"
        r"|`np\.(?P<other>\w+)` was removed in the NumPy 2",
        "it or its Gym uses `np.{name}`, which this NumPy no longer has",
        "",
    ),
    _Symptom(
        r"AttributeError: '(TimeLimit|OrderEnforcing|PassiveEnvChecker)' object has no attribute "
        r"'(?P<name>\w+)'",
        "it reads `env.{name}` through a wrapper, which Gymnasium 1.0 no longer allows",
        "write `env.unwrapped.{name}`",
    ),
    _Symptom(
        r"cannot import name '(discrete|Monitor)' from 'gym|module 'gym.wrappers' has no attribute "
        r"'Monitor'|No module named 'gym\.envs\.toy_text\.discrete'",
        "it uses a part of Gym that later versions removed",
        "",
    ),
)


def explained(ending: Ending, subject: Subject | None = None) -> tuple[str, tuple[str, ...]]:
    """The summary with the cause, if one is known, and the lines that say what to do.

    The subject's source tells which versions it was written for.
    """
    text = ending.traceback or ""
    if ending.kind == "exited" and ending.summary.endswith("exit(2)") and "argparse" in text:
        return ending.summary, ("Words after -- are the script's own arguments.",)
    if ending.kind != "raised":
        return ending.summary, ()
    source = "\n".join([*_sources(subject), *_USERS_LINE.findall(text)])
    for cause, mend, packages in _causes(text, source):
        needed = [_environment(packages, source, subject)]
        if mend:
            needed.append(f"Or change the script: {mend}.")
        return f"{ending.summary}: {cause}", tuple(needed)
    return ending.summary, ()


def _causes(text: str, source: str) -> Iterator[tuple[str, str, Sequence[str]]]:
    imported = set(_IMPORT.findall(source))
    imported |= set(_LIBRARY_FRAME.findall(text))
    has_gym = "gym" in imported or "'gym'" in text
    has_gymnasium = "gymnasium" in imported and "'gym'" not in text
    if retired := _RETIRED.search(text):
        old = retired[3] or f"{retired[2].partition('-v')[0]}-{retired[1]}"
        offered = re.search(r"Please use `([^`]+)`|versions include \['([^']+)'", text)
        new = offered and (offered[1] or offered[2])
        mend = f"write {new!r} for {old!r}" if new else ""
        cause = f"{old} has been retired" + (f", and {new} replaces it" if new else "")
        if new and int(new.rpartition("-v")[2]) < int(old.rpartition("-v")[2]):
            cause = f"this Gym has {new}, and no {old}"
        yield cause, mend, _fitting(f"{source}\n{old}", has_gymnasium, False)
    if (unknown := _TOO_NEW.search(text)) and has_gymnasium:
        wanted, known = (f"{unknown[2]}-{version}" for version in unknown.group(1, 3))
        cause = f"this Gymnasium has {known}, and no {wanted}"
        yield cause, f"write {known!r} for {wanted!r}", _GYMNASIUM
    for symptom in _SYMPTOMS:
        found = re.search(symptom.pattern, text)
        if not found or (symptom.source and not symptom.source.search(source)):
            continue
        name = next(filter(None, found.groupdict().values()), "")
        if has_gym or has_gymnasium:
            packages = _fitting(source, has_gymnasium, symptom.wants_older_calls)
        elif "`np." in symptom.cause:
            packages = _GYM_17[1:]
        else:
            continue
        yield symptom.cause.format(name=name), symptom.mend.format(name=name), packages
    if "No module named 'gymnasium'" in text:
        yield "its Python lacks Gymnasium", "", _GYMNASIUM


def _fitting(source: str, has_gymnasium: bool, has_older_calls: bool) -> Sequence[str]:
    """The packages under which it runs unchanged. There are none for a mixture of two ages."""
    is_newer = bool(_NEWER_CALLS.search(source))
    has_older_calls = has_older_calls or (not is_newer and bool(_OLDER_CALLS.search(source)))
    if has_gymnasium:
        if has_older_calls or re.search(r"FrozenLake(8x8)?-v0|Blackjack-v0|Taxi-v2", source):
            return ()
        has_aliases = re.search(r"\bnp\.(int|float|bool|object|str)\b", source)
        return (_GYMNASIUM_29[0], _GYM_17[1]) if has_aliases else _GYMNASIUM_29
    if "Taxi-v2" in source:
        return () if is_newer else ("gym==0.14.0", _GYM_17[1])
    if is_newer:
        return () if has_older_calls or "FrozenLake-v0" in source else _GYM_26
    has_later_ids = re.search(r"(FrozenLake(8x8)?|Blackjack|Pendulum)-v1", source)
    return _GYM_17 if _ONLY_IN_GYM_17.search(source) and not has_later_ids else _GYM_25


def _environment(packages: Sequence[str], source: str, subject: Subject | None) -> str:
    if not packages:
        return "No version of the library fits the script as it is."
    others = {_PACKAGES[name] for name in _IMPORT.findall(source) if name in _PACKAGES} - {"numpy"}
    folder = "env-" + re.sub(r"==|<", "-", packages[0])
    is_windows = os.name == "nt"
    join = subprocess.list2cmdline if is_windows else shlex.join
    python = os.path.join(folder, "Scripts" if is_windows else "bin", "python")
    arguments = ["--", *subject.args] if subject and subject.args else []
    check = ["qoracle", "check", subject.label if subject else "SCRIPT", "--python", python]
    quoted = " ".join(f'"{name}"' for name in (*packages, *sorted(others)))
    maker = f"py -{_PYTHON}" if is_windows else f"python{_PYTHON}"
    if packages == _GYMNASIUM or sys.version.startswith(f"{_PYTHON}."):
        maker = join([sys.executable])
    lines = (
        f"{maker} -m venv {folder}",
        f"{python} -m pip install {quoted}",
        join(check + arguments),
    )
    return "\n".join(["Check it in an environment that fits it:", *(f"  {x}" for x in lines)])


def _sources(subject: Subject | None) -> Iterator[str]:
    if subject is None or subject.path is None:
        return
    cells = "\n".join(cell.source for cell in subject.cells or ())
    waiting, seen = [cells or _read(subject.path)], {subject.path.stem}
    while waiting and len(seen) <= _MAX_NEIGHBOURS:
        yield (source := waiting.pop())
        names = set(_IMPORT.findall(source)) - seen
        paths = [path for name in names if (path := subject.path.with_name(f"{name}.py")).is_file()]
        seen |= {path.stem for path in paths}
        waiting += map(_read, sorted(paths))


def _read(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8", errors="replace")
    except OSError:
        return ""
