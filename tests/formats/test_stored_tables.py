import io
import json
import pickle
from collections import OrderedDict, defaultdict
from fractions import Fraction
from functools import partial
from pathlib import Path

import cloudpickle
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qoracle import InputError
from qoracle.formats.pickles import read_pickle
from qoracle.formats.tables import read_table

Q = np.array([[0.5, 1.0], [-2.25, 0.0], [3.0, 4.5], [1.5, 1.25]])
CELLS = {(str(s), str(a)): value for (s, a), value in np.ndenumerate(Q)}
ROWS = dict(enumerate(Q))


def cells(path):
    return {(str(s), str(a)): value for (s, a), value in read_table(path).items()}


def new_row():
    return [0.0, 0.0]


@pytest.mark.parametrize("protocol", [0, 2, 4, 5])
@pytest.mark.parametrize(
    "table",
    [
        Q,
        np.asfortranarray(Q.astype(">f4")),
        Q.astype(object),
        {(np.int64(s), a): value for (s, a), value in np.ndenumerate(Q)},
        defaultdict(float, np.ndenumerate(Q)),
        defaultdict(new_row, ROWS),
        defaultdict(partial(np.zeros, 2), ROWS),
        OrderedDict((s, list(map(Fraction, row))) for s, row in ROWS.items()),
        {"q_table": Q, "epsilon": 0.1, "rewards": [1, 2, 3]},
    ],
)
def test_what_people_pickle_is_read(table, protocol, write):
    assert cells(write(pickle.dumps(table, protocol), "q.pkl")) == CELLS


def test_a_pickled_array_keeps_its_transposed_axes():
    array = np.arange(24.0).reshape(2, 3, 4).transpose(1, 0, 2)
    assert np.array_equal(read_pickle(io.BytesIO(pickle.dumps(array, 5))), array)


def test_pickles_from_either_numpy_are_read(write):
    data = pickle.dumps(Q, 2).replace(b"numpy._core", b"numpy.core")
    assert cells(write(data, "q")) == CELLS
    assert cells(write(data.replace(b"numpy.core", b"numpy._core"), "q")) == CELLS


def test_a_lambda_factory_is_passed_over(write):
    table = defaultdict(lambda: np.zeros(Q.shape[1]), ROWS)
    assert cells(write(cloudpickle.dumps(table), "q.pkl")) == CELLS


def test_numpy_files(tmp_path):
    np.save(tmp_path / "array.npy", Q)
    np.save(tmp_path / "dict.npy", ROWS)
    np.savez(tmp_path / "one.npz", Q)
    np.savez_compressed(tmp_path / "named.npz", visits=Q * 0, Q=Q, gamma=0.9)
    np.savetxt(tmp_path / "spaces.txt", Q)
    assert [cells(path) for path in tmp_path.iterdir()] == [CELLS] * 5


def test_an_archive_with_several_arrays_is_asked_about(tmp_path):
    np.savez(tmp_path / "q.npz", first=Q, second=2 * Q)
    with pytest.raises(InputError, match="first, second; choose one with --key"):
        read_table(tmp_path / "q.npz")
    assert read_table(tmp_path / "q.npz", key="second")[0, 0] == 1


