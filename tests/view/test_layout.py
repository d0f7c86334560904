"""The geometry of the pictures: nothing overlaps, and few arcs cross."""

import itertools
import random

import pytest
from small_nets import awkward_net

from gnsim import GNError, Net, Place, Token, Transition, load
from gnsim.view.layout import geometry, lay_out

R = geometry.RADIUS


def net_of(count, links, loose=(), name=lambda n: f"L{n}"):
    """A net with a place for each link (from, to); None at one end leaves that end free."""
    inputs, outputs = [[] for _ in range(count)], [[] for _ in range(count)]
    for number, (source, target) in enumerate([*links, *loose]):
        for lists, index in ((outputs, source), (inputs, target)):
            if index is not None:
                lists[index].append(name(number))
    matrices = (
        {row: dict.fromkeys(outputs[z] or [f"out{z}"], True) for row in inputs[z] or [f"in{z}"]}
        for z in range(count)
    )
    return Net("generated", transitions=[Transition(f"Z{z}", matrix) for z, matrix in enumerate(matrices)])


def tangled(seed, places=None):
    rng = random.Random(seed)
    places = places or rng.randint(3, 60)
    count = max(1, places // rng.randint(3, 5))
    links = [tuple(rng.choice([None, *range(count)]) for _ in "ab") for _ in range(places)]
    names = [rng.choice(["L", "L", "Wide Wω ", "место "]) + str(number) for number in range(places)]
    return net_of(count, links, name=names.__getitem__)


def nested(seed):
    """Chains, branches that part and meet again, and feedback round whole parts: none needs a crossing."""
    rng, links, numbers = random.Random(seed), [], itertools.count()

    def part(depth, may_feed_back):
        if depth == 0 or rng.random() < 0.2:
            return (next(numbers),) * 2
        if rng.random() < 0.6:
            (first, a), (b, last) = part(depth - 1, may_feed_back), part(depth - 1, may_feed_back)
            links.append((a, b))
        else:
            first, branches, last = next(numbers), [part(depth - 1, False) for _ in "ab"], next(numbers)
            links.extend(link for a, b in branches for link in ((first, a), (b, last)))
        if may_feed_back and rng.random() < 0.4:
            links.append((last, first))
        return first, last

    part(3, True)
    count = next(numbers)
    return net_of(count, links, [(z, z) for z in range(count) if rng.random() < 0.2])


def box(x, y, half_width, half_height):
    return x - half_width, y - half_height, x + half_width, y + half_height


def overlap(a, b, margin=0):
    return a[0] < b[2] + margin and b[0] < a[2] + margin and a[1] < b[3] + margin and b[1] < a[3] + margin


def solids(layout):
    for name, (x, y) in layout.places.items():
        yield name, box(x, y, R, R)
        yield f"label of {name}", box(x, y - geometry.PLACE_LABEL_RISE, geometry.label_width(name, 13) / 2, 8)
    for name, (x, top, bottom) in layout.bars.items():
        yield name, (x, top, x, bottom)
        yield f"head of {name}", box(x, top - 7.5, 9, 7.5)
        yield (
            f"label of {name}",
            box(x, top - geometry.TRANSITION_LABEL_RISE, geometry.label_width(name, 17) / 2, 11),
        )


def segments(layout):
    for kind, arcs in (("from", layout.inputs), ("to", layout.outputs)):
        for name, corners in arcs.items():
            for a, b in itertools.pairwise(corners):
                assert (a.x == b.x) != (a.y == b.y), "an arc is horizontal or vertical"
                yield (kind, name), (min(a.x, b.x), min(a.y, b.y), max(a.x, b.x), max(a.y, b.y))


def crossings(net):
    """Check that the picture is clean, and return the pairs of arcs that cross."""
    layout = lay_out(net)
    things, lines = list(solids(layout)), list(segments(layout))
    for (one, a), (other, b) in itertools.combinations(things, 2):
        assert not overlap(a, b), (one, other)
    for (arc, line), (thing, area) in itertools.product(lines, things):
        assert not overlap(line, area), (arc, thing)
    for _, area in things + lines:
        assert area[0] >= 0 and area[1] >= 0 and area[2] <= layout.width and area[3] <= layout.height
    for name, corners in layout.inputs.items():
        (x, y), bar, (before, end) = layout.places[name], layout.bars[net.consumer(name).name], corners[-2:]
        assert corners[0] == (x + R, y) and before.x + 10 < end.x == bar.x and bar.top < end.y < bar.bottom
    for name, (start, end) in layout.outputs.items():
        (x, y), bar = layout.places[name], layout.bars[net.producer(name).name]
        assert start == (bar.x, y) and end == (x - R, y) and bar.top < y < bar.bottom

    crossed = []
    for (one, a), (other, b) in itertools.combinations(lines, 2):
        if one != other and overlap(a, b, margin=5) and one[0] == other[0] == "from":
            assert overlap(a, b) and (a[0] == a[2]) != (b[0] == b[2]), f"{one} and {other} touch"
            crossed.append((one[1], other[1]))
    for one, other in crossed:  # the order of the ports on a bar can always avoid these
        assert (net.producer(one), net.consumer(one)) != (net.producer(other), net.consumer(other))
    assert len(set(map(frozenset, crossed))) == len(crossed), "two arcs cross twice"
    return crossed


@pytest.mark.parametrize(
    "name", ["regularization", "automaton", "traffic_light", "bank", "assembly", "tanks"]
)
def test_bundled_models_have_no_crossing(name):
    assert crossings(load(name)) == []


def test_hanoi_crosses_only_where_it_must():
    # Three bars with arcs both ways between each two cannot be drawn with all inputs on the left, so one bundle
    # of two hands must cross another.
    assert len(crossings(load("hanoi"))) == 4


def test_z1_to_z4_stand_in_a_row_with_the_loops_lowest():
    layout = lay_out(load("regularization"))
    assert sorted(layout.bars, key=lambda z: layout.bars[z].x) == ["Z1", "Z2", "Z3", "Z4"]
    z2 = sorted((f"L{n}" for n in range(8, 14)), key=lambda place: layout.places[place].y)
    assert z2[2:] == ["L10", "L11", "L12", "L13"]
    assert len({layout.places[place].x for place in z2}) == 1


@pytest.mark.parametrize("seed", range(40))
def test_nothing_overlaps_in_a_tangled_net(seed):
    crossings(tangled(seed))


@pytest.mark.parametrize("seed", range(40))
def test_nested_nets_have_no_crossing(seed):
    assert crossings(nested(seed)) == []


def test_odd_nets_are_laid_out():
    assert crossings(awkward_net()) == []
    assert (
        crossings(
            Net(
                "lone",
                transitions=[],
                places=[Place("p"), Place("q")],
                tokens=[Token("x", "p"), Token("y", "q")],
            )
        )
        == []
    )
    assert lay_out(Net("empty", transitions=[])).places == {}


def test_the_same_net_gets_the_same_picture():
    assert lay_out(tangled(3, 40)) == lay_out(tangled(3, 40))


def test_a_net_too_large_to_draw_is_refused():
    with pytest.raises(GNError, match="at most 2,000"):
        lay_out(net_of(2001, [(z, (z + 1) % 2001) for z in range(2001)]))
