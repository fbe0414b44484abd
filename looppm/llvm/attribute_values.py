"""Between the words that spell attributes and their typed values.

Invariant: an edit spells anew only the attributes whose value it changes. The others keep their
words, so nothing is lost of one that is understood only in part.
"""

import re

from looppm.core.errors import ContractError
from looppm.ir import Attributes, Captures, MemoryEffects, Module, Type, Verbatim
from looppm.ir.attributes import AttributeValue
from looppm.llvm.attributes import ACCESS_WORDS, OLD_MEMORY_ATTRIBUTES, memory_effects
from looppm.llvm.details import Words
from looppm.llvm.fragments import read_type, spell_type
from looppm.llvm.names import quote_string, string_of

_PARTS = re.compile(r'("[^"]*"|[^ (=]+)[ (=]?(.*?)\)?', re.DOTALL)
_NAME = re.compile(r'[a-z]\w*|"[^"]*"')
_WITH_A_TYPE = frozenset({"byval", "byref", "sret", "inalloca", "preallocated", "elementtype"})
_WITH_A_SIZE = frozenset({"align", "alignstack", "dereferenceable", "dereferenceable_or_null"})
_VALUE_CLASSES: dict[str, type] = {
    **dict.fromkeys(_WITH_A_TYPE, Type),
    **dict.fromkeys(_WITH_A_SIZE, int),
    "memory": MemoryEffects,
    "captures": Captures,
}
_WORD_FOR_ACCESS = {access: word for word, access in ACCESS_WORDS.items()}
_IN_A_GROUP = re.compile(r"(align|alignstack)=(\d+)")


def decode(words: Words, module: Module, *, is_function: bool) -> Attributes:
    """The values of `words`. Only on a function or a call is `readonly` a form of `memory`."""
    values: dict[str, AttributeValue] = {}
    for word in words:
        if word[0] == "#":
            continue  # As in LLVM, a group that is never defined is empty.
        name = _name(word, is_function)
        values[name] = memory_effects(words) if name == "memory" else _value(word, module)
    return Attributes(values)


def encode(new: Attributes, old: Words, module: Module, *, is_function: bool) -> Words:
    """The words for `new`, in the place of the `old` ones."""
    if not isinstance(new, Attributes):
        raise TypeError(f"{new!r} is no Attributes; write attributes.with_(name, value)")
    known = decode(old, module, is_function=is_function)
    same = {name for name, value in new.items() if known.get(name) == value}
    words = [_outside_a_group(word) for word in old if _name(word, is_function) in same]
    for name, value in new.items():
        if name not in same:
            _check(name, value, is_function)
            words += _spell(name, value, module)
    return tuple(words)


def _split(word: str) -> tuple[str, str]:
    """The name of an attribute, and the text of its value."""
    parts = _PARTS.fullmatch(word)
    return (parts[1], parts[2]) if parts else (word, "")


def _name(word: str, is_function: bool) -> str:
    if is_function and word in OLD_MEMORY_ATTRIBUTES:
        return "memory"
    return "captures" if word == "nocapture" else _split(word)[0]


def _value(word: str, module: Module) -> AttributeValue:
    name, text = _split(word)
    if name[0] == '"':
        return string_of(text) if text else ""
    if name in ("captures", "nocapture"):
        return _captures(text)
    if name == word:
        return True
    if text.isdigit() and len(text) <= 20:
        return int(text)
    return read_type(text, module) if name in _WITH_A_TYPE else Verbatim(text)


def _captures(text: str) -> Captures:
    """Without `ret:`, what may be kept may also be returned."""
    kept, has_return, returned = text.partition("ret:")
    parts = (kept, returned if has_return else kept)
    return Captures(*(frozenset(re.findall(r"\w+", part)) - {"none"} for part in parts))


def _outside_a_group(word: str) -> str:
    """`alignstack=8` is how only a group spells it."""
    if match := _IN_A_GROUP.fullmatch(word):
        return f"align {match[2]}" if match[1] == "align" else f"alignstack({match[2]})"
    return word


def _check(name: str, value: AttributeValue, is_function: bool) -> None:
    if not _NAME.fullmatch(name):
        raise ContractError(
            f"{name!r} is not the name of an attribute; give any value apart from the name, and "
            "put double quotes within the name of a string attribute"
        )
    if (modern := _name(name, is_function)) != name:
        raise ContractError(f"{name} is an old spelling; set the attribute {modern} instead")
    needed = str if name[0] == '"' else _VALUE_CLASSES.get(name)
    if needed is None and not isinstance(value, int | Type | Verbatim):
        raise TypeError(f"the attribute {name} cannot be {value!r}; give Verbatim(text)")
    if needed and (value is True or not isinstance(value, needed)):
        raise TypeError(f"the attribute {name} takes a {needed.__name__}, not {value!r}")
    if name in _WITH_A_SIZE and isinstance(value, int):
        _check_size(name, value)


def _check_size(name: str, size: int) -> None:
    if size < 1:
        raise ValueError(f"the attribute {name} must be positive, not {size}")
    if name.startswith("align") and size.bit_count() != 1:
        raise ValueError(f"the attribute {name} must be a power of two, not {size}")


def _spell(name: str, value: AttributeValue, module: Module) -> Words:
    # The LLVMs that have typed pointers know neither `memory` nor `captures`.
    is_old = module.details.has_typed_pointers
    match value:
        case True:
            return (name,)
        case MemoryEffects():
            return _old_memory_words(value) if is_old else (_memory_word(value),)
        case Captures() if is_old:
            return ("nocapture",) if value == Captures() else ()
        case Captures(kept, returned):
            first, second = (", ".join(sorted(each)) or "none" for each in (kept, returned))
            return (
                f"captures({first})" if kept == returned else f"captures({first}, ret: {second})",
            )
        case str():
            return (f"{name}={quote_string(value)}" if value else name,)
        case Type():
            return (f"{name}({spell_type(value, module)})",)
        case Verbatim(text):
            return (f"{name}({text})",)
    return (f"align {value}" if name == "align" else f"{name}({value})",)


def _memory_word(effects: MemoryEffects) -> str:
    places = {"argmem": effects.arguments, "inaccessiblemem": effects.inaccessible}
    places["errnomem"] = effects.errno
    clauses = [
        f"{place}: {_WORD_FOR_ACCESS[access]}"
        for place, access in places.items()
        if access != effects.other
    ]
    if effects.other or not clauses:
        clauses.insert(0, _WORD_FOR_ACCESS[effects.other])
    return f"memory({', '.join(clauses)})"


def _old_memory_words(effects: MemoryEffects) -> Words:
    """The strongest promises, one about the access and one about the place, true of `effects`."""
    true = [word for word, allowed in OLD_MEMORY_ATTRIBUTES.items() if effects | allowed == allowed]
    if "readnone" in true:
        return ("readnone",)
    places = [word for word in true if "mem" in word]
    return (*(word for word in true if word not in places), *places[:1])
