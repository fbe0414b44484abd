"""The text of one function of LLVM IR, written from top to bottom.

As in clang's output, each variable is a stack slot, so whoever writes needs no phis. Arguments and
globals are declared when they are first named, so the function has only those that it uses.
"""

from collections import Counter
from random import Random

_RETURNS = "nounwind willreturn"
_GLOBALS = {
    "@total": "@total = global {type} 0",
    "@table": "@table = global [16 x {type}] zeroinitializer",
    "@pure": f"declare {{type}} @pure({{type}}) memory(none) {_RETURNS}",
    "@harmless": f"declare {{type}} @harmless({{type}}) memory(none) speculatable {_RETURNS}",
    "@peek": f"declare {{type}} @peek({{type}}) memory(read) {_RETURNS}",
    "@next": "declare {type} @next({type})",
    "@print": f"declare void @print({{type}}) memory(inaccessiblemem: readwrite) {_RETURNS}",
    "@update": f"declare void @update(ptr) memory(argmem: readwrite) {_RETURNS}",
    "@may_not_return": "declare void @may_not_return({type}) memory(none) nounwind",
    "@anything": "declare void @anything({type})",
    "@clamp": """define internal {type} @clamp({type} %x) {{
        %is_large = icmp sgt {type} %x, 3
        br i1 %is_large, label %large, label %small
        large: ret {type} 3
        small: ret {type} %x }}""",
    "@bump": """define internal void @bump(ptr %p) {{
        %old = load {type}, ptr %p
        %new = add {type} %old, 1
        store {type} %new, ptr %p
        ret void }}""",
}
_NATIVE_WIDTHS = 'target datalayout = "n8:16:32:64"'


class Writer:
    """A function whose integers are mostly of one `type`, and the dice that shape it."""

    def __init__(self, random: Random, width: int, *, is_textbook: bool) -> None:
        self.random = random
        self.is_textbook = is_textbook
        """Whether it has no oddities, so that even a pass which knows one pattern takes it."""
        self.arrays = ("a", "b")
        """The names of the arrays that statements use for now."""
        self.width = width
        self.type = f"i{width}"
        self.variables: dict[str, str] = {}
        """The type of each stack slot."""
        extensions = ["sext"] if is_textbook else ["", "sext", "zext"]
        self.extension = random.choice(extensions) if width < 64 else ""
        """The cast that makes a subscript as wide as an address, if it is written out."""
        self.is_column_major = self.chance(0.5)
        """Whether the inner loop of a nest mostly picks the row."""
        self.has_local = False
        """Whether `local` has been called."""
        self._pointer_promise = random.choice(["", " noalias"])
        self._number_promise = random.choice(["", " noundef", " noundef"])
        self._arguments: dict[str, str] = {}
        self._globals = {"": _NATIVE_WIDTHS} if self.extension and self.chance(0.5) else {}
        self._prologue: list[str] = []
        self._lines: list[str] = []
        self._uses: Counter[str] = Counter()

    def chance(self, probability: float) -> bool:
        """True with that `probability`."""
        return self.random.random() < probability

    def is_odd(self, probability: float) -> bool:
        """Like `chance`, but never in a textbook function."""
        return not self.is_textbook and self.chance(probability)

    def pick(self, *choices: str) -> str:
        """One of `choices`. Repeat one to make it likelier."""
        return self.random.choice(choices)

    def name(self, hint: str) -> str:
        """A name that no value or block has yet."""
        self._uses[hint] += 1
        return hint if self._uses[hint] == 1 else f"{hint}{self._uses[hint]}"

    def number(self, *names: str) -> str:
        """An integer argument with one of these `names`."""
        return self._argument(self.pick(*names), self.type + self._number_promise)

    def pointer(self, *names: str) -> str:
        """A pointer argument with one of these `names`."""
        return self._argument(self.pick(*names), "ptr" + self._pointer_promise)

    def flag(self) -> str:
        """The boolean argument."""
        return self._argument("flag", "i1" + self._number_promise)

    def _argument(self, name: str, type: str) -> str:
        self._arguments[name] = f"{type} %{name}"
        return f"%{name}"

    def symbol(self, *names: str) -> str:
        """A global variable or function with one of these `names`."""
        name = self.pick(*names)
        self._globals[name] = _GLOBALS[name].format(type=self.type)
        return name

    def variable(self, name: str, initial: str, type: str = "") -> str:
        """The variable called `name`. If it is new, it starts as a constant or an argument."""
        if name not in self.variables:
            type = self.variables[name] = type or self.type
            self._prologue += [
                f"%{name}.slot = alloca {type}",
                f"store {type} {initial}, ptr %{name}.slot",
            ]
        return name

    def local(self) -> str:
        """A stack slot whose address is used, as that of `int cell = 0` may be."""
        if not self.has_local:
            self.has_local = True
            self._prologue += [f"%cell = alloca {self.type}", f"store {self.type} 0, ptr %cell"]
        return "%cell"

    def read(self, variable: str) -> str:
        """The present value of a variable."""
        return self.value("old", f"load {self.variables[variable]}, ptr %{variable}.slot")

    def assign(self, variable: str, value: str) -> None:
        """Give a variable a new value."""
        self.line(f"store {self.variables[variable]} {value}, ptr %{variable}.slot")

    def line(self, instruction: str) -> None:
        """Add an instruction that has no result."""
        self._lines.append(instruction)

    def value(self, hint: str, instruction: str) -> str:
        """Add an instruction, and return its result."""
        result = f"%{self.name(hint)}"
        self.line(f"{result} = {instruction}")
        return result

    def value_at_entry(self, hint: str, instruction: str) -> str:
        """Like `value`, but before all loops, where a compiler would have hoisted it."""
        result = f"%{self.name(hint)}"
        self._prologue.append(f"{result} = {instruction}")
        return result

    def binary(self, operation: str, left: str, right: str, hint: str = "x") -> str:
        """Add an operation on two integers, such as "add nsw" or "icmp slt"."""
        return self.value(hint, f"{operation} {self.type} {left}, {right}")

    def branch(self, condition: str, if_true: str, if_false: str) -> None:
        """End the block in a choice between two."""
        self.line(f"br i1 {condition}, label %{if_true}, label %{if_false}")

    def jump(self, target: str) -> None:
        """End the block in a jump."""
        self.line(f"br label %{target}")

    def start(self, block: str) -> None:
        """Begin a block. The one before must have been ended."""
        self.line(f"{block}:")

    def fall_into(self, block: str) -> None:
        """End the block in a jump to a new one."""
        self.jump(block)
        self.start(block)

    def module(self, name: str, result_type: str, attributes: str) -> str:
        """The finished function, after the globals that it uses."""
        arguments = ", ".join(text for _, text in sorted(self._arguments.items()))
        heading = f"define {result_type} @{name}({arguments}) {attributes} {{"
        body = ["entry:", *self._prologue, *self._lines]
        return "\n".join([*self._globals.values(), heading, *body, "}\n"])
