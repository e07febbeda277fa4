"""Learners composed from correct parts, and mutants made by editing their source."""

import random
from dataclasses import dataclass

from tests.edited_source import defined

SOURCE = """
import copy, math, random
from collections import Counter, defaultdict
import numpy as np

def train(env):
    chance = random.Random({seed})
    {wrapping}
    states, actions = int(env.observation_space.n), range(int(env.action_space.n))
    gamma, epsilon, visits, steps = {gamma}, 0.3, Counter(), 0
    def first():
        return {first}
    {table}
    def row(s):
        return [{cell} for a in actions]
    def choose(s):
        values = row(s)
        {behaviour}
    def learn(state, action, reward, next_state, next_action, terminated, truncated):
        visits[state, action] += 1
        n = visits[state, action]
        alpha = {alpha}
        old, ahead = row(state)[action], row(next_state)
        value = {successor}
        target = reward + gamma * (0 if terminated else value)
        s, a = state, action
        {stored} = {formula}
    for episode in range({episodes}):
        state, _ = env.reset({reset})
        action, pending = choose(state), []
        for t in range({cap}):
            next_state, reward, terminated, truncated, _ = env.step(action)
            steps += 1
            next_action = choose(next_state)
            pending.append((state, action, reward, next_state, next_action, terminated, truncated))
            while len(pending) > {lag}:
                learn(*pending.pop(0))
            if terminated or truncated:
                break
            state, action = next_state, next_action
        while pending:
            learn(*pending.pop({order}))
        {evaluation}
    return q
"""

TABLES = [
    ("q = np.array([[first() for _ in actions] for _ in range(states)])", "q[s, a]", "q[s, a]"),
    ("q = np.float32([[first() for _ in actions] for _ in range(states)])", "q[s, a]", "q[s, a]"),
    ("q = [[first() for _ in actions] for _ in range(states)]", "q[s][a]", "q[s][a]"),
    ("q = defaultdict(lambda: [first() for _ in actions])", "q[s][a]", "q[s][a]"),
    ("q = defaultdict(first)", "q[s, a]", "q[s, a]"),
    ("q = defaultdict(lambda: defaultdict(first))", "q[str(s)][a]", "q[str(s)][a]"),
    ("q, usual = {}, first()", "q.get((s, a), usual)", "q[s, a]"),
]
GREEDY = "values.index(max(values))"
PARTS = {
    "wrapping": ["pass", "pass", "env = copy.deepcopy(env)"],
    "gamma": [0.5, 0.8, 0.9, 0.95, 0.99, 0.997],
    "first": ["0.0", "0.0", "2.5", "-4.0", "chance.uniform(-1, 1)"],
    "behaviour": [
        f"return chance.randrange(len(values)) if chance.random() < epsilon else {GREEDY}",
        f"return chance.randrange(len(values)) if chance.random() < 0.9995**steps else {GREEDY}",
        "return chance.randrange(len(values))",
        "return chance.choices(actions, [math.exp((v - max(values)) / 2) for v in values])[0]",
        "return max(actions, key=lambda a: values[a] + 3 / math.sqrt(visits[s, a] + 0.01))",
    ],
    "alpha": [
        *("0.1", "0.3", "0.65", "0.02", "1 / n", "n**-0.7", "8 / (9 + n)"),
        *("max(0.05, 0.6 * 0.98**episode)", "0.5 / (1 + steps / 500)", "0.7 * 0.9997**steps"),
    ],
    "formula": ["old + alpha * (target - old)", "(1 - alpha) * old + alpha * target"],
    "episodes": [60, 150, 400],
    "reset": ["", "", "seed=episode", "seed=3"],
    "cap": [10**6, 10**6, 100, 25],
    "evaluation": [
        "pass",
        "pass",
        "if episode % 10 == 9:\n            state, over = env.reset()[0], False\n"
        "            while not over:\n"
        "                state, _, *flags, _ = env.step(choose(state))\n"
        "                over = any(flags)",
    ],
}
TIMINGS = [(0, 0), (0, 0), (0, 0), (1, 0), (10**6, 0), (10**6, -1)]
SUCCESSORS = {
    "q-learning": "max(ahead)",
    "sarsa": "ahead[next_action]",
    "expected-sarsa": "(1 - epsilon) * max(ahead) + epsilon * sum(ahead) / len(ahead)",
}

