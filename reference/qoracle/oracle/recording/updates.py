"""Recording one write to one cell: whether its container is a learning table, and what to send."""

from __future__ import annotations

from operator import itemgetter
from typing import Any, Callable

from .. import records
from ..records import NUMBER, OWN, READ, WRITE
from .aftermath import Stack, current_stack, loops_around
from .expressions import Expression, reads_from, resolved
from .notes import ARRAY, CALC, CELL, CHANGED, FLOAT, READ_WEIGHT, REDUCED, ROW, Note, notes, types
from .sites import branches_feeding, passes, sites
from .stream import stream
from .tables import Path, Table, locate, table_for

# The first writes come by every path that the training loop has to them.
_WRITES_LOCATED = 40
_MOST_LOOPS = 8


class _Run:
    """What is remembered from one write to the next.

    Attributes:
        turns: How often a variable was flipped, as a game's turn is.
        visited: The observations and actions of the latest steps.
        feeding: The branches that feed an update.
    """

    def __init__(self) -> None:
        self.begin()

    def begin(self) -> None:
        self.shapes: dict[tuple[int, ...], int] = {}
        self.sent_sites: set[int] = set()
        self.feeding: set[int] = set()
        self.previous: tuple[Any, ...] | None = None
        self.visited: set[tuple[Any, Any]] = set()
        self.rows_apart: list[Any] = []
        self.row_sites: set[int] = set()
        self.stacks: list[Stack] = []
        self.loops: list[int] = []
        self.passes: Callable[[list[int]], Any] = lambda _: ()
        self.turns = 0


run = _Run()


def record(
    site: int, container: Any, key: Any, before: Any, after: Any, value: Any, note: Note
) -> bool:
    """Record a write if its container learns, and say whether it does."""
    try:
        root, table, path = locate(container, key)
        if table is not None and table.number and table.bootstraps and not sites[site].follows:
            # The usual write: to a table that is known, and from nothing that is new.
            expression, layout = Expression(root, table, path), table.action_axes
            expression.container, expression.key = container, key
            expression.add(value, note)
            if (expression.reads or not expression.strangers) and table.action_axes is layout:
                _send_write(site, container, key, before, after, note, expression)
                return True
        return _record(site, container, key, before, after, value, note)
    except Exception:
        stream.fail()
        return False


def _record(
    site: int, container: Any, key: Any, before: Any, after: Any, value: Any, note: Note
) -> bool:
    root, table, path = locate(container, key)
    if table is None:
        if id(root) in notes and notes[id(root)][2] >= CALC:
            cell = resolved((after, READ_WEIGHT, CELL, container, key))
            is_view = cell[2] == CELL and cell[3] is not container and container.base is not None
            return is_view and _record(site, cell[3], cell[4], before, after, value, note)
        if types[type(value)] != FLOAT and not note[1] and type(value) is int:
            return False
        table = table_for(root)
        # Whole numbers in a list or a dict are noted only from now on, so this write may lack some.
        if types[type(root)] != ARRAY and (before is None or type(before) is int):
            return False
    if not table.number and not note[1] and not run.visited:
        return False
    if len(path) == 1 and not table.bootstraps and _joins_rows(site, root, note):
        return _record(site, container, key, before, after, value, note)
    if sites[site].follows and run.previous is not None:
        before, note = _continued(site, container, key, before, note)
    expression = expression_of(root, table, path, value, note)
    if not table.number:
        if not _learns(expression):
            _hold(container, key, note, table)
            run.previous = site, container, key, before, note, None
            return False
        table.start_learning(root, sites[site].operands[0])
    _send_write(site, container, key, before, after, note, expression)
    return True


def _send_write(
    site: int, container: Any, key: Any, before: Any, after: Any, note: Note, expression: Expression
) -> None:
    root, table = expression.root, expression.table
    state, action = table.cell(expression.path)
    if container is not root and table.shape is None:
        written = table.written_rows.get(id(container))
        if written is None:
            _note_row(table, container, state)
        elif written[0] != state:
            _note_sharing(table, container, state)
    send(site, expression, state, action, None if before is None else float(before), float(after))
    run.previous = site, container, key, before, note, stream.batch[-1]


def expression_of(root: Any, table: Table, path: Path, value: Any, note: Note) -> Expression:
    """How a value came about. The first write that reads a row may change how cells are named."""
    layout, expression = table.action_axes, Expression(root, table, path)
    expression.add(value, note)
    if (expression.strangers and expression.adopt_stranger()) or table.action_axes is not layout:
        return expression_of(root, table, path, value, note)
    if not table.bootstraps:
        table.bootstraps = any(read[3] != "index" for read in expression.reads)
    return expression


def correct_last(after: float) -> None:
    """The value that the table's type made of the last write."""
    sent = stream.batch[-1]
    stream.batch[-1] = (*sent[:6], after, *sent[7:])
    assert run.previous is not None
    run.previous = (*run.previous[:-1], stream.batch[-1])


def _learns(expression: Expression) -> bool:
    """A counter or a trace is its old value and one more operand; a table is more than that."""
    tokens = expression.tokens
    if expression.reads or tokens.count(OWN) > 1:
        return len(tokens) > 1
    if len(expression.path) < 2:
        return False
    if OWN in tokens:
        return len(tokens) > 3
    return tokens == [NUMBER] and expression.table.cell(expression.path) in run.visited


