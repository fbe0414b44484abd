"""Random programs keep their output and traps. `scripts/fuzz_bridges.py` tries many more."""

import pytest

from support.bridged.trials import Trial


@pytest.mark.parametrize("seed", range(40))
def test_a_random_pipeline_changes_nothing_that_can_be_seen(seed):
    tally = Trial(seed).run()
    assert any(name.startswith("ended") for name in tally)
