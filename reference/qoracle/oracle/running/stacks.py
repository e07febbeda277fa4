"""Where a subject was when it hung or died, from what `faulthandler` wrote."""

import linecache
import re
from traceback import StackSummary

from qoracle.oracle.running.child.tracebacks import is_shown
from qoracle.oracle.running.subject import Subject

_THREAD = re.compile(r"^(?:Current thread|Thread|Stack) .*most recent call first.*$", re.MULTILINE)
_FRAME = re.compile(r'^  File "(.*)", line (\d+) in (.*)$', re.MULTILINE)
_ESCAPE = re.compile(r"\\(?:x([89a-f][0-9a-f])|u([0-9a-f]{4})|U([0-9a-f]{8}))")


def main_stack(dump: str, subject: Subject) -> str:
    """The frames of the main thread, which is written last, as a traceback shows them."""
    text = _ESCAPE.sub(lambda code: chr(int(code[0][2:], 16)), _THREAD.split(dump)[-1])
    frames = [
        (file, int(line), function, _source_line(file, int(line), subject))
        for file, line, function in reversed(_FRAME.findall(text))
        if is_shown(file)
    ]
    return "".join(StackSummary.from_list(frames).format())


def _source_line(file: str, number: int, subject: Subject) -> str:
    for cell in subject.cells or ():
        if subject.path and file.endswith(f"{subject.path.name}, cell {cell.number}"):
            return "".join(cell.source.split("\n")[number - 1 : number]).strip()
    return linecache.getline(file, number).strip()
