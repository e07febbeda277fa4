import subprocess
import sys

from hypothesis import strategies as st

from qoracle.oracle.search import smallest_departure

LISTING = """
import sys
from qoracle.oracle.search import smallest_departure
from qoracle.strategies import mdps

if sys.argv[1:]:
    import literals
smallest_departure(mdps(), lambda m: print([m.outcomes(*pair) for pair in m.pairs()]), seconds=1e9)
"""


def test_the_departure_is_shrunk():
    assert smallest_departure(st.integers(0, 99), lambda n: n if n > 41 else None) == 42


def test_the_cases_do_not_depend_on_the_code_that_is_loaded(tmp_path):
    (tmp_path / "literals.py").write_text(f"NUMBERS = {[*range(-300, 300), 0.25, 'text']}")
    alone, beside = (
        subprocess.check_output([sys.executable, "-c", LISTING, *words], cwd=tmp_path)
        for words in ([], ["literals"])
    )
    assert alone == beside
    assert alone.count(b"\n") == 100
    assert not (tmp_path / ".hypothesis").exists()