@pytest.mark.parametrize(
    "text",
    [
        pd.DataFrame(Q).to_csv(),
        pd.DataFrame(Q).to_csv(index=False),
        pd.DataFrame(Q).to_csv(header=False),
        pd.DataFrame(Q).to_csv(index=False, header=False),
        "Q table\n\n" + pd.DataFrame(Q).to_csv(index_label="State", sep=";", decimal=","),
        "s,a,q\n" + "".join(f"{s},{a},{value}\n" for (s, a), value in CELLS.items()),
        json.dumps(Q.tolist()),
        json.dumps({f"({s}, {a})": value for (s, a), value in CELLS.items()}),
        json.dumps([{"state": s, "action": a, "value": q} for (s, a), q in CELLS.items()]),
    ],
    ids=range(9),
)
def test_text_tables_need_no_model(text, write):
    assert cells(write(text, "q.txt")) == CELLS


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("q.csv", "0,0,1.5\n0,1,2.5\n1,0,3.5\n1,1,4.5\n", "ambiguous"),
        ("q.csv", "state,0,1\n0,1,2\n,3,4\n", "line 3: the state or the action is empty"),
        ("q.csv", "state,0,1\n0,1,2\n0,3,4\n", "lines 2 and 3 are both for 0"),
        ("q.csv", "state,0,1\n0,1,2\n1,3,#REF!\n", "line 3, cell [1, 1]: '#REF!' is not a number"),
        ("q.csv", "state,0,1\n", "a header but no rows"),
        ("q.json", "[1, 2]", "one value for each state"),
        ("q.json", "{}", "the table is empty"),
        ("q.npy", "1,2", "not a NumPy file"),
        ("q.npy", b"\x93NUMPY\x01\x00\x09", "not a whole, valid NumPy file"),
        ("q.npz", b"PK\x03\x04 cut short", "not a whole, valid .npz"),
        ("q.pkl", pickle.dumps(Q)[:-20], "not a whole, valid pickle"),
        ("q.pkl", pickle.dumps(pd.DataFrame(Q)), "to_csv"),
    ],
    ids=range(12),
)
def test_a_bad_table_is_refused_with_its_cause(name, content, cause, write):
    with pytest.raises(InputError) as caught:
        read_table(write(content, name))
    assert cause in str(caught.value)


class Toucher:
    def __init__(self, path):
        self.path = str(path)

    def __reduce__(self):
        return open, (self.path, "w")


@pytest.mark.parametrize("name", ["q.pkl", "q.npy", "q.npz"])
def test_no_file_gets_to_run_a_function(name, tmp_path):
    table = {0: [Toucher(tmp_path / "touched")]}
    save = {".pkl": lambda path, table: path.write_bytes(pickle.dumps(table)), ".npy": np.save}
    save.get(Path(name).suffix, np.savez)(tmp_path / name, table)
    with pytest.raises(InputError, match=r"would call _?io\.open"):
        read_table(tmp_path / name)
    assert not (tmp_path / "touched").exists()


def test_a_header_that_promises_too_much_is_refused(write):
    header = io.BytesIO()
    described = {"descr": "<f8", "fortran_order": False, "shape": (10**9, 10**9)}
    np.lib.format.write_array_header_1_0(header, described)
    with pytest.raises(InputError, match="limit"):
        read_table(write(header.getvalue(), "q.npy"))


@settings(max_examples=150)
@given(st.data())
def test_a_damaged_pickle_is_read_or_refused(data):
    damaged = bytearray(pickle.dumps({(0, np.int64(1)): Q[0], 1: Q[1].astype(object)}, 4))
    damaged[data.draw(st.integers(11, len(damaged) - 1))] = data.draw(st.integers(0, 100))
    try:
        read_pickle(io.BytesIO(damaged))
    except InputError as error:
        assert "pickle" in str(error) or "array" in str(error)


def object_array(first, second):
    array = np.empty(2, object)
    array[0], array[1] = first, second
    return array


@pytest.mark.parametrize(
    "pair", [lambda *both: list(both), lambda *both: both, lambda a, b: {0: a, 1: b}, object_array]
)
def test_a_small_pickle_that_unfolds_to_billions_of_cells_is_refused_unread(pair):
    table = 0.0
    for _ in range(31):
        table = pair(table, table)
    with pytest.raises(InputError, match="repeats the same lists"):
        read_pickle(io.BytesIO(pickle.dumps(table)))


def test_a_pickle_may_repeat_a_row_but_not_hold_itself():
    rows = [[0.0] * 6] * 500
    assert read_pickle(io.BytesIO(pickle.dumps(rows))) == rows
    rows = []
    rows.append(rows)
    with pytest.raises(InputError, match="levels of nesting"):
        read_pickle(io.BytesIO(pickle.dumps(rows)))
