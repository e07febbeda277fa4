"""The fault catalogue: each class with its forms, and a witness from checking faulty code."""

from collections.abc import Iterator, Sequence
from inspect import getsource
from pkgutil import resolve_name

from docs.generator.fault_forms import BLANK, all_faults
from docs.generator.links import clause_link
from docs.generator.markdown import bullets, fenced, page, prose, table
from qoracle import check
from qoracle.oracle.faults import FAULT_CLASSES, Fault
from qoracle.oracle.rendering import finding_text

_INTRODUCTION = f"""\
Each finding of `qoracle check` has one of these ids, and a message that names the particular form.
In the lists of forms, `{BLANK}` stands for words or numbers that depend on the code. Not every kind
of subject can show every form.

Each class has an example from [`faults.py`](examples/faults.py), with the finding that checking it
gives."""

_CLAIMED_RULES = {
    "bootstraps-past-terminal": "dqn",
    "double-not-double": "double-dqn",
    "target-network": "dqn",
    "error-clipping": "dqn",
    "batch-axis": "dqn",
    "parameter-mismatch": "dqn",
    "trace-decay": "sarsa-lambda",
}


def catalogue_page() -> str:
    """The whole catalogue."""
    rows = [[f"[`{name}`](#{name})", prose(meaning)] for name, meaning in FAULT_CLASSES.items()]
    blocks = [_INTRODUCTION, table(["id", "Meaning"], rows)]
    faults = all_faults()
    for name, meaning in FAULT_CLASSES.items():
        forms = [fault for fault in faults if fault.id == name]
        blocks += [f"## {name}", prose(meaning), *_witness(name), *_forms(forms)]
    return page("The fault catalogue", blocks)


def _forms(forms: Sequence[Fault]) -> Iterator[str]:
    """Each form once. The clause that it breaks can depend on the kind of subject."""
    by_clauses: dict[tuple[str, ...], list[str]] = {}
    for message in dict.fromkeys(fault.message for fault in forms):
        clauses = {fault.clause for fault in forms if fault.message == message}
        by_clauses.setdefault(tuple(sorted(clauses)), []).append(prose(message))
    for clause_ids, messages in by_clauses.items():
        links = " or ".join(clause_link(clause, "specification/") for clause in clause_ids)
        yield f"Forms that break {links}:"
        yield bullets(messages)


def _witness(name: str) -> Iterator[str]:
    subject = resolve_name(f"docs.examples.faults:{name.replace('-', '_')}")
    rule = _CLAIMED_RULES.get(name)
    report = check(subject, rule=rule) if rule else check(subject)
    if {finding.id for finding in report.findings} != {name}:
        raise AssertionError(f"the example of {name} does not show just that fault:\n\n{report}")
    options = f" --rule {rule}" if rule else ""
    yield fenced("py", getsource(subject))
    command = f"$ qoracle check faults.py:{subject.__name__}{options}"
    yield fenced("text", f"{command}\n{finding_text(report.findings[0])}")
