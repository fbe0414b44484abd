"""The type parameters of what works on any host: its functions and its blocks.

They default to the classes of the SSA core, so a plain `Loop` is a loop of `looppm.ir`. For
another IR, write `Loop[MyFunction, str]`.
"""

from typing import Any, TypeAlias

from typing_extensions import TypeVar

from looppm.ir import Block, Function

FunctionT = TypeVar("FunctionT", default=Function)
BlockT = TypeVar("BlockT", default=Block)

MaybeNone: TypeAlias = Any
"""In `BlockT | MaybeNone`, a None that callers can mostly rule out, as canonical form does.

A type checker then knows the members of the block, but demands no test. The idiom is typeshed's.
"""
