"""A sample of what scripts/fuzz_parsers.py tries."""

import pytest

from support.fuzzing import PARSERS, is_read

MUTANTS = {"llvm": 600, "pipeline": 500, "scenario": 300, "edges": 300}


@pytest.mark.parametrize("name", PARSERS)
def test_a_mutant_is_refused_with_its_place_or_read_and_written_back(name):
    count = MUTANTS.get(name, 80)
    read = sum(is_read(name, seed) for seed in range(count))
    assert count / 20 < read < count * 19 / 20
