"""A bridge for the IR of ppci. Its `ptr` is a number: here of 32 bits, and below 2 GiB."""

from ppci import ir as ppci
from ppci import irutils

from looppm import InputError, ir
from looppm.bridges import Block, Body, Bridge, Constant, Effect, Operation

ORDERS = {"<": "lt", "<=": "le", ">": "gt", ">=": "ge"}
BASIC = {"+": "add", "-": "sub", "*": "mul", "==": "eq", "!=": "ne"}
INTEGER = BASIC | {"&": "and", "|": "or", "^": "xor", "<<": "shl", "unary-": "neg", "unary~": "not"}
ADDRESS = BASIC | {"Cast": "convert.signed"} | {op: f"s{order}" for op, order in ORDERS.items()}
SIGNED = INTEGER | ADDRESS | {"/": "sdiv", "%": "srem", ">>": "ashr"}
UNSIGNED = INTEGER | {"/": "udiv", "%": "urem", ">>": "lshr", "Cast": "convert.unsigned"}
UNSIGNED |= {operator: f"u{order}" for operator, order in ORDERS.items()}
FLOAT = {"+": "fadd", "-": "fsub", "*": "fmul", "unary-": "fneg", "==": "oeq", "!=": "une"}
FLOAT |= {operator: f"o{order}" for operator, order in ORDERS.items()}
COMMON = {x.title(): x for x in ("const", "phi", "jump", "return", "call", "load", "store", "slot")}
FIELDS = ("a", "b", "dst", "src", "address", "value", "result", "callee")


class PpciBridge(Bridge):
    form, compares_in_branches = "phis", True
    types = {t: ir.IntegerType(t.bits) for t in ppci.value_types if t.is_integer}
    operations = {t: SIGNED if t.is_signed else UNSIGNED for t in types}
    types |= {ppci.f32: ir.FloatType("float", 32), ppci.f64: ir.FloatType("double", 64)}
    types |= {ppci.ptr: ir.IntegerType(32)}
    operations |= {None: COMMON, ppci.ptr: ADDRESS, ppci.f32: FLOAT, ppci.f64: FLOAT}
    effects = dict.fromkeys(("<<", ">>", "rol", "ror", "AddressOf", "LiteralData"), Effect.PURE)
    effects |= {"/": Effect.TRAPS, "Cast": Effect.TRAPS}

    def functions(self, module):
        return {function.name: function for function in module.functions}

    def read(self, function):
        code = [Block(block, block.instructions) for block in function.blocks]
        return Body(
            {p: p.ty for p in function.arguments}, getattr(function, "return_ty", None), code
        )

    def lift(self, i):
        values = [getattr(i, f) for f in FIELDS if hasattr(i, f)] + getattr(i, "arguments", [])
        op = Operation(type(i).__name__, (), {i: i.ty} if hasattr(i, "ty") else {})
        op.targets = getattr(i, "targets", ())
        op.payload = getattr(i, "amount", getattr(i, "data", None))
        match i:
            case ppci.Const() | ppci.Undefined():
                op.opcode, values = "Const", [Constant(getattr(i, "value", 0), i.ty)]
            case ppci.Alloc() if [type(user) for user in i.used_by] == [ppci.AddressOf]:
                return []  # Its address is the slot.
            case ppci.AddressOf(src=ppci.Alloc(use_count=1)):
                op.opcode, op.payload, values = "Slot", (i.src.amount, i.src.alignment), []
            case ppci.Load() | ppci.Store() if i.volatile or values[-1].ty.is_blob:
                op.effect, op.payload = Effect.ANY, i.volatile  # Storing a blob also reads it.
            case ppci.InlineAsm():
                raise InputError("inline assembly is not supported")
            case ppci.Phi():
                values, op.targets = list(i.inputs.values()), list(i.inputs)
            case ppci.FunctionCall() | ppci.ProcedureCall():
                op.opcode = "Call"
                op.callee = values.pop(0).name if isinstance(i.callee, ppci.SubRoutine) else ""
            case ppci.Binop(operation=opcode) | ppci.CJump(cond=opcode):
                op.opcode = opcode
            case ppci.Unop() | ppci.Exit():
                op.opcode = f"unary{i.operation}" if values else "Return"
        op.operands = [Constant(v, v.ty) if isinstance(v, ppci.GlobalValue) else v for v in values]
        return op

    def lower(self, function, body):
        new = type(function)(function.name, function.binding, *filter(None, [body.result]))
        values = {name: ppci.Parameter(name, type) for name, type in body.parameters.items()}
        for parameter in values.values():
            new.add_parameter(parameter)
        blocks = {each.label: new.add_block(ppci.Block(each.label)) for each in body.blocks}
        new.entry, new.module = new.blocks[0], function.module
        code = [(blocks[each.label], op) for each in body.blocks for op in each.instructions]
        for block, op in code:
            operands = [v.value if isinstance(v, Constant) else values.get(v) for v in op.operands]
            block.add_instruction(made := make(op, operands, [*map(blocks.get, op.targets)], block))
            values |= dict.fromkeys(op.results, made)
        for _, op in code:
            for label, v in zip(op.targets, op.operands, strict=True) if op.opcode == "Phi" else ():
                value = v.value if isinstance(v, Constant) else values[v]
                values[next(iter(op.results))].set_incoming(blocks[label], value)
        return new

    def copy(self, module):
        return irutils.from_json(irutils.to_json(module))

    def replace(self, module, old, new):
        module.functions[module.functions.index(old)] = new
        old.replace_by(new)


def make(op, operands, targets, block):
    result = next(iter(op.results.items()), ())  # Its name and type.
    if op.opcode == "Slot":
        block.add_instruction(blob := ppci.Alloc(f"{result[0]}_blob", *op.payload))
    if op.opcode == "Call":
        callee = block.function.module[op.callee] if op.callee else operands.pop(0)
        return (ppci.FunctionCall if result else ppci.ProcedureCall)(callee, operands, *result)
    makers = {
        "Slot": lambda: ppci.AddressOf(blob, result[0]),
        "AddressOf": lambda: ppci.AddressOf(*operands, result[0]),
        "Alloc": lambda: ppci.Alloc(result[0], op.payload, result[1].alignment),
        "LiteralData": lambda: ppci.LiteralData(op.payload, result[0]),
        "CopyBlob": lambda: ppci.CopyBlob(*operands, op.payload),
        "Load": lambda: ppci.Load(*operands, *result, volatile=bool(op.payload)),
        "Store": lambda: ppci.Store(*reversed(operands), volatile=bool(op.payload)),
        "Phi": lambda: ppci.Phi(*result),
        "Return": lambda: ppci.Return(*operands) if operands else ppci.Exit(),
    }
    if op.opcode in makers:
        return makers[op.opcode]()
    if op.opcode.startswith("unary"):
        return ppci.Unop(op.opcode[-1], *operands, *result)
    if len(operands) == 2:
        kind = ppci.CJump if targets else ppci.Binop
        return kind(operands[0], op.opcode, operands[1], *targets, *result)
    return getattr(ppci, op.opcode)(*operands, *targets, *result)
