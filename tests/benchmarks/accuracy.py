"""The oracle as a classifier: `python -m tests.benchmarks.accuracy [stability]`."""

import os
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stderr
from pathlib import Path

import qoracle
from tests.corpus.generated import subject
from tests.corpus.scoring import PASSING, Entry, entries

FOLDERS = ("functions", "held_out", "logs", "scripts", "targets")
# The numbers below these were used while the oracle was written.
GENERATED = range(4000, 4200)
REPEATS = 20


class Generated(Entry):
    def __init__(self, number, seeded=True):
        made = subject(number, faulty=number % 2, seeded=seeded)
        verdicts = ["wrong"] if made.faults else sorted(PASSING)
        label = {"subject": str(number), "args": [], "verdicts": verdicts, "also": []}
        super().__init__(Path("generated"), {**label, "faults": made.faults, "made": made})

    def report(self, scratch):
        made = self.label["made"]
        return qoracle.check(made.train(), rule=made.rule).to_json()


def report_of(entry):
    with (
        tempfile.TemporaryDirectory() as name,
        open(os.devnull, "w") as sink,
        redirect_stderr(sink),
    ):
        return entry.report(Path(name))


def share(flags):
    return f"{sum(flags)} ({sum(flags) / len(flags):.1%})"


def row(name, scored):
    faulty = [(entry, report) for entry, report in scored if entry.is_faulty]
    correct = [(entry, report) for entry, report in scored if entry.is_correct]
    cells = [
        name,
        len(faulty),
        share([report["verdict"] == "wrong" for _, report in faulty]),
        share([entry.agrees(report) for entry, report in faulty]),
        sum(report["verdict"] in PASSING for _, report in faulty),
        len(correct),
        share([e.agrees(r) and r["verdict"] != "inconclusive" for e, r in correct]),
        sum(report["verdict"] == "wrong" for _, report in correct),
    ]
    return f"| {' | '.join(map(str, cells))} |"


def accuracy(pool):
    print("| Set | Faulty | Detected | Named | Passed | Correct | Recognised | False alarms |")
    print("| --- " * 8 + "|")
    sets = {folder: entries(folder) for folder in FOLDERS}
    sets["generated"] = [Generated(number) for number in GENERATED]
    everything = []
    for name, subjects in sets.items():
        scored = list(zip(subjects, pool.map(report_of, subjects), strict=True))
        print(row(f"`{name}`", scored), flush=True)
        everything += scored
    print(row("All", everything), end="\n\n")
    for entry, report in everything:
        if not entry.agrees(report):
            found = [finding["id"] for finding in report["findings"]]
            print(f"- {entry}: {report['verdict']} {found}, not {sorted(entry.label['faults'])}")


def verdicts_over_repeats(entry):
    """Nothing, if two runs give the very same report: the subject then has no randomness."""
    reports = [report_of(entry) for _ in range(2)]
    if reports[0] == reports[1]:
        return []
    reports += [report_of(entry) for _ in range(REPEATS - 2)]
    return [report["verdict"] for report in reports]


def stability(pool):
    subjects = [e for name in FOLDERS[:2] for e in entries(name) if e.label["kind"] == "train"]
    subjects += [Generated(number, seeded=False) for number in GENERATED[:20]]
    runs = list(zip(subjects, pool.map(verdicts_over_repeats, subjects), strict=True))
    changed = [(entry, verdicts) for entry, verdicts in runs if len(set(verdicts)) > 1]
    count = sum(bool(verdicts) for _, verdicts in runs)
    print(f"{count} subjects with randomness, {REPEATS} runs each: {len(changed)} changed verdict.")
    for entry, verdicts in changed:
        print(f"- {entry}: { {verdict: verdicts.count(verdict) for verdict in set(verdicts)} }")


if __name__ == "__main__":
    with ProcessPoolExecutor() as workers:
        (stability if sys.argv[1:] == ["stability"] else accuracy)(workers)
