"""Capabilities and extensions. They are few, so each answer is read off the sections."""

from looppm.core.errors import InputError, did_you_mean
from looppm.spirv.grammar import ENUMERATIONS
from looppm.spirv.records import Operand, Record
from looppm.spirv.sections import Sections


def checked_capability(name: str) -> str:
    """`name`, which must be that of a capability, so that a slip does not read as "not had"."""
    if name not in (known := ENUMERATIONS["Capability"].by_name):
        hint = did_you_mean(str(name), known) or "; write it as str(module) prints it"
        raise InputError(f"unknown capability {name!r}{hint}")
    return name


def declaring(sections: Sections, section: str, name: str) -> list[Record]:
    """The records of "capabilities" or "extensions" that declare `name`."""
    return [record for record in sections[section] if record.values[0] == name]


def add_capability(sections: Sections, name: str) -> None:
    """Declare it, unless it is declared or implied."""
    if checked_capability(name) not in sections.capabilities():
        sections.add(Record("OpCapability", operands=(Operand("Capability", name),)))


def add_extension(sections: Sections, name: str) -> None:
    """Declare it, unless it is declared."""
    if not isinstance(name, str) or not name or "\0" in name:
        raise InputError(
            f"{name!r} cannot name an extension; give a name such as 'SPV_KHR_multiview'"
        )
    if not declaring(sections, "extensions", name):
        sections.add(Record("OpExtension", operands=(Operand("String", name),)))


def remove(sections: Sections, section: str, name: str) -> bool:
    """Remove every declaration of `name`, and say whether there was one."""
    records = declaring(sections, section, name)
    for record in records:
        sections.remove(record)
    return bool(records)
