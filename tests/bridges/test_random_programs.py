"""Random programs keep their output and traps. `scripts/fuzz_bridges.py` tries many more."""

import pytest

from support.bridged.trials import Trial, transforms


@pytest.mark.parametrize("seed", [*range(30), 183])
def test_a_random_pipeline_changes_nothing_that_can_be_seen(seed):
    tally = Trial(seed).run()
    assert any(name.startswith("ended") for name in tally)


_WITHOUT_WORK = {
    **dict.fromkeys(("mem2reg", "sroa"), "lifting makes no stack slots"),
    **dict.fromkeys(("lower-expect", "lower-constant-intrinsics"), "Bril has no intrinsics"),
    "loop-idiom": "no bridge has memset",
}
_CLEANUP = "instsimplify,simplifycfg,early-cse,loop(loop-rotate),instsimplify,simplifycfg"


@pytest.mark.parametrize("name", [each for each in transforms() if each not in _WITHOUT_WORK])
def test_each_pass_changes_some_program_of_bril(name):
    pass_ = transforms()[name]
    text = f"{name}<size=2>" if any(each.name == "size" for each in pass_.options) else name
    step = text if pass_.level.name == "function" else f"loop({text})"
    for trial in map(Trial, range(1, 2000, 5)):
        trial.pipeline = f"function({step},{_CLEANUP},{step})"
        if trial.language.traps_are_undefined and trial.run()[name]:
            return
    pytest.fail(f"{name} never fires")
