"""For each format, the function that makes a document of a source."""

from pathlib import Path, PurePath

from looppm import llvm
from looppm.core.errors import InputError
from looppm.formats.cfg import dot, edge_list
from looppm.formats.documents import Document, Source
from looppm.llvm.clang import DRIVERS, compile_to_ir, driver_for

GLSL_STAGES = (
    *(".comp", ".vert", ".frag", ".geom", ".tesc", ".tese", ".mesh", ".task"),
    *(".rgen", ".rint", ".rahit", ".rchit", ".rmiss", ".rcall"),
)


def read_llvm(source: Source) -> Document:
    module = llvm.parse_bytes(source.data, source.name, source.target)
    return Document(module, str, is_llvm=True)


def read_c(source: Source) -> Document:
    if driver_for(source.name) is None:
        raise InputError(
            f"{source.name}: this looks like C or C++; put it in a file whose name ends in "
            f"{' or '.join(DRIVERS)}, in lower case, so that clang can compile it"
        )
    target = [f"--target={source.target.triple}"] if source.target.triple else []
    data = compile_to_ir(Path(source.name), [*target, *source.clang_flags])
    compiled = source._replace(name=f"<IR of {source.name}>", data=data)
    return read_llvm(compiled)._replace(is_compiled=True)


def read_spirv(source: Source) -> Document:
    from looppm import spirv  # Only a shader pays for loading the grammar.

    module = spirv.read(source.data, target_env=source.target_env, filename=source.name)
    return Document(module, str, spirv.write, is_binary=True)


def read_spirv_assembly(source: Source) -> Document:
    from looppm import spirv

    module = spirv.parse(source.text, source.target_env, filename=source.name)
    return Document(module, str, spirv.write)


def read_glsl(source: Source) -> Document:
    from looppm.spirv.environments import environment
    from looppm.spirv.tools import compile_glsl

    name = PurePath(source.name.lower())
    if name.suffix == ".glsl":  # Then the stage is in the suffix before, or in a flag.
        has_stage = "-S" in source.glslang_flags or name.with_suffix("").suffix in GLSL_STAGES
    else:
        has_stage = name.suffix in GLSL_STAGES
    if not has_stage:
        raise InputError(
            f"{source.name}: this looks like GLSL; put it in a file whose name ends in its stage, "
            "such as .comp, .vert or .frag, so that glslang can compile it"
        )
    target = None if source.target_env is None else environment(source.target_env)
    data = compile_glsl(source.name, target, source.glslang_flags)
    compiled = source._replace(name=f"<binary of {source.name}>", data=data)
    return read_spirv(compiled)._replace(is_binary=False, is_compiled=True)


def read_dot(source: Source) -> Document:
    return Document(dot.parse(source.text, source.name), dot.write_all, has_instructions=False)


def read_edge_list(source: Source) -> Document:
    text = source.text
    write = edge_list.write_arrows if edge_list.has_arrows(text) else edge_list.write_pairs
    return Document(edge_list.parse(text, source.name), write, has_instructions=False)
