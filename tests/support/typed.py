"""looppm as mypy sees it: the type errors in some files, and whose members each file touches."""

import os
from pathlib import Path
from typing import NamedTuple

from mypy import build, nodes, types
from mypy.modulefinder import BuildSource, FindModuleCache, SearchPaths
from mypy.options import Options
from mypy.server.subexpr import get_subexpressions

ROOT = Path(__file__).parents[2]


class Use(NamedTuple):
    """One `x.name`. The classes are full names, and None where mypy does not know the type."""

    module: str
    line: int
    name: str
    receiver: str | None
    definer: str | None

    def __str__(self):
        owner = self.receiver.rpartition(".")[2] if self.receiver else "Any"
        return f"{self.module}:{self.line}: {owner}.{self.name}"


def check(extra_sources):
    """Run mypy on looppm and on `extra_sources`, which maps module names to their text."""
    options = Options()
    options.export_types = options.preserve_asts = options.check_untyped_defs = True
    # A module that comes from the cache has no syntax tree.
    options.incremental, options.cache_dir = False, os.devnull
    # Other libraries would take most of the time, and have no members of ours.
    options.python_executable, options.ignore_missing_imports = None, True
    finder = FindModuleCache(SearchPaths((str(ROOT),), (), (), ()), None, options)
    sources = finder.find_modules_recursive("looppm")
    sources += [BuildSource(f"{name}.py", name, text) for name, text in extra_sources.items()]
    return build.build(sources, options)


def uses_in(result, module):
    """Each member of an object or class that `module` touches, also by `getattr` and the like."""
    for expression in get_subexpressions(result.files[module]):
        match expression:
            case nodes.MemberExpr(expr=nodes.RefExpr(node=nodes.MypyFile())):
                continue
            case (
                nodes.MemberExpr(expr=owner, name=name)
                | nodes.CallExpr(
                    callee=nodes.NameExpr(name="getattr" | "hasattr" | "setattr"),
                    args=[owner, nodes.StrExpr(value=name), *_],
                )
            ):
                for info in _classes_of(result.types.get(owner), name):
                    definer = info and info.get_containing_type_info(name)
                    classes = (info.fullname, definer.fullname) if definer else (None, None)
                    yield Use(module, expression.line, name, *classes)


def _classes_of(type, name):
    """The classes that a value of `type` may have, or be; None stands for an unknown one."""
    match type := types.get_proper_type(type):
        case types.AnyType() if type.missing_import_name:
            return []  # It is from another library.
        case types.Instance():
            return [type.type]
        case types.UnionType():
            classes = [info for item in type.items for info in _classes_of(item, name)]
            return [info for info in classes if info and info.get(name)] or [None]
        case types.TupleType():
            return [type.partial_fallback.type]
        case types.TypeType():
            return _classes_of(type.item, name)
        case types.TypeVarType():
            return _classes_of(type.upper_bound, name)
        case types.FunctionLike() if type.is_type_obj():
            return [type.type_object()]
        case types.FunctionLike() | types.LiteralType() | types.TypedDictType():
            return [type.fallback.type]
    return [None]


def members_in(result, module, owner=None):
    """What the class `owner`, or any class of `module`, defines in its body or on `self`."""
    definitions = (symbol.node for symbol in result.files[module].names.values())
    return {
        name
        for info in definitions
        if isinstance(info, nodes.TypeInfo)
        and info.module_name == module
        and owner in (None, info.name)
        for name in info.names
        if name.isidentifier()
    }
