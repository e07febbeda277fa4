"""How a run ends, what it sends until then, and which interpreter runs it."""

import sys
import time

import pytest

from qoracle import InputError
from qoracle.oracle.running.subject import function_subject, script_subject

# A script that stands in for a task.
CHANNEL = (
    "import gc\nchannel = next(o for o in gc.get_objects() if type(o).__name__ == 'Channel')\n"
)


@pytest.mark.parametrize(
    ("source", "kind", "summary"),
    [
        ("import sys\nsys.exit()", "finished", "it ran to its end"),
        ("import sys\nsys.exit(3)", "exited", "it called exit(3)"),
        ("raise KeyboardInterrupt", "raised", "it raised KeyboardInterrupt"),
        ("def broken(:", "raised", "it raised SyntaxError"),
        ("import os\nos._exit(0)", "died", "its process ended with status 0"),
        ("import os\nos.kill(os.getpid(), 9)", "died", "its process ended with signal SIGKILL"),
        ("while True: input()", "raised", "it raised EOFError"),
    ],
)
def test_each_ending_is_named(project, source, kind, summary):
    ending = project.run(source, quiet=True)
    assert (ending.kind, ending.summary) == (kind, summary)


def test_a_traceback_has_the_users_paths_and_none_of_our_frames(project):
    project.write({"loader.py": "try:\n    open('x.csv')\nexcept OSError:\n    1 / 0"})
    shown = project.run("import loader").traceback
    assert [line.strip() for line in shown.splitlines() if "File " in line] == [
        f'File "{project.folder}/loader.py", line 2, in <module>',
        f'File "{project.folder}/train.py", line 1, in <module>',
        f'File "{project.folder}/loader.py", line 4, in <module>',
    ]
    assert "No such file or directory: 'x.csv'" in shown


def test_an_error_in_the_task_is_ours(project):
    ending = project.run("", task="running.child.tasks:outline")
    assert ending.kind == "internal"
    assert ending.summary.startswith("qoracle itself raised TypeError")


@pytest.mark.parametrize("hang", ["threading.Event().wait()", "sum(range(10**15))"])
def test_a_hang_is_shown_in_its_place_even_if_it_holds_the_interpreter(project, hang):
    ending = project.run(f"import threading\n{hang}", name="übung.py", seconds=0.5)
    assert (ending.kind, ending.summary[:26]) == ("timed-out", "it did not finish in 0.5 s")
    assert f'{project.folder}/übung.py", line 2, in <module>\n    {hang}\n' in ending.traceback


def test_what_was_sent_survives_the_deadline(project):
    source = f"{CHANNEL}for n in range(3): channel.send({{'n': n}})\nwhile True: pass"
    with project.started(source, seconds=0.5) as child:
        assert list(child) == [{"n": 0}, {"n": 1}, {"n": 2}]
        assert child.ending.kind == "timed-out"
        assert 0 < child.cpu_seconds() < 2


def test_a_slow_parent_holds_the_child_up_at_no_cost_to_it(project):
    source = f"{CHANNEL}for n in range(200): channel.send((n, bytes(100_000)))\nopen('done', 'w')"
    with project.started(source) as child:
        assert next(iter(child))[0] == 0
        child.allow(0.4)
        time.sleep(0.5)
        assert not list(project.temp.rglob("done"))
        assert [n for n, _ in child] == list(range(1, 200))
    assert child.ending.kind == "finished"


def test_waiting_for_the_parents_answer_costs_the_child_nothing(project):
    source = f"{CHANNEL}channel.send(1)\nchannel.send(channel.receive() + 1)"
    with project.started(source) as child:
        assert next(iter(child)) == 1
        child.allow(0.4)
        time.sleep(0.5)
        child.send(2)
        assert list(child) == [3]
    assert child.ending.kind == "finished"