def _hold(container: Any, key: Any, note: Note, table: Table) -> None:
    """An array keeps no identity, so the origin of a value that is parked in one is kept here."""
    if (
        types[type(container)] == ARRAY
        and container.ndim == 1
        and note[1]
        and not reads_from(note, container)
    ):
        table.held[int(key if type(key) is not tuple else key[0]) % len(container)] = note


def _continued(site: int, container: Any, key: Any, before: Any, note: Note) -> tuple[Any, Note]:
    """An update in several statements is one write: the earlier record gives way to the whole."""
    assert run.previous is not None
    earlier_site, earlier_container, earlier_key, first, earlier, sent = run.previous
    is_last = sent is None or (
        stream.batch and stream.batch[-1] is sent and stream.last_step is None
    )
    if not is_last or earlier_site not in sites[site].follows or earlier[1] < READ_WEIGHT:
        return before, note
    address = locate(container, key)[::2]
    if locate(earlier_container, earlier_key)[2] != address[1]:
        return before, note
    uses: list[Note] = []
    replacement: Note = earlier

    def substituted(part: Note) -> Note:
        if part[2] == CELL and not uses and part[0] == before:
            root, _, path = locate(part[3], part[4])
            if root is address[0] and path == address[1]:
                uses.append(part)
                return replacement
        if part[2] == CALC:
            return (*part[:5], [substituted(each) for each in part[5]])
        return (*part[:4], substituted(part[4])) if part[2] == CHANGED else part

    whole = substituted(note)
    if not uses:
        return before, note
    if sent is not None:
        stream.batch.pop()
    return first, whole


def _joins_rows(site: int, row: Any, note: Note) -> bool:
    """Rows that belong to separate objects, one for each state, are gathered into one table."""
    gathered, own_reads = run.rows_apart, sum(part is row for part in _cells_read(note))
    others = [
        each for each in _rows_read(note) if type(each) is type(row) and len(each) == len(row)
    ]
    roots = [(each, locate(each, ())[0]) for each in others]
    if (not own_reads and not others) or any(
        root is not each and root is not gathered for each, root in roots
    ):
        return False
    if not others and not (gathered and (site in run.row_sites or own_reads > 1)):
        return False
    if not gathered:
        table_for(gathered)
    run.row_sites.add(site)
    for each in (row, *others):
        _, table, _ = locate(each, ())
        if table is not notes[id(gathered)][3]:
            if table is not None and table.number:
                stream.add((records.REMARK, "forget", table.number))
            notes[id(each)] = each, READ_WEIGHT, ROW, gathered, len(gathered)
            gathered.append(each)
    return True


def _rows_read(note: Note) -> list[Any]:
    if note[2] == REDUCED:
        return [note[4]] if note[3] in ("max", "min") else []
    return [row for part in note[5] for row in _rows_read(part)] if note[2] == CALC else []


def _cells_read(note: Note) -> list[Any]:
    if note[2] == CALC:
        return [row for part in note[5] for row in _cells_read(part)]
    return [note[3]] if note[2] == CELL else []


def _note_row(table: Table, row: Any, state: int) -> None:
    note = notes[id(row)]
    if types[type(note[3])] != ARRAY:
        table.written_rows[id(row)] = state, note


def _note_sharing(table: Table, row: Any, state: int) -> None:
    """One row object under two states: it is shared if the first state still has it."""
    other, (_, _, _, container, key) = table.written_rows[id(row)]
    now = notes[id(row)]
    still = dict.get(container, key) if isinstance(container, dict) else container[key]
    if still is row and (
        now[3] is not container or locate(*now[3:])[2] != locate(container, key)[2]
    ):
        stream.add((records.REMARK, "shared", (table.number, other, state)))
    elif still is not row:
        _note_row(table, row, state)


def send(
    site: int, expression: Expression, state: Any, action: Any, before: Any, after: float
) -> None:
    """Queue the write, after anything that it is the first to mention."""
    table, tokens = expression.table, (site, *expression.tokens)
    shape = run.shapes.get(tokens)
    if shape is None:
        shape = run.shapes[tokens] = len(run.shapes)
        _announce(shape, tokens)
    if len(stream.batch) >= stream.due:
        stream.flush()
    stream.writes += 1
    if stream.writes < _WRITES_LOCATED and not run.visited:
        _note_loops()
    numbers, reads = list(map(float, expression.numbers)), expression.reads
    stream.add(
        (
            WRITE,
            table.number,
            table.side,
            state,
            action,
            before,
            after,
            shape,
            numbers,
            reads,
            expression.first,
            expression.last,
            run.turns,
            run.passes(passes),
        )
    )


def _note_loops() -> None:
    for place in loops_around(current_stack()):
        if place not in run.loops and len(run.loops) < 2 * _MOST_LOOPS:
            run.loops += place, place + 1
            run.passes = itemgetter(*run.loops)


def _announce(shape: int, tokens: tuple[int, ...]) -> None:
    counts = {at + 1 for at, token in enumerate(tokens) if token == records.TOTAL}
    used = {token for at, token in enumerate(tokens) if token >= 0 and at not in counts}
    for number in used - run.sent_sites:
        site = sites[number]
        where = site.file, site.line, site.text()
        stream.add(
            (records.SITE, number, *where, site.template, site.defined_operands(), site.is_guarded)
        )
        run.feeding |= branches_feeding(site)
    if tokens[0] not in run.sent_sites and READ in tokens:
        run.stacks.append(current_stack())
    run.sent_sites |= used
    stream.add((records.SHAPE, shape, tokens[1:], tokens[0]))
