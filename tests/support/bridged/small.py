"""Small programs of a `Language` with immediates, written by hand."""

from looppm.bridges import Block, Body, Constant, Operation

_TYPES = {"p": "ptr", "b": "bool"}


def module_of(text):
    """Each line is `label:` or `[result =] opcode operands`. A name's first letter is its type."""
    blocks = [Block("start", [])]
    for line in filter(None, map(str.strip, text.replace(";", "\n").splitlines())):
        if line.endswith(":"):
            blocks.append(Block(f".{line[:-1]}", []))
            continue
        result, _, rest = line.rpartition(" = ")
        opcode, *words = rest.split()
        operands = [Constant(int(e), "int") if e.isdigit() else e for e in words if e[0] != "."]
        results = {result: _TYPES.get(result[0], "int")} if result else {}
        targets = [word for word in words if word[0] == "."]
        blocks[-1].instructions.append(Operation(opcode, operands, results, targets))
    return {"main": Body({"n": "int", "m": "int"}, None, blocks)}


def counted(index, limit, body):
    """A rotated loop in which `index` counts from 0."""
    return f"""{index} = copy 0; top{index}:; {body}; {index} = add {index} 1
        b = slt {index} {limit}; branch b .top{index} .done{index}; done{index}:"""
