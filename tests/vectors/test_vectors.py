import json
from fractions import Fraction

import jsonschema
import numpy as np
import pytest

from qoracle.oracle.inference.one_update import Update, faulty_updates
from qoracle.vectors.batches import EQUATIONS
from qoracle.vectors.document import all_vectors, document, schema
from qoracle_spec.clauses import CLAUSES, deep
from tests.batches.functions import SOURCES
from tests.edited_source import edited

PRINTED = json.loads(json.dumps(document()))


def floats_of(equation):
    vectors = [vector for vector in PRINTED["vectors"] if vector["equation"] == equation]
    assert vectors
    return [vector["floats"] | {"catches": vector["catches"]} for vector in vectors]


def leaves(value):
    if isinstance(value, dict | list):
        items = value.values() if isinstance(value, dict) else value
        return [leaf for item in items for leaf in leaves(item)]
    return [value]


def test_the_command_prints_one_object_that_fits_its_schema(cli):
    assert json.loads(cli("vectors").stdout) == PRINTED
    assert json.loads(cli("vectors", "--json").stdout) == PRINTED
    jsonschema.validate(PRINTED, json.loads(cli("vectors", "--schema").stdout))


@pytest.mark.parametrize(
    "damage", [{"after": {"q": [[0.5]]}}, {"after": {"q": "0.5"}}, {"catches": ["typo"]}, {"x": 1}]
)
def test_the_schema_refuses_a_damaged_vector(damage):
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(PRINTED | {"vectors": [PRINTED["vectors"][0] | damage]}, schema())


def test_each_float_is_exactly_its_string_even_in_float32():
    for vector in PRINTED["vectors"]:
        exact = leaves([vector[part] for part in vector["floats"]])
        for text, number in zip(exact, leaves(vector["floats"]), strict=True):
            assert Fraction(text) == number == float(np.float32(number)), vector["id"]


def test_every_deep_equation_has_a_vector():
    tested = {vector["clause"] for vector in PRINTED["vectors"]}
    assert {clause.id for clause in deep.CLAUSES if clause.function} <= tested <= set(CLAUSES)


@pytest.mark.parametrize("number", [float, np.float32])
def test_an_independent_update_reproduces_every_table_to_the_bit(number):
    for vector in floats_of("q-learning"):
        q, step = np.array(vector["before"]["q"], number), vector["input"]
        reward, alpha, gamma = (number(step[name]) for name in ("reward", "alpha", "gamma"))
        best = 0 if step["terminated"] else q[step["next_state"], step["next_legal"]].max()
        cell = step["state"], step["action"]
        q[cell] = (1 - alpha) * q[cell] + alpha * (reward + gamma * best)
        assert q.tolist() == vector["after"]["q"]


@pytest.mark.parametrize("kind", SOURCES)
def test_independent_batched_functions_reproduce_their_vectors(kind):
    function = edited(SOURCES[kind], "f")
    for vector in floats_of(kind.replace("targets", "dqn")):
        result = function(**{name: np.array(value) for name, value in vector["input"].items()})
        assert np.array(result).tolist() == vector["after"]["result"]


@pytest.mark.parametrize(
    ("name", "after"),
    [
        ("semi-gradient/1", ["4", "-5/4", "-11/2"]),
        ("hard-update/2", ["5", "1/2"]),
        ("hard-update/3", ["1", "-2"]),
        ("polyak-update/1", ["3/2", "-27/16"]),
        ("categorical-dueling/1", ["1/2", "1/4", "1/8", "1/8", "1/8", "1/2", "1/8", "1/4"]),
        ("rainbow/3", ["0", "3/4", "1/4"]),
    ],
)
def test_vectors_that_are_small_enough_to_work_out_on_paper(name, after):
    (vector,) = [vector for vector in PRINTED["vectors"] if vector["id"] == name]
    assert leaves(vector["after"]) == after


def test_together_they_kill_every_fault_that_one_update_can_show():
    for fault, run in faulty_updates():
        killers = [
            vector
            for vector in floats_of("q-learning")
            if not np.allclose(
                run(Update(np.array(vector["before"]["q"]), **vector["input"])),
                vector["after"]["q"],
            )
        ]
        assert killers, fault.message
        assert all(fault.id in vector["catches"] for vector in killers)


@pytest.mark.parametrize("equation", EQUATIONS, ids=lambda equation: equation.name)
def test_together_they_kill_every_listed_fault_of_a_batch(equation):
    vectors = [vector for vector in all_vectors() if vector.equation == equation.name]
    caught = {fault for vector in vectors for fault in vector.catches}
    assert caught == {each.fault for each in equation.variations if each.fault}


def test_a_vector_lists_only_what_it_catches():
    for vector in floats_of("q-learning"):
        step = vector["input"]
        cut_short = step["truncated"] and not step["terminated"]
        assert ("truncation-as-terminal" in vector["catches"]) == cut_short
        assert ("bootstraps-past-terminal" in vector["catches"]) >= step["terminated"]