def test_threads_may_send_and_forked_processes_do_not(project):
    source = f"""{CHANNEL}import os, threading
if hasattr(os, "fork") and not os.fork():
    channel.send("forked")
else:
    for n in range(4):
        threading.Thread(target=channel.send, args=[str(n) * 200_000]).start()
"""
    with project.started(source) as child:
        assert sorted(child) == [str(n) * 200_000 for n in range(4)]
    assert child.ending.kind == "finished"


def test_its_prints_go_to_standard_error_unless_it_is_quiet(project, capfd):
    project.passes("print('loud')")
    project.passes("print('soft')", quiet=True)
    assert tuple(capfd.readouterr()) == ("", "loud\n")


def test_nothing_waits_for_a_person(project):
    source = """
        import time, gymnasium, matplotlib
        matplotlib.use("TkAgg")
        import matplotlib.pyplot as plt
        env = gymnasium.make("FrozenLake-v1", render_mode="human")
        env.reset()
        env.step(0)
        assert env.render() is None and input("Press enter") == ""
        env = gymnasium.make("FrozenLake-v1", render_mode="ansi")
        env.reset()
        assert "FFF" in env.render()
        time.sleep(600)
        plt.pause(600)
        plt.show()
    """
    ending = project.run(source)
    assert ending.kind == "finished", ending.traceback


def test_tk_timers_fire_in_order_and_the_loop_returns(project):
    pytest.importorskip("tkinter")
    project.passes("""
        import tkinter
        root, fired = tkinter.Tcl(), []
        root.after(600_000, fired.append, "late")
        root.after(1, lambda: root.after(1, fired.append, "early"))
        root.after_cancel(root.after(5, fired.append, "cancelled"))
        root.mainloop()
        assert fired == ["early", "late"]
    """)


@pytest.mark.parametrize(
    ("first_line", "package"),
    [
        ("from .config import ALPHA", "course.agents"),
        ("from course.agents.config import ALPHA", "course.agents"),
        ("from config import ALPHA", None),
    ],
)
def test_a_module_of_a_package_runs_as_with_dash_m(project, first_line, package):
    project.write({"course/__init__.py": "", "course/agents/__init__.py": ""})
    project.write({"course/agents/config.py": "ALPHA = 0.5"})
    source = f"{first_line}\nassert (__name__, __package__) == ('__main__', {package!r})"
    project.passes(source, name="course/agents/train.py")


@pytest.mark.parametrize("name", ["rel.py", "absolute.py"])
def test_shared_package(project, shared, name):
    project.passes(None, name=shared / "subjects/environments/pkg" / name)


@pytest.mark.parametrize("python", ["3.9"], indirect=True)
def test_another_interpreter_needs_no_qoracle(project, python):
    ending = project.run(
        "import sys\nassert sys.version_info < (3, 10)\nimport qoracle", python=python
    )
    assert "No module named 'qoracle'" in ending.traceback


def test_an_environment_may_be_named_by_its_folder(project):
    project.passes(f"import sys\nassert sys.prefix == {sys.prefix!r}", python=sys.prefix)


@pytest.mark.parametrize("python", ["2.7", "3.8"], indirect=True)
def test_an_older_python_is_bad_input(project, python):
    with pytest.raises(InputError, match=r"it is Python \d\.\d, and a subject needs 3\.9 or later"):
        project.run("", python=python)
    assert not project.leftovers()


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("missing/python", "there is no such program"),
        ("./train.py", "it is not a program"),
        (".", "holds no Python environment"),
        ("true", "did not start as a Python interpreter"),
    ],
)
def test_what_is_no_interpreter_is_bad_input(project, path, message):
    with pytest.raises(InputError, match=f"--python {path}: .*{message}"):
        project.run("", python=path)


def test_what_cannot_be_read_is_bad_input(project):
    with pytest.raises(InputError, match=r"gone\.py: there is no such file"):
        script_subject("gone.py", [])
    with pytest.raises(InputError, match="there is no module 'a/b'"):
        function_subject("a/b:train")
