"""From text to IR in one pass, by recursive descent.

    program    = { "function" name "(" names ")" body }
    body       = "{" { statement } "}"
    statement  = name "=" expression | "print" expression | "return" expression
               | "if" expression body [ "else" body ]
               | "while" expression body | "break" | "continue"
    expression = numbers, variables and calls, joined by + - * / % < > == != and parentheses

A comment runs from # to the end of its line. A function that reaches its end returns 0.
"""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from looppm import InputError

from .ir import Function, Instruction, Operand, Program, branch, jump, wrap

KEYWORDS = {"function", "print", "return", "if", "else", "while", "break", "continue"}
PRECEDENCE = {"<": 1, ">": 1, "==": 1, "!=": 1, "+": 2, "-": 2, "*": 3, "/": 3, "%": 3}
TOKEN = re.compile(r"#.*|\w+|[=!]=|\S|\Z")

Item = TypeVar("Item")


def parse(text: str, filename: str = "<string>") -> Program:
    return Parser(text, filename).program()


class Parser:
    def __init__(self, text: str, filename: str) -> None:
        self.text, self.filename = text, filename
        self.tokens = (match for match in TOKEN.finditer(text) if not match[0].startswith("#"))
        self.token = next(self.tokens)
        self.exits: list[dict[str, str]] = []
        """For each enclosing loop, where break and continue go."""

    # Statements

    def program(self) -> Program:
        functions = {}
        while self.token[0]:
            self.expect("function")
            if self.token[0] in functions:
                raise self.error("a name that no other function has")
            name = self.name()
            self.expect("(")
            self.function = functions[name] = Function(self.list_of(self.name), {})
            self.temporaries = 0
            self.body(self.function.add_block("entry"), end=Instruction("return", (0,)))
        return functions

    def body(self, label: str, end: Instruction) -> None:
        self.label = label
        self.expect("{")
        while not self.accept("}"):
            self.statement()
        self.emit(end)

    def statement(self) -> None:
        if self.accept("if"):
            self.if_statement()
        elif self.accept("while"):
            self.while_statement()
        elif self.accept("print"):
            self.emit(Instruction("print", (self.operand(),)))
        elif self.accept("return"):
            self.leave(Instruction("return", (self.operand(),)))
        elif self.exits and self.token[0] in self.exits[-1]:
            self.leave(jump(self.exits[-1][self.take()]))
        else:
            variable = self.name("a statement that is allowed here")
            self.expect("=")
            self.emit(replace(self.expression(), result=variable))

    def if_statement(self) -> None:
        then, otherwise = map(self.function.add_block, ("then", "else"))
        self.emit(branch(self.operand(), then, otherwise))
        join = self.function.add_block("join")
        self.body(then, end=jump(join))
        if self.accept("else"):
            self.body(otherwise, end=jump(join))
        else:
            self.function.blocks[otherwise].append(jump(join))
        self.label = join

    def while_statement(self) -> None:
        test, body, done = map(self.function.add_block, ("while", "body", "done"))
        self.emit(jump(test))
        self.label = test
        self.emit(branch(self.operand(), body, done))
        self.exits.append({"break": done, "continue": test})
        self.body(body, end=jump(test))
        self.exits.pop()
        self.label = done

    def emit(self, instruction: Instruction) -> None:
        self.function.blocks[self.label].append(instruction)

    def leave(self, terminator: Instruction) -> None:
        self.emit(terminator)
        self.label = self.function.add_block("unreachable")

    # Expressions. The last instruction of each is returned, for the caller to name its result.

    def expression(self, weakest: int = 1) -> Instruction:
        left = self.atom()
        while (precedence := PRECEDENCE.get(self.token[0], 0)) >= weakest:
            opcode = self.take()
            left = Instruction(opcode, (self.hold(left), self.operand(precedence + 1)))
        return left

    def atom(self) -> Instruction:
        if self.token[0].isdecimal():
            return Instruction("copy", (wrap(int(self.take())),))
        if self.accept("("):
            inner = self.expression()
            self.expect(")")
            return inner
        name = self.name("an expression")
        if self.accept("("):
            return Instruction("call", self.list_of(self.operand), callee=name)
        return Instruction("copy", (name,))

    def operand(self, weakest: int = 1) -> Operand:
        return self.hold(self.expression(weakest))

    def hold(self, value: Instruction) -> Operand:
        """Put `value` in a temporary, unless it is a variable or a number already."""
        if value.opcode == "copy":
            return value.operands[0]
        self.temporaries += 1
        self.emit(replace(value, result=f"${self.temporaries}"))
        return f"${self.temporaries}"

    # Tokens

    def list_of(self, item: Callable[[], Item]) -> tuple[Item, ...]:
        items: list[Item] = []
        while not self.accept(")"):
            if items:
                self.expect(",")
            items.append(item())
        return tuple(items)

    def name(self, wanted: str = "a name") -> str:
        if not self.token[0].isidentifier() or self.token[0] in KEYWORDS:
            raise self.error(wanted)
        return self.take()

    def expect(self, word: str) -> None:
        if not self.accept(word):
            raise self.error(f"'{word}'")

    def accept(self, word: str) -> bool:
        return self.token[0] == word and bool(self.take())

    def take(self) -> str:
        taken, self.token = self.token, next(self.tokens)
        return taken[0]

    def error(self, wanted: str) -> InputError:
        return InputError.at(self.filename, self.text, self.token.start(), f"expected {wanted}")
