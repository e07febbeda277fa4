"""One table's writes, from the records to the checks."""

from collections import deque
from collections.abc import Callable, Hashable, Sequence
from typing import Any

from qoracle.oracle.claim import Claim
from qoracle.oracle.evidence import ROUNDING, Backup
from qoracle.oracle.faults import FAULT_CLASSES, arithmetic, successors, tables
from qoracle.oracle.judging.acting import Acting
from qoracle.oracle.judging.arithmetic import Arithmetic
from qoracle.oracle.judging.check import Check
from qoracle.oracle.judging.copies import Copies
from qoracle.oracle.judging.coverage import Coverage
from qoracle.oracle.judging.endings import Endings
from qoracle.oracle.judging.experience import Experience, Step
from qoracle.oracle.judging.forms import Form, is_close
from qoracle.oracle.judging.games import Games
from qoracle.oracle.judging.matching import Matching
from qoracle.oracle.judging.maxima import Maxima
from qoracle.oracle.judging.memory import Memory
from qoracle.oracle.judging.operators import Operators
from qoracle.oracle.judging.own_keys import OwnKeys
from qoracle.oracle.judging.parameters import Parameters
from qoracle.oracle.judging.placement import Placement
from qoracle.oracle.judging.returns import WholeReturns, Windows
from qoracle.oracle.judging.rewards import Rewards, UnseenRewards
from qoracle.oracle.judging.step_loop import StepLoop, find_step_loop
from qoracle.oracle.judging.strays import Strays
from qoracle.oracle.judging.suspicions import Suspicions
from qoracle.oracle.judging.traces import Traces
from qoracle.oracle.judging.updates import Read, Update

NOT_LINEAR = (
    "Line {} multiplies or divides the table's values by each other, which no rule does. If that "
    "is an adaptive step size, check the learner with a fixed one."
)
# More plain writes in a row than the players of a game make at its end are no updates.
_LONGEST_BURST = 8
# After so many updates with no new form among them, the checks of habits may rest.
_UPDATES_FOR_A_HABIT = 5_000
# What can still be told of a learner whose rows are mixed up.
_OF_ANY_TABLE = {"storage", "last-step-dropped", "truncation-as-terminal", "update-arithmetic"}


