"""Tokens, and a cursor that walks over them.

LLVM's grammar knows tokens but no lines. One regular expression cuts the whole text into a list of
strings, and a token's first character tells its kind. Tokens carry no position: an error, which
happens at most once, finds its place by running the expression again.

A metadata node such as `!DILocation(line: 3, scope: !7)` is a single token when it is written
plainly on one line. Debug information is most of a file, and is only ever copied.

Invariant: tokens are ASCII, because other characters are replaced by LLVM's escapes.
"""

import re
from collections.abc import Iterator
from itertools import islice

from looppm.core.errors import InputError
from looppm.llvm.names import escape

END = " "
"""The token that follows the last. No real token holds a space outside quotes."""

_NESTING_LIMIT = 200
_STRING = r'"[^"]*+"'
_FIELDS = rf'[^"();/\r\n]++|{_STRING}'
_TOKEN = re.compile(
    rf"""\s*+ (?: (?![;/]) | (?: ;[^\r\n]*+ \s*+ | /\*.*?\*/ \s*+ )* )   # comments, which are rare
    (   [a-zA-Z_][-\w$.]*+ (?!") :?                             # keyword, type or label
    |   [,=()\[\]]
    |   [%@\#^][-\w$.]++                                        # name
    |   !(?!DIArgList)\w++ \( (?: {_FIELDS} | \((?:{_FIELDS})*\) )* \)  # specialized node
    |   !\{{ (?: [^"{{}}();/\r\n]++ | {_STRING} )* \}}           # tuple node
    |   ![-\w$.\\]++
    |   [%@$!c]? {_STRING} :?                                   # string or quoted name
    |   [-+]?\d++ \. \d*+ (?:[eE][-+]?\d++)? (?![-\w$.:])       # decimal fraction
    |   [-+]?0x\w++ \. \w*[pP] [-+]?\d++                        # hexadecimal fraction
    |   [-+] (?: s?nan \(\w++\) | (?:inf|qnan) (?![-\w$.:]) )     # NaN or infinity
    |   [-\w$.]++ :?                                            # integer, comdat or label
    |   /\*.* | . | \Z
    )""",
    re.ASCII | re.DOTALL | re.VERBOSE,
)
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
_CLOSERS = {"(": ")", "[": "]", "{": "}", "<": ">"}
_NO_SPACE_AFTER = frozenset("([<!=")
_NO_SPACE_BEFORE = frozenset("()]>,*=")


class Cursor:
    """A place in the tokens of a text."""

    def __init__(self, text: str, filename: str) -> None:
        self.text = text
        self.filename = filename
        self.position = 0
        tokens: list[str] = _TOKEN.findall(text)
        while tokens and not tokens[-1]:
            tokens.pop()
        if not text.isascii():
            tokens = [_NOT_ASCII.sub(lambda match: escape(match[0]), token) for token in tokens]
        # The padding lets readers look a few tokens ahead without minding the end.
        tokens += [END] * 4
        self.tokens = tokens
        self._texts: dict[tuple[str, ...], str] = {}

    # Single tokens

    def peek(self, ahead: int = 0) -> str:
        """The next token, or one further on, without passing it."""
        return self.tokens[self.position + ahead]

    def take(self) -> str:
        """Pass the next token and return it."""
        self.position += 1
        return self.tokens[self.position - 1]

    def accept(self, token: str) -> bool:
        """Pass `token` if it is next, and say whether it was."""
        if self.tokens[self.position] != token:
            return False
        self.position += 1
        return True

    def expect(self, token: str) -> None:
        """Pass `token`, which must be next."""
        if self.tokens[self.position] != token:
            raise self.expected(f"'{token}'")
        self.position += 1

    def number(self) -> int:
        """Read a count, an index or an alignment."""
        token = self.tokens[self.position]
        if not token.isdigit() or len(token) > 20:
            raise self.expected("a whole number of at most 64 bits")
        self.position += 1
        return int(token)

    def string(self) -> str:
        """Read a string, and return it as written."""
        token = self.peek()
        if len(token) < 2 or token[0] != '"' or token[-1] != '"':
            raise self.expected("a string in double quotes")
        return self.take()

    # Runs of tokens

    def items(self, closer: str) -> Iterator[None]:
        """Stop at each item of a list with commas, for the caller to read, then pass `closer`."""
        if self.accept(closer):
            return
        yield
        while self.accept(","):
            yield
        if not self.accept(closer):
            raise self.expected(f"',' or '{closer}'")

    def skip_brackets(self) -> None:
        """Pass an opening bracket and everything up to its partner."""
        if self.peek() not in _CLOSERS:
            raise self.expected("an opening bracket")
        awaited = [_CLOSERS[self.take()]]
        while awaited:
            token = self.peek()
            if token in _CLOSERS:
                awaited.append(_CLOSERS[token])
            elif token in (")", "]", "}", ">", '"', END) and token != (closer := awaited.pop()):
                raise self.expected(f"'{closer}'")
            self.position += 1

    def text_since(self, start: int) -> str:
        """The tokens passed since position `start`, spaced as LLVM spaces them."""
        tokens = tuple(self.tokens[start : self.position])
        if tokens not in self._texts:
            self._texts[tokens] = _spaced(tokens)
        return self._texts[tokens]

    # Errors

    def error(self, cause: str, position: int | None = None) -> InputError:
        """An error that points at the token at `position`, by default the next one."""
        position = self.position if position is None else position
        if self.tokens[position] == END:
            offset = len(self.text.rstrip())
        else:
            offset = next(islice(_TOKEN.finditer(self.text), position, None)).start(1)
        return InputError.at(self.filename, self.text, offset, cause)

    def expected(self, what: str, position: int | None = None) -> InputError:
        """An error that says what should have stood at `position`, and what does."""
        token = self.tokens[self.position if position is None else position]
        return self.error(f"expected {what}, found {_describe(token)}", position)

    def check_characters(self) -> None:
        """Refuse what is not ASCII outside strings, even in text that is only ever copied."""
        for position, match in enumerate(() if self.text.isascii() else _TOKEN.finditer(self.text)):
            if not match[1].isascii() and not re.sub(_STRING, "", match[1]).isascii():
                raise self.error("only strings may hold characters that are not ASCII", position)

    def check_depth(self, depth: int) -> None:
        """Refuse nesting that would overflow Python's stack, here or in a pass."""
        if depth > _NESTING_LIMIT:
            raise self.error(
                f"types, constants and metadata may be nested at most {_NESTING_LIMIT} deep; "
                "put the inner part behind a pointer, or in a global or a node of its own"
            )


def _spaced(tokens: tuple[str, ...]) -> str:
    pieces, previous = [], "("
    for token in tokens:
        is_tight = previous in _NO_SPACE_AFTER or token in _NO_SPACE_BEFORE
        is_tight |= tokens[0] == "!" and (previous == "{" or token == "}")
        pieces.append(token if is_tight else " " + token)
        previous = token
    return "".join(pieces)


def _describe(token: str) -> str:
    if token == END:
        return "the end of the input"
    if token == '"':
        return "a string that is never closed"
    if token.startswith("/*"):
        return "a comment that is never closed"
    shown = token if len(token) <= 40 else token[:40] + "..."
    return f"'{shown}'" if shown.isprintable() else repr(shown)
