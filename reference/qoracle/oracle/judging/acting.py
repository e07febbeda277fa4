"""How the learner chooses its actions: what it exploits by, and what its exploration can give."""

import math
from collections import deque
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, cast

from qoracle.oracle.faults import loops
from qoracle.oracle.judging.check import FALSE_ALARM, SEVERAL, Check
from qoracle.oracle.judging.matching import NEARLY_ALL
from qoracle.oracle.judging.updates import Read, Update

if TYPE_CHECKING:
    from qoracle.oracle.judging.learner import Learner

PURELY_GREEDY = (
    "No action but a greedy one was ever taken. The update is right, but it finds Q* only where "
    "optimistic values make a greedy learner try everything."
)
# Each early choice is read. Later ones matter only for how much the learner still explores.
_READ_CLOSELY, _THEN_ONE_IN = 2_000, 29
_FEWEST_CHOICES = 30
_FEWEST_GREEDY = 100
# Exploration may override a pick. Even draws between two actions would play half of them.
_EXPLOITING_SHARE = 0.75


@dataclass
class _Line:
    """One line that picks the best of a row, and how often the learner then played its pick."""

    operator: str
    scope: int
    choices: int = 0
    played: int = 0
    played_elsewhere: int = 0
    shown: tuple[Update, dict[int, float]] | None = None
    shown_elsewhere: tuple[Update, Hashable] | None = None


@dataclass
class _Die:
    """One line that draws at random, and how often its draw was played next or next but one."""

    faces: set[Hashable]
    scope: int
    is_fixed: bool = True
    throws: int = 0
    played: list[int] = field(default_factory=lambda: [0, 0])
    shown: Update | None = None


@dataclass
class _Draws:
    """Evidence that random draws never give one action, as logarithms of its chance."""

    times: int = 0
    passed_over: float = 0.0
    never_played: float = 0.0


