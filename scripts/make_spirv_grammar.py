"""Make looppm/spirv/grammar.json from the grammars in Khronos's SPIRV-Headers.

    python scripts/make_spirv_grammar.py PREFIX/include/spirv/unified1

The table keeps what it takes to split an instruction into operands and to name them. A list of
operands is one string of kinds. A kind that ends in `?` is optional, one that ends in `*` repeats,
and `+` joins the halves of a pair.
"""

import argparse
import json
from pathlib import Path

TABLE = Path(__file__).parent.parent / "looppm/spirv/grammar.json"

SETS = {
    "GLSL.std.450": "glsl.std.450",
    "OpenCL.std": "opencl.std.100",
    "DebugInfo": "debuginfo",
    "OpenCL.DebugInfo.100": "opencl.debuginfo.100",
    "NonSemantic.Shader.DebugInfo.100": "nonsemantic.shader.debuginfo.100",
    "SPV_AMD_gcn_shader": "spv-amd-gcn-shader",
    "SPV_AMD_shader_ballot": "spv-amd-shader-ballot",
    "SPV_AMD_shader_explicit_vertex_parameter": "spv-amd-shader-explicit-vertex-parameter",
    "SPV_AMD_shader_trinary_minmax": "spv-amd-shader-trinary-minmax",
}

KINDS = {
    "IdResultType": "Type",
    "IdResult": "Result",
    "IdRef": "Id",
    "IdScope": "Id",
    "IdMemorySemantics": "Id",
    "LiteralInteger": "Integer",
    "LiteralFloat": "Float",
    "LiteralString": "String",
    "LiteralContextDependentNumber": "Number",
    "LiteralExtInstInteger": "Extended",
    "LiteralSpecConstantOpInteger": "Opcode",
    "PairLiteralIntegerIdRef": "Case+Id",
    "PairIdRefLiteralInteger": "Id+Integer",
    "PairIdRefIdRef": "Id+Id",
}

PERMISSION = """\
Permission is hereby granted, free of charge, to any person obtaining a copy of this software and
associated documentation files (the "Software"), to deal in the Software without restriction,
including without limitation the rights to use, copy, modify, merge, publish, distribute,
sublicense, and/or sell copies of the Software, and to permit persons to whom the Software is
furnished to do so, subject to the following conditions:

The above copyright notice and this permission notice shall be included in all copies or
substantial portions of the Software.

THE SOFTWARE IS PROVIDED "AS IS", WITHOUT WARRANTY OF ANY KIND, EXPRESS OR IMPLIED, INCLUDING BUT
NOT LIMITED TO THE WARRANTIES OF MERCHANTABILITY, FITNESS FOR A PARTICULAR PURPOSE AND
NONINFRINGEMENT. IN NO EVENT SHALL THE AUTHORS OR COPYRIGHT HOLDERS BE LIABLE FOR ANY CLAIM, DAMAGES
OR OTHER LIABILITY, WHETHER IN AN ACTION OF CONTRACT, TORT OR OTHERWISE, ARISING FROM, OUT OF OR IN
CONNECTION WITH THE SOFTWARE OR THE USE OR OTHER DEALINGS IN THE SOFTWARE."""


def operand_list(operands, renamed):
    kinds = [
        renamed.get(operand["kind"], operand["kind"]) + operand.get("quantifier", "")
        for operand in operands
    ]
    # What follows the number of an extended instruction is for its own set to say.
    return " ".join(kinds[: kinds.index("Extended") + 1] if "Extended" in kinds else kinds)


def enumerations(grammar, renamed):
    """For each kind: whether it is a mask, and its enumerants with their numbers and operands."""
    for kind in grammar.get("operand_kinds", ()):
        if "enumerants" in kind:
            rows = {
                each["enumerant"]: [
                    int(str(each["value"]), 0),
                    operand_list(each.get("parameters", ()), renamed),
                ]
                for each in kind["enumerants"]
            }
            yield renamed.get(kind["kind"], kind["kind"]), kind["category"] == "BitEnum", rows


def instructions(grammar, renamed):
    return {
        each["opname"]: [each["opcode"], operand_list(each.get("operands", ()), renamed)]
        for each in grammar["instructions"]
    }


def implied_capabilities(core):
    (kind,) = (kind for kind in core["operand_kinds"] if kind["kind"] == "Capability")
    names = {
        alias: each["enumerant"]
        for each in kind["enumerants"]
        for alias in (each["enumerant"], *each.get("aliases", ()))
    }
    return {
        each["enumerant"]: [names[implied] for implied in each["capabilities"]]
        for each in kind["enumerants"]
        if "capabilities" in each
    }


def make_table(folder):
    core = json.loads((folder / "spirv.core.grammar.json").read_text())
    kinds = list(enumerations(core, KINDS))
    notices = []
    for name, stem in SETS.items():
        grammar = json.loads((folder / f"extinst.{stem}.grammar.json").read_text())
        notices += [line for line in grammar.get("copyright", ()) if line.startswith("Copyright")]
        own = {each["kind"]: f"{name}/{each['kind']}" for each in grammar.get("operand_kinds", ())}
        kinds.append((name, False, instructions(grammar, KINDS | own)))
        if not name.startswith("NonSemantic."):
            kinds += enumerations(grammar, KINDS | own)
    version = "{major_version}.{minor_version}, revision {revision}".format(**core)
    rows = instructions(core, KINDS)
    return {
        "notice": [
            f"Made by scripts/make_spirv_grammar.py from the grammars of SPIR-V {version}.",
            *(line for line in dict.fromkeys(notices) if line not in core["copyright"]),
            *core["copyright"],
            "",
            *PERMISSION.splitlines(),
        ],
        "instructions": {
            each["opname"]: [*rows[each["opname"]], each["class"]] for each in core["instructions"]
        },
        "enumerations": {name: rows for name, _, rows in kinds},
        "masks": [name for name, is_mask, _ in kinds if is_mask],
        "sets": list(SETS),
        "implied": implied_capabilities(core),
    }


def text_of(value):
    """JSON with a line for each row, so that a new release makes a readable diff."""
    if isinstance(value, dict):
        rows = (f"{json.dumps(key)}: {text_of(each)}" for key, each in value.items())
        return "{\n" + ",\n".join(rows) + "\n}"
    return json.dumps(value, indent=0 if len(value) > 8 else None)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, help="the folder with spirv.core.grammar.json")
    TABLE.write_text(text_of(make_table(parser.parse_args().folder)) + "\n")