MASK, BEFORE_LEARNING = "(0 if terminated else value)", "visits[state, action] += 1"
VALUE, STORE = "        target = ", "        s, a = state, action"
FORMULAS = "|".join(PARTS["formula"])


def _value(expression):
    return VALUE, f"        value = {expression}\n{VALUE}"


def _skip(condition):
    return BEFORE_LEARNING, f"if {condition}: return\n        {BEFORE_LEARNING}"


# By fault id: the part that is edited, then each edit as the old text and the new.
MUTATIONS = {
    "truncation-as-terminal": ("limit", ("0 if terminated", "0 if terminated or truncated")),
    "bootstraps-past-terminal": ("mask", (MASK, "value")),
    "last-step-dropped": ("end", _skip("terminated or truncated"), _skip("terminated")),
    "incomplete-max": ("value", *map(_value, ("max(0, *ahead)", "max(ahead[1:])"))),
    "wrong-successor-operator": (
        "value",
        *map(_value, ("min(ahead)", "ahead.index(max(ahead))", "ahead[action]")),
    ),
    "wrong-state": (
        "value",
        _value("max(row(state))"),
        ("state, action = next_state, next_action", "action = next_action"),
    ),
    "reward-misplaced": (
        "reward",
        ("target = reward", "target = (0 if terminated else reward)"),
        ("steps += 1", "steps += 1; reward = total = reward + (total if t else 0)"),
    ),
    "update-arithmetic": (
        "formula",
        (FORMULAS, "old + alpha * target"),
        (FORMULAS, "alpha * (target - old)"),
        (FORMULAS, "old - alpha * (target - old)"),
        (FORMULAS, "target if terminated else old + alpha * (target - old)"),
        ("reward + gamma", "reward - gamma"),
    ),
    "error-clipping": ("formula", (STORE, f"        target = min(max(target, -2), 2)\n{STORE}")),
    "action-timing": ("cell", (STORE, "        s, a = state, next_action; old = row(s)[a]")),
}
# Two faults at once are made only of edits that leave each other visible.
PAIRS = [
    ("truncation-as-terminal", "incomplete-max"),
    ("truncation-as-terminal", "update-arithmetic"),
    ("truncation-as-terminal", "wrong-successor-operator"),
    ("truncation-as-terminal", "reward-misplaced"),
    ("last-step-dropped", "incomplete-max"),
    ("last-step-dropped", "wrong-successor-operator"),
    ("bootstraps-past-terminal", "error-clipping"),
]


@dataclass(frozen=True)
class Subject:
    source: str
    rule: str
    faults: frozenset[str]

    def train(self):
        return defined(self.source)["train"]


def subject(number, *, faulty, seeded=True):
    """The same one for the same number. Unless it is seeded, its own randomness differs by run."""
    chance = random.Random(number)
    parts = {name: chance.choice(choices) for name, choices in PARTS.items()}
    parts["table"], parts["cell"], parts["stored"] = chance.choice(TABLES)
    parts["lag"], parts["order"] = chance.choice(TIMINGS)
    faults = ()
    if faulty:
        faults = chance.choice(PAIRS) if chance.random() < 0.2 else (chance.choice([*MUTATIONS]),)
    rule = chance.choice(["q-learning", "q-learning", *SUCCESSORS])
    if any(MUTATIONS[fault][0] == "value" for fault in faults):
        rule = "q-learning"
    if "bootstraps-past-terminal" in faults:
        parts["first"] = chance.choice(PARTS["first"][2:])
    source = SOURCE.format(**parts, successor=SUCCESSORS[rule], seed=number if seeded else "")
    for fault in faults:
        olds, new = chance.choice(MUTATIONS[fault][1:])
        old = next(old for old in olds.split("|") if old in source)
        source = source.replace(old, new, 1)
    return Subject(source, rule, frozenset(faults))