class Learner:
    """The checks of one table, or of two that learn together.

    Attributes:
        count: How many updates have been judged.
        moved: The first update that changed a value.
        reads_ahead: Its updates read a next state's value.
        usual: One update for each form, with how many had that form.
    """

    def __init__(
        self,
        table: Sequence[Any],
        first: Sequence[Update],
        experience: Experience,
        claim: Claim,
        name_of: Callable[[Hashable], str],
        probe: tuple[str, bool] | None,
    ) -> None:
        _, _, self.name, rounding, self.holds_integers, self._has_zero_row = table
        self._rounding = max(8 * rounding, ROUNDING)
        self.experience, self.claim = experience, claim
        self.is_probed, self.has_live_endings = probe is not None, bool(probe and probe[1])
        self.ran_to_the_end, self.lifetime = False, (0, 0)
        self.count = self.masked_count = self.matched_count = self.repeated_states = (
            self._breaks
        ) = 0
        self.moved: Update | None = None
        self.usual: dict[Form, list[Any]] = {}
        looking = [update for update in first if update.read is not None]
        self.reads_ahead = bool(looking)
        self.only_reads_indices = all(u.read and u.read.operator == "index" for u in looking)
        self.first_gamma = next((u.discount for u in looking if u.discount), 0.0)
        self.memory, self.suspicions = Memory(), Suspicions(name_of)
        self.matching = Matching(
            self, experience, [u for u in first if u.form.olds or u.read] or first
        )
        self.step_loop: StepLoop | None = None
        if not self.matching.has_steps and (found := find_step_loop(first)):
            self.step_loop = StepLoop(self, found[0])
            self.matching.lag, self.matching.chain = 1, found[1]
        self._burst: list[Update] = []
        self._recent: deque[Update] = deque(maxlen=max(1, self.matching.lag))
        self._make_checks()

    def _make_checks(self) -> None:
        self.windows, self.placement, self.strays = Windows(self), Placement(self), Strays(self)
        self.operators, self.maxima, self.copies = Operators(self), Maxima(self), Copies(self)
        self.parameters, self.traces, self.endings = Parameters(self), Traces(self), Endings(self)
        self.rewards, self.acting, self.games = Rewards(self), Acting(self), Games(self)
        self._arithmetic = Arithmetic(self)
        self.coverage, self.returns = Coverage(self), WholeReturns(self)
        checks: list[Check] = [
            self.strays,
            self._arithmetic,
            self.windows,
            self.placement,
            OwnKeys(self),
        ]
        checks += [
            self.operators,
            self.copies,
            self.games,
            self.traces,
            self.parameters,
            self.acting,
        ]
        checks += [self.maxima, self.endings, *filter(None, [self.step_loop])]
        checks += (
            [self.rewards, self.coverage] if self.matching.has_steps else [UnseenRewards(self)]
        )
        if not self.reads_ahead:
            checks = [self.returns, self.parameters, self.acting]
        self._checks = checks
        self._engage(checks)

    def _engage(self, checks: list[Check]) -> None:
        self._seeing = [
            check.see
            for check in checks
            if check not in (self.windows, self.placement) or self.matching.has_steps
        ]
        self._review_at = self.count + _UPDATES_FOR_A_HABIT
        self._linking = [check.link for check in checks if type(check).link is not Check.link]

    def take(self, update: Update) -> None:
        """Take a write, which may be no update."""
        update.rounding, update.count = self._rounding, self.count + 1
        if not update.form.is_linear:
            self.suspicions.doubts[NOT_LINEAR.format(update.form.site.line)] = None
            self._pass_over(update)
            return
        if (
            update.form.changes
            and update.read is None
            and update.kept == 1
            and not update.form.has_reward
        ):
            self._arithmetic.see_afterthought(update)
            self.memory.write(update.side, update.state, update.action, update.before, update.after)
            return
        if update.read is not None:
            if not self.reads_ahead:
                self.reads_ahead, self.first_gamma = True, update.discount
                self._make_checks()
            if self._burst:
                self._settle_burst()
        if self.matching.has_steps and not self._match(update):
            self._pass_over(update)
            return
        if update.read is not None or not self.reads_ahead or self._ends_an_episode(update):
            self._judge(update)
        else:
            self._burst.append(update)
            del self._burst[: -50 * _LONGEST_BURST]

    def _match(self, update: Update) -> bool:
        """Tie it to its step, if it has one. Returns False for one that spans a reset."""
        step = self.matching.step_of(update)
        if (
            step is None
            or update.is_of_a_reset
            or (update.paid[0] is not step and not is_close(step.reward, update.reward))
        ) and self.placement.spans_reset(update):
            return False
        if step is None:
            step, update.is_misplaced = self.placement.anchor(update), True
            if step is None:
                return True
        update.step = step
        if (
            update.read is None
            and update.paid[0] is update.paid[1]
            and not step.terminated
            and not is_close(update.reward, step.reward)
        ):
            self._find_next_value(update, step)
        is_single = (
            update.paid[1] in (None, step) and update.next_state in (None, step.next_state)
        ) or (update.paid[1] is step and (not update.is_misplaced or step is update.latest))
        update.last = last = step if is_single else self.windows.find_last(update, step)
        if last is not step and self.matching.keys_are_observations:
            update.is_misplaced = update.is_misplaced or update.next_state not in (
                None,
                last.next_state,
            )
        update.is_first = self not in step.updates
        return True

    def _find_next_value(self, update: Update, step: Step) -> None:
        """A next value whose origin was lost, as in a cache, is known by being the row's best."""
        key, gamma = (
            self.matching.key_of(step.next_state),
            self.parameters.gamma or self.first_gamma,
        )
        row = None if key is None else self.memory.row(update.side, key)
        if (
            row
            and isinstance(key, int)
            and is_close(update.reward, step.reward + gamma * max(row.values()))
        ):
            values = list(row.values())
            update.read = Read(update.side, key, None, "max", max(values), None, None)
            update.next_state, update.next_values, update.discount = key, values, gamma
            update.reward, update.rewards = step.reward, (step.reward,)

    def _ends_an_episode(self, update: Update) -> bool:
        """Whether a write that reads no next value is an update, and not set-up or tidying."""
        step, form = update.step, update.form
        if update.after != update.after and not form.olds:
            return False
        if step is not None and not update.is_misplaced:
            if form.olds or (update.last and update.last.is_last and update.is_first):
                return form.has_reward or update.is_first
            if (
                update.held is None
                and is_close(update.after, step.reward)
                and update.paid[0] is step
            ):
                step.updates.setdefault(None, update)
            return update.held is not None and update.paid[0] is not None
        if (
            form.olds
            and form.has_reward
            and (form in self.usual or update.step_size == self.parameters.alpha)
        ):
            return True
        follows = any(earlier.next_state == update.state for earlier in self._recent)
        return (
            not self.matching.has_steps
            and follows
            and update.held is not None
            and form.has_reward
            and abs(update.after) != float("inf")
        )

    def _settle_burst(self) -> None:
        """Learning goes on, so the writes in between were ends of episodes, or else stray."""
        burst, self._burst = self._burst, []
        for update in burst:
            is_update = len(burst) <= _LONGEST_BURST and not self.matching.has_steps
            if (
                update.form.has_reward
                and update.form.olds
                and (is_update or update.paid[0] is not None)
            ) or (
                is_update
                and update.form.has_reward
                and update.held is not None
                and update.after not in (0, update.held)
                and abs(update.after) < 1e8
            ):
                self._judge(update)
            elif update.action in self.memory.cells(update.side, update.state):
                self.strays.source = update.source

    def _pass_over(self, update: Update) -> None:
        self.memory.write(update.side, update.state, update.action, update.before, update.after)
        if update.latest is not None and update.step is None:
            update.latest.updates.setdefault(None, update)

    def _judge(self, update: Update) -> None:
        self.count = update.count = self.count + 1
        step, earlier, later = update.step, None, None
        if step is not None and update.last is not None:
            self.matched_count += 1
            if update.is_first:
                step.updates[self] = update
                if self not in step.episode.learners:
                    step.episode.learners.add(self)
                    self._breaks += 1
                earlier = step.before.updates.get(self) if step.age and step.before else None
                later = step.following.updates.get(self) if step.following else None
        elif self.step_loop is not None:
            earlier = self.step_loop.place(update)
            self._breaks += update.is_first and earlier is None
        elif self._recent:
            earlier, later = self._neighbours(update)
        self._recent.append(update)
        update.is_linked = earlier is not None
        if not update.discount:
            self.masked_count += 1
        if update.form in self.usual:
            self.usual[update.form][0] += 1
        else:
            self.usual[update.form] = [1, update]
            self._engage(self._checks)
        if self.count == self._review_at:
            self._engage([check for check in self._checks if not check.has_seen_enough()])
        for see in self._seeing:
            see(update)
        if earlier is not None:
            for link in self._linking:
                link(earlier, update)
        if later is not None:
            for link in self._linking:
                link(update, later)
        self.memory.learn(update)
        for (state, action), (_, before, after) in update.spread.items() if update.spread else ():
            self.memory.write(update.side, state, action, before, after)
        if self.moved is None and update.after != update.before:
            self.moved = update

    def _neighbours(self, update: Update) -> tuple[Update | None, Update | None]:
        """With no steps to see, the updates of the step before and the step after."""
        previous = self._recent[-1]
        self.repeated_states += previous.state == update.state
        if self.matching.has_steps:
            return None, None
        update.is_first = True
        if self.matching.lag < 0:
            if update.next_state == previous.state:
                return None, previous
        elif (earlier := self._recent[0]).discount and earlier.next_state == update.state:
            return earlier, None
        self._breaks += 1
        return None, None

    def choose(self, record: Any) -> None:
        """Take a `CHOICE` record."""
        _, site, _, state, operator, picked, actions, values, scope = record
        read = Read(0, state, None, operator, 0.0, actions, values)
        self.acting.choose(site, scope, read, picked)
        if picked is not None and actions is not None:
            self.maxima.offer(read)

    def share_row(self, first: Hashable, second: Hashable) -> None:
        """Two states were seen to have one row object."""
        if self._recent and not self.suspicions.has("storage"):
            name = self.suspicions.name_of
            observed = f"rows that states {name(first)} and {name(second)} have between them"
            self.suspicions.accuse_of_value(
                tables.SHARED_ROWS, self._recent[-1], "a row for each state", observed, 1.0
            )

    def misread_estimate(self, update: Update, estimate: Read) -> None:
        """A write that subtracts some other value in place of its own."""
        fault = arithmetic.OTHER_VALUE_SUBTRACTED
        if estimate.operator == "cell" and estimate.side != update.side:
            fault = successors.OLD_FROM_OTHER
        elif estimate.operator == "cell" and estimate.action == update.action:
            fault = successors.wrong_row("the old value is read from another state's row")
        update.count, update.rounding = self.count + 1, self._rounding
        self.suspicions.accuse(fault, update, update.with_operands(trace=None))

    def with_next_row(
        self, update: Update, key: Hashable, step: Step | None = None, **others: Any
    ) -> Backup | None:
        """The update as it would be, had it read this row as it now stands."""
        side = update.read.side if update.read else update.side
        row = None if key is None else self.memory.row(side, key)
        if row and step is not None and step.next_legal is not None and self.maxima.keeps_to_mask:
            row = {a: v for a, v in row.items() if isinstance(a, int) and step.next_legal[a]}
        better = min if self.operators.minimum else max
        return (
            update.with_operands(next_values=list(row.values()), better=better, **others)
            if row
            else None
        )

    def terminal_rows_are_not_zero(self) -> bool:
        """Whether a terminal state's row would hold a first value other than 0."""
        return self.memory.starts_off_zero and not self._has_zero_row

    def is_stock(self) -> bool:
        """Whether it learns from a library's environment or a probe."""
        return self.matching.has_steps and any(
            lane.is_stock for lane in self.experience.lanes.values()
        )

    def episodes(self) -> int:
        """How many episodes there have been so far."""
        return self._breaks + (not self.matching.has_steps)

    def conclude(self) -> None:
        """Let every check speak, and drop the findings that only echo another."""
        for update in self._burst[:2] if len(self._burst) <= 2 else ():
            if update.form in self.usual:
                self._judge(update)
        later = (self.acting, self.maxima, self.parameters, self.strays)
        for check in [each for each in self._checks if each not in later] + list(later):
            check.conclude()
        suspicions = self.suspicions
        if tables.SHARED_ROWS in suspicions.findings or tables.SHARED_KEY in suspicions.findings:
            suspicions.withdraw(*(FAULT_CLASSES.keys() - _OF_ANY_TABLE))
        if suspicions.has("episode-leak") and self.windows.has_leaked:
            suspicions.withdraw("action-timing", "truncation-as-terminal", "bootstrap-dropped")
        if suspicions.has("double-not-double"):
            suspicions.withdraw("wrong-successor-operator")
        is_displaced = suspicions.has("wrong-state", "storage", "episode-leak")
        if is_displaced and not self.memory.starts_off_zero:
            suspicions.withdraw("bootstraps-past-terminal")
        if suspicions.has("wrong-state", "action-timing"):
            suspicions.withdraw(
                "exploration", "illegal-action", "action-selection", "skipped-update"
            )
        if suspicions.has("reward-misplaced"):
            suspicions.withdraw("skipped-update")
        if suspicions.has("exploration", "skipped-update", "last-step-dropped"):
            suspicions.findings.pop(successors.NEVER_PLAYABLE, None)
        if suspicions.has("skipped-update", "storage", "not-finite"):
            suspicions.withdraw("exploration")
        if len({fault.id for fault in suspicions.findings}) > 1:
            suspicions.withdraw("unexplained")
