"""Fitting a pipeline to a host, before any of it runs."""

import copy
from typing import Any

from looppm.core.host import missing_methods, require_methods
from looppm.core.passes import Pass
from looppm.pipeline.default import without_canonical_form


def bind(pipeline: Pass, host: Any) -> tuple[Pass, list[Pass]]:
    """The pipeline that can run on `host`, and one of each dispensable pass that it lacks.

    Any other pass that needs a missing method is refused.
    """
    unfit = [each for each in pipeline.walk() if each.needs and missing_methods(host, *each.needs)]
    for pass_ in unfit:
        if not pass_.is_dispensable:
            require_methods(host, pass_.name, *pass_.needs)
    if not unfit:
        return pipeline, []
    return without_passes(pipeline, unfit), list({each.name: each for each in unfit}.values())


def without_passes(container: Pass, unfit: list[Pass]) -> Pass:
    """A copy of `container` without `unfit`, and without the containers which that empties."""
    pruned = copy.copy(container)
    inner = [without_passes(each, unfit) if each.passes else each for each in container.passes]
    pruned.passes = [
        new
        for old, new in zip(container.passes, inner, strict=True)
        if old not in unfit and (new.passes or not new.is_container or not old.passes)
    ]
    return without_canonical_form(pruned) if container.is_dispensable else pruned
