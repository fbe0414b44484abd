"""Which results count as the same, and how a difference is described."""

import array
import enum
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from types import SimpleNamespace

import networkx
import pytest

from looppm.analyses.comparison import first_difference

Speed = enum.Enum("Speed", "SLOW FAST")


@dataclass
class Remembering:
    value: int
    memo: dict = field(default_factory=dict)

    def __eq__(self, other):
        return self.value == other.value


@dataclass
class Estimate:
    value: float
    note: str = field(default="", compare=False)


class Slotted:
    __slots__ = ("link", "value")

    def __init__(self, value):
        self.value, self.link = value, self


def well_read_graph():
    graph = networkx.DiGraph(["ab", "bc"])
    assert len(graph.edges) == len(graph.adj) - 1 == networkx.dag_longest_path_length(graph)
    return graph


@pytest.mark.parametrize(
    ("cached", "fresh"),
    [
        ([float("nan")], [float("nan")]),
        (Estimate(float("nan"), "old"), Estimate(float("nan"), "new")),
        (Remembering(1, {"asked": True}), Remembering(1)),
        (defaultdict(list, a=[1], only_read=[]), defaultdict(list, a=[1])),
        (Counter(add=1, nop=0), Counter(add=1)),
        ({"a": 1, "b": 2}, {"b": 2, "a": 1}),
        (Slotted(1), Slotted(1)),
        (object(), object()),
        (well_read_graph(), networkx.DiGraph(["ab", "bc"])),
    ],
)
def test_results_that_say_the_same_agree(cached, fresh):
    assert first_difference(cached, fresh) is None


@pytest.mark.parametrize(
    ("cached", "fresh", "difference"),
    [
        (float("nan"), 1.0, " is nan, but should be 1.0"),
        ({"a": "missing"}, {}, "['a'] is 'missing', but should be missing"),
        (list(range(50)), list(range(51)), "[50] is missing, but should be 50"),
        (set(range(50)), set(range(49)), " should not have 49"),
        (array.array("i", [1, 2]), array.array("i", [1, 3]), "[1] is 2, but should be 3"),
        (Speed.SLOW, Speed.FAST, " is <Speed.SLOW: 1>, but should be <Speed.FAST: 2>"),
        (Slotted(1), Slotted(2), ".value is 1, but should be 2"),
        (Estimate(1.0), Estimate(2.0), ".value is 1.0, but should be 2.0"),
    ],
)
def test_the_first_difference_is_pinpointed(cached, fresh, difference):
    assert first_difference(cached, fresh) == "the result" + difference


@pytest.mark.parametrize(
    ("cached", "fresh"),
    [
        (networkx.DiGraph(["ab", "bc"]), networkx.DiGraph(["ab", "bc", "ca"])),
        (Remembering(1), Remembering(2)),
        (SimpleNamespace(a=1), SimpleNamespace(a=2)),
    ],
)
def test_results_that_say_otherwise_differ(cached, fresh):
    assert "but should be" in first_difference(cached, fresh)
