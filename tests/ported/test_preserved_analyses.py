"""What a pass can claim to have preserved, from LLVM's PassManagerTest.cpp."""

import pytest

from looppm import AnalysisSet, PreservedAnalyses

FUNCTIONS, MODULES = AnalysisSet.ALL_FUNCTION, AnalysisSet.ALL_MODULE


@pytest.fixture
def first(mocks):
    return mocks.function_analysis("first")


@pytest.fixture
def second(mocks):
    return mocks.module_analysis("second")


def test_none_keeps_nothing_and_all_keeps_everything(first):
    """PreservedAnalysesTest.Basic"""
    assert PreservedAnalyses() == PreservedAnalyses.none()
    assert not PreservedAnalyses.none().is_preserved(first, FUNCTIONS)
    assert not PreservedAnalyses.none().is_set_preserved(FUNCTIONS)
    assert PreservedAnalyses.all().is_preserved(first)
    assert PreservedAnalyses.all().is_set_preserved(FUNCTIONS)

    # A set helps only an analysis that says the set covers it.
    functions = PreservedAnalyses.none().preserve_set(FUNCTIONS)
    assert not functions.is_preserved(first)
    assert functions.is_preserved(first, FUNCTIONS)

    copy = functions.copy()
    assert copy == functions
    copy.preserve(first)
    assert not functions.is_preserved(first)


def test_preserving_affects_one_analysis(first, second):
    """PreservedAnalysesTest.Preserve"""
    preserved = PreservedAnalyses.none().preserve(first)
    assert preserved.is_preserved(first)
    assert not preserved.is_preserved(second)

    preserved.preserve(second)
    assert preserved.is_preserved(first)
    assert preserved.is_preserved(second)

    assert preserved.copy().preserve(first) == preserved


def test_sets_are_independent(first, second):
    """PreservedAnalysesTest.PreserveSets"""
    preserved = PreservedAnalyses.none().preserve_set(FUNCTIONS)
    assert preserved.is_set_preserved(FUNCTIONS)
    assert not preserved.is_set_preserved(MODULES)

    preserved.preserve_set(MODULES).preserve(first)
    assert preserved.is_set_preserved(FUNCTIONS)
    assert preserved.is_set_preserved(MODULES)
    assert preserved.is_preserved(first)
    assert not preserved.is_preserved(second)

    assert preserved.copy().preserve_set(MODULES) == preserved


def test_intersecting_keeps_what_both_keep(first, second):
    """PreservedAnalysisTest.Intersect"""
    narrow = PreservedAnalyses.none().preserve(first).preserve_set(MODULES)
    wide = narrow.copy().preserve(second).preserve_set(FUNCTIONS)
    disjoint = PreservedAnalyses.none().preserve(second).preserve_set(FUNCTIONS)
    everything, nothing = PreservedAnalyses.all(), PreservedAnalyses.none()

    for other, common in [
        (narrow, narrow),
        (everything, narrow),
        (wide, narrow),
        (nothing, nothing),
        (disjoint, nothing),
    ]:
        assert narrow.copy().intersect(other) == common
        assert other.copy().intersect(narrow) == common


def test_abandoning_beats_every_other_claim(first, second):
    """PreservedAnalysisTest.Abandon"""
    preserved = PreservedAnalyses.none().preserve(first).abandon(first)
    assert not preserved.is_preserved(first)
    assert preserved.copy().abandon(first) == preserved

    preserved.preserve_set(FUNCTIONS).preserve_set(MODULES)
    assert not preserved.is_preserved(first, FUNCTIONS)
    assert preserved.is_preserved(second, MODULES)
