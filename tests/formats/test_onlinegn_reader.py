import pytest

from gnsim import DataError, RunError
from gnsim.formats import read

ROOMY = {id: {"capacity": 9} for id in "abcd"}


def test_every_token_moves_that_can_and_arcs_are_refilled_each_step(onlinegn, simulate):
    sim = simulate(onlinegn([("a", "c", None, 2), ("a", "d", None, 1)], places=ROOMY, tokens="aaaaa"))
    sim.step()
    assert [len(sim[place]) for place in "acd"] == [2, 2, 1]
    sim.run()
    assert [len(sim[place]) for place in "acd"] == [0, 4, 1]


def test_missing_null_and_zero_count_as_one(onlinegn, load):
    places = {"a": {"capacity": 0, "priority": None}, "c": {"name": "c_", "_id": "67fd"}}
    net = load(onlinegn([("a", "c", None, 0)], places=places, priority=0, name="Z_1"))
    assert [(place.name, place.capacity, place.priority) for place in net.places] == [
        ("a", 1, 1),
        ("c_", 1, 1),
    ]
    assert (net.transition("Z1").arc_capacities(), net.transition("Z1").priority) == ({("a", "c_"): 1}, 1)


def test_each_row_keeps_the_order_of_its_cells(onlinegn, simulate):
    sim = simulate(onlinegn([("b", "d"), ("a", "c"), ("a", "d")]))
    sim.step()
    assert len(sim["c"]) == 1
    contrary = read(onlinegn([("b", "d"), ("b", "c"), ("a", "c"), ("a", "d")]))
    assert "each had its own" in contrary.dropped[0]


def test_a_split_function_stops_the_run_just_when_it_would_be_asked(onlinegn, simulate):
    cells = [("a", "c"), ("a", "d")]
    simulate(onlinegn(cells, splitFunction="fork", tokens="ad")).run()  # d is full
    path = onlinegn(cells, splitFunction="fork")
    with pytest.raises(RunError, match="could go to c and to d"):
        simulate(path).step()
    assert "split function 'fork'" in read(path).to_port[0]


def test_a_characteristic_function_is_applied_to_loops_too(onlinegn, simulate):
    path = onlinegn([("a", "a")], places={"a": {"charFunc": "count"}})
    with pytest.raises(RunError, match="'count' is not yet ported"):
        simulate(path).step()
    assert "loop when the place is full" in " ".join(read(path).dropped)


def test_our_own_constants_need_no_porting_unless_they_were_changed(onlinegn):
    for body, cell in (("return false;", False), ("return token.late;", "gnsimFalse")):
        code = f"this.globalObj = {{\n  gnsimFalse: function () {{ {body} }},\n}};"
        found = read(onlinegn([("a", "c", "gnsimFalse")], code=code)).net.transitions[0].predicates["a", "c"]
        assert getattr(found, "text", found) == cell


def test_unused_places_and_unknown_keys_are_listed(onlinegn):
    assert read(onlinegn(places={"a": {"capasity": 2}})).dropped == (
        "Position '$.genNetRaw.places[0]': 'capasity' is ignored, as in OnlineGN.",
        "Places 'b', 'd': left out, since no transition or token uses it.",
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cells": [("a", "x")]}, "transitions[0].data[0].target: There is no place with the id 'x'"),
        ({"cells": [("a", "c"), ("a", "c")]}, "transitions[0].data[1]: The cell from 'a' to 'c' is a dup"),
        ({"cells": []}, "transitions: The net has no transition"),
        ({"tokens": ["x"]}, "tokens[0].host: There is no place"),
        ({"tokens": [{}]}, "tokens[0].host: Field required"),
        ({"places": {"b": {"id": "a"}}}, "places[1].id: The id 'a' is a duplicate of that at $.genNetRaw.pl"),
        ({"places": {"b": {"capacity": -2}}}, "places[1].capacity: Input should be greater"),
        ({"priority": float("nan")}, "transitions[0].priority: Input should be a finite number"),
    ],
)
def test_a_mistake_is_reported_with_its_path(onlinegn, options, message):
    with pytest.raises(DataError) as error:
        read(onlinegn(**options))
    assert f"small.json, $.genNetRaw.{message}" in str(error.value)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b'{\n  "genNetRaw": {,}', "line 2, column 17: Cannot read the JSON"),
        (b"[" * 100_000, "line 1, column 51: .*limit of 50 levels"),
        (b'{\n"code": "\xe9"}', "line 2: The text is not UTF-8"),
        (b"[]", r"\$: Input should be an object"),
        (b'{"name": "package"}', r"\$.genNetRaw: Field required"),
    ],
    ids=["malformed", "deep", "encoding", "list", "other"],
)
def test_what_is_no_model_is_refused(tmp_path, data, message):
    (tmp_path / "net.json").write_bytes(data)
    with pytest.raises(DataError, match=message):
        read(tmp_path / "net.json")