class Acting(Check):
    """Attributes:
    greedy_share: How often the latest choices were greedy among the actions already tried.
    latest: For the last choices read, whether each explored.
    is_interleaved: Choices are made between the updates, as no planner's are.
    """

    def __init__(self, learner: "Learner") -> None:
        super().__init__(learner)
        self.greedy_share, self.is_interleaved = 0.0, False
        self.latest: deque[bool] = deque(maxlen=400)
        self.explored = self.read = 0
        self._lines: dict[int, _Line] = {}
        self._pending: dict[Hashable, dict[int, tuple[Any, dict[int, float]]]] = {}
        self._recent: list[tuple[int, Hashable, Any]] = []
        self._draws: dict[Hashable, _Draws] = {}
        self._dice: dict[int, _Die] = {}
        self._thrown: list[tuple[_Die, Hashable, int]] = []
        self._explorer: Update | None = None
        self._previous: Hashable = None

    def choose(self, site: int, scope: int, read: Read, picked: Any) -> None:
        """Take a choice, which is held against the next action played in that state."""
        if not read.row():
            return
        self._lines.setdefault(site, _Line(read.operator, scope))
        self._pending.setdefault(read.state, {})[site] = picked, read.row()
        self._recent.append((site, read.state, picked))

    def draw(self, site: int, scope: int, drawn: Hashable, options: Sequence[Hashable]) -> None:
        """Take a random draw, which is held against the next two actions played."""
        die = self._dice.setdefault(site, _Die(set(options), scope))
        die.is_fixed = die.is_fixed and die.faces == set(options)
        die.throws += 1
        self._thrown.append((die, drawn, 0))

    def see(self, update: Update) -> None:
        if self._thrown and update.is_first:
            for die, drawn, delay in self._thrown:
                die.played[delay] += drawn == update.action
                die.shown = die.shown or update
            self._thrown = [(die, drawn, 1) for die, drawn, delay in self._thrown if not delay]
        if self._recent or update.state in self._pending:
            self._see_choices(update)
        previous, self._previous = self._previous, update.state
        if update.count < _READ_CLOSELY or not update.count % _THEN_ONE_IN:
            is_fresh = update.is_first and (update.step is not None or self.matching.chain > 0.5)
            # An action that was drawn before its own row was updated may only seem to explore.
            if is_fresh and previous != update.state:
                self._see_action(update)

    def _see_choices(self, update: Update) -> None:
        self.is_interleaved = True
        for site, (picked, row) in (
            self._pending.pop(update.state, {}).items() if update.is_first else ()
        ):
            line = self._lines[site]
            best = (min if line.operator == "min" else max)(row.values())
            picks = [action for action, value in row.items() if value == best]
            if len(picks) == 1 or (picked is not None and len(picks) < len(row)):
                line.choices += 1
                if update.action == (picks[0] if picked not in picks else picked):
                    line.played += 1
                    line.shown = line.shown or (update, row)
        for site, state, picked in self._recent:
            if (
                picked is not None
                and update.read is not None
                and state not in (update.state, update.next_state)
            ):
                line = self._lines[site]
                line.played_elsewhere += 1 if picked == update.action else -SEVERAL
                now = self.memory.row(update.side, update.state) or {}
                if picked == update.action and update.before < max(now.values(), default=-math.inf):
                    line.shown_elsewhere = update, state
        self._recent.clear()

    def _see_action(self, update: Update) -> None:
        memory, action = self.memory, update.action
        sign = -1 if update.better is min or self.learner.operators.minimum else 1
        sides = [
            memory.row(side, update.state)
            for side, rows in enumerate(memory.rows)
            if rows or not side
        ]
        learned = memory.cells(update.side, update.state)
        row: dict[Hashable, float] = (
            {a: sum(sign * each.get(a, 0.0) for each in sides if each) for a in sides[0] or ()}
            if all(sides)
            else {a: sign * cell.value for a, cell in learned.items()}
        )
        if len(sides) == 1:
            row[action] = sign * update.before
        step = update.step
        if step is not None and step.legal is not None and self.learner.maxima.keeps_to_mask:
            row = {
                a: value
                for a, value in row.items()
                if isinstance(a, int) and 0 <= a < len(step.legal) and step.legal[a]
            }
        if action not in row:
            return
        best, played = max(row.values()), row[action]
        tried = [row[a] for a in learned if a in row]
        if tried and min(tried) < max(tried):
            self.greedy_share += ((played >= max(tried)) - self.greedy_share) / 100
        if best == min(row.values()):
            return
        self.read += 1
        self.latest.append(played < best)
        if played < best:
            self.explored += 1
            self._explorer = self._explorer or update
            self._see_draw(update, row, best, played)

    def _see_draw(
        self, update: Update, row: dict[Hashable, float], best: float, played: float
    ) -> None:
        step = update.step
        offered = (
            range(step.lane.actions)
            if step and step.lane.actions and self.matching.action_keys == {}
            else row
        )
        missing = math.log1p(-1 / max(2, sum(value < best for value in row.values())))
        for action in offered:
            draws = self._draws.get(action) or self._draws.setdefault(action, _Draws())
            if action == update.action:
                draws.times += 1
            elif not draws.times and (action in row or not (step and step.legal)):
                draws.never_played += math.log1p(-1 / max(2, len(offered)))
                # Softmax and the like draw an action at least as often as any that is worse.
                is_legal = update.step or action in self.memory.cells(update.side, update.state)
                if is_legal and played <= row.get(action, -math.inf) < best:
                    draws.passed_over += missing

    @property
    def exploits_by(self) -> set[str]:
        """The operators of the lines whose picks are then played."""
        return {line.operator for line in self._exploiting()}

    def _exploiting(self) -> list[_Line]:
        lines = self._lines.values()
        return [
            line
            for line in lines
            if line.played >= max(_FEWEST_CHOICES, _EXPLOITING_SHARE * line.choices)
        ]

    def undrawn(self) -> list[Hashable]:
        """The actions that exploration has not been seen to give."""
        return [action for action, draws in self._draws.items() if not draws.times]

    def conclude(self) -> None:
        operators = self.learner.operators
        own = "min" if operators.minimum is not None else "max"
        if not (operators.minimum and operators.has_maximum) and own not in self.exploits_by:
            self._picks_worst(own)
        for line in self._lines.values():
            if (
                line.played_elsewhere >= _FEWEST_CHOICES
                and line.shown_elsewhere
                and self.matching.is_prompt | (self.matching.chain > 0.8 and self.matching.lag == 1)
            ):
                update, state = line.shown_elsewhere
                self.suspicions.accuse_of_value(
                    loops.PICKS_ELSEWHERE,
                    update,
                    "a best action of this state's row",
                    f"the best action of state {self.suspicions.name_of(state)}, here worth",
                    update.before,
                )
        if self.read >= _FEWEST_GREEDY and not self.explored:
            self.suspicions.conditions[PURELY_GREEDY] = None
            self._ignored_draws()
        if not self.memory.has_own_moves and not self.suspicions.has("action-selection"):
            self._missing_faces()
            self._never_drawn()

    def _picks_worst(self, own: str) -> None:
        is_on_policy = "sarsa" in self.learner.operators.rules
        is_of_rewards = self.learner.is_stock() and not self.learner.rewards.are_negated
        if (is_on_policy and not is_of_rewards) or (
            own == "min" and not self.learner.rewards.are_negated
        ):
            return
        for line in self._exploiting():
            if line.shown is not None:
                update, row = line.shown
                best = (max if own == "max" else min)(row.values())
                self.suspicions.accuse_of_value(
                    loops.PICKS_WORST,
                    update,
                    f"an action worth {best:.6g}, the row's best",
                    "the action played is worth",
                    row.get(cast(int, update.action), update.before),
                )

    def _ignored_draws(self) -> None:
        """It draws among its actions where it picks the best one, and yet updates only the best."""
        scopes = {line.scope for line in self._exploiting()}
        for die in self._dice.values():
            is_ignored = die.throws >= _FEWEST_CHOICES and max(die.played) < NEARLY_ALL * die.throws
            if (
                is_ignored
                and die.scope in scopes
                and die.faces == self.memory.actions
                and die.shown
                and not (die.shown.step and die.shown.step.lane.is_gym)
                and die.throws < self.learner.count * NEARLY_ALL
            ):
                self.suspicions.accuse_of_value(
                    loops.OTHER_ACTION,
                    die.shown,
                    "an update of each action that is drawn",
                    "updates of any action but the best",
                    0.0,
                )

    def _missing_faces(self) -> None:
        """The draws that pick actions are seen, and so is what they can give."""
        dice = [
            d
            for d in self._dice.values()
            if d.is_fixed
            and len(d.faces) > 1
            and max(d.played) >= max(_FEWEST_CHOICES * 2 / 3, NEARLY_ALL * d.throws)
        ]
        if not dice or (update := dice[0].shown) is None:
            return
        faces, offered = set().union(*(die.faces for die in dice)), set(self.memory.actions)
        offered |= (
            {action for read in list(self.memory.reads.values())[:SEVERAL] for action in read.row()}
            if update.step
            else set()
        )
        for action in sorted(offered - faces, key=str):
            draws = self._draws.get(action)
            if draws is None or draws.times <= self.explored / 100:
                name, can_give = (
                    self.suspicions.name_of,
                    ", ".join(sorted(map(self.suspicions.name_of, faces))),
                )
                self.suspicions.accuse_of_value(
                    loops.never_drawn(name(action)),
                    update,
                    "a draw that can give each legal action",
                    f"a draw among {can_give}; its chance of {name(action)}",
                    0.0,
                )

    def _never_drawn(self) -> None:
        update = self._explorer
        for action in self.undrawn():
            draws, is_played = self._draws[action], action in self.memory.actions
            assert update is not None
            self.suspicions.questions.add("exploration")
            chance = (
                draws.passed_over if is_played else draws.never_played * (update.step is not None)
            )
            if chance < math.log(FALSE_ALARM / len(self._draws)):
                name = self.suspicions.name_of(action)
                observed = f"draws of action {name} in {self.explored:,} exploring steps"
                self.suspicions.accuse_of_value(
                    loops.never_drawn(name),
                    update,
                    "each legal action is drawn now and then; even draws miss one so long "
                    f"with a chance below {FALSE_ALARM:g}",
                    observed,
                    0.0,
                    false_alarm_probability=FALSE_ALARM,
                )
