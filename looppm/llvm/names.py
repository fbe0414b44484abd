"""Names as they are stored, and as they are spelled.

A stored name is the text it stands for: `%"a\\20b"` is stored as `a b`. A name is quoted on output
only where it must be. Digits alone, as in `%7`, are no name: they count the unnamed values.
"""

import re

from looppm.ir import VOID, Function, LocalValue, Module, OpaqueType

_PLAIN = re.compile(r"[-a-zA-Z$._][-a-zA-Z$._0-9]*")
_NEEDS_ESCAPE = re.compile(r"[^ !#-\[\]-~]")
_ESCAPE = re.compile(rb"\\([0-9a-fA-F]{2}|\\)")


def escape(character: str) -> str:
    """One character as a backslash and two hexadecimal digits for each of its bytes."""
    is_raw_byte = "\udc80" <= character <= "\udcff"
    data = character.encode("utf-8", "surrogateescape" if is_raw_byte else "surrogatepass")
    return "".join(f"\\{byte:02X}" for byte in data)


def unescape(text: str) -> bytes:
    """The bytes that the inside of a string token stands for."""
    return _ESCAPE.sub(
        lambda match: b"\\" if match[1] == b"\\" else bytes([int(match[1], 16)]), text.encode()
    )


def quote(name: str) -> str:
    """How `name` is spelled after its `%` or `@`."""
    return name if _PLAIN.fullmatch(name) else quote_string(name)


def quote_string(text: str) -> str:
    """`text` as a string token."""
    return '"' + _NEEDS_ESCAPE.sub(lambda match: escape(match[0]), text) + '"'


def name_of(token: str) -> str:
    """The name that a token such as `%x` or `@"a b"` stands for."""
    return string_of(token[1:]) if token[-1] == '"' else token[1:]


def string_of(token: str) -> str:
    """The text that a token in double quotes stands for."""
    return unescape(token[1:-1]).decode("utf-8", "surrogateescape")


def global_name(token: str) -> str:
    """A numbered global is called `@0`, which tells it from one that is named `@"0"`."""
    return token if token[1:].isdigit() else name_of(token)


def canonical(token: str) -> str:
    """One spelling for all the tokens that stand for the same name, such as `%x` and `%"x"`."""
    return token[0] + quote(name_of(token)) if token[-1] == '"' else token


def local_values(function: Function) -> list[LocalValue]:
    """The values of `function` that its text can refer to, in the order that numbers them."""
    values: list[LocalValue] = list(function.arguments)
    for block in function.blocks:
        values.append(block)
        # Few types are opaque, and asking that is much quicker than comparing types.
        for each in block:
            if not isinstance(each.type, OpaqueType) or each.type.name != VOID.name:
                values.append(each)
    return values


def local_names(function: Function) -> dict[LocalValue, str]:
    """Give each value of `function` a spelling of its own, without changing any value.

    Arguments and blocks have the first claim on a name, because messages call loops by their
    headers. Later claimants get a suffix, once every name that is asked for has its owner.
    """
    values = local_values(function)
    owners: dict[str, LocalValue] = {}
    for value in (*function.arguments, *function.blocks, *values):
        if value.name:
            owners.setdefault(value.name, value)

    names, count = {}, 0
    suffixes: dict[str, int] = {}
    for value in values:
        name = hint = value.name
        if not hint:
            names[value] = f"%{count}"
            count += 1
            continue
        while owners.setdefault(name, value) is not value:
            suffixes[hint] = suffixes.get(hint, 0) + 1
            name = f"{hint}{suffixes[hint]}"
        names[value] = "%" + quote(name)
    return names


def input_name(value: LocalValue) -> str:
    """How the input spelled `value`. Unlike a name from `local_names`, it may not be unique."""
    return "%" + quote(value.name) if value.name else repr(value)


def unnamed_values(module: Module) -> list[LocalValue]:
    """The values that the text of `module` numbers, in an order that reading it back keeps."""
    definitions = sorted(name for name, function in module.functions.items() if function.entry)
    values = (value for name in definitions for value in local_values(module.functions[name]))
    return [value for value in values if not value.name]
