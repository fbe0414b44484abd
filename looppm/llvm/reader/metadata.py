"""Reading metadata: finding where a node ends, and that what it refers to exists."""

import re

from looppm.llvm.metadata import Attachments
from looppm.llvm.names import canonical
from looppm.llvm.reader.constants import ConstantReader
from looppm.llvm.reader.lexer import Cursor

_KIND = re.compile(r"![-a-zA-Z$._\\][-\w$.\\]*")
_REFERENCE = re.compile(r'!\d+|@[-\w$.]+|@?"[^"]*"')


class MetadataReader:
    """Reads nodes and attachments at a cursor."""

    def __init__(self, cursor: Cursor, constants: ConstantReader) -> None:
        self._cursor = cursor
        self._constants = constants
        self._kinds: dict[str, str] = {}
        self._attachments: dict[Attachments, Attachments] = {}

    def read_node(self) -> str:
        """Read a node's number, a string or a node written in place, and return its text."""
        cursor = self._cursor
        start, token = cursor.position, cursor.take()
        if token[0] != "!":
            raise cursor.expected("metadata, which starts with '!'", start)
        if token[-1] in ')}"' or token[1:].isdigit():
            return token
        if cursor.peek() != ("{" if token == "!" else "("):
            raise cursor.expected("a metadata node", start)
        cursor.skip_brackets()
        end, depth = cursor.position, 0
        for position in range(start, end):
            cursor.position, token = position, cursor.tokens[position]
            # A plain node is one token, which opens and closes at once.
            is_whole_node = token[0] == "!" and token[-1] in ")}"
            if token in ("(", "{"):
                depth += 1
            elif token in (")", "}"):
                depth -= 1
            cursor.check_depth(depth + 1 if is_whole_node else depth)
            if token == "blockaddress":
                self._constants.read_block_address()
        cursor.position = end
        return cursor.text_since(start)

    def read_attachment(self) -> tuple[str, str]:
        """Read a kind and its node, as in `!dbg !12`."""
        token = self._cursor.take()
        if token not in self._kinds:
            if not _KIND.fullmatch(token):
                raise self._cursor.expected(
                    "an attachment like '!dbg !1'", self._cursor.position - 1
                )
            self._kinds[token] = token
        return self._kinds[token], self.read_node()

    def read_attachments(self) -> Attachments:
        """Read the attachments that end an instruction, each after a comma."""
        attachments = []
        while self._cursor.accept(","):
            attachments.append(self.read_attachment())
        key = tuple(attachments)
        return self._attachments.setdefault(key, key)

    def read_heading_attachments(self) -> Attachments:
        """Read the attachments of a function, which have no commas."""
        attachments = []
        while self._cursor.peek()[0] == "!":
            attachments.append(self.read_attachment())
        return tuple(attachments)

    def check_references(self, nodes: dict[str, str]) -> None:
        """Insist that all numbered nodes and globals that metadata mentions are defined."""
        tokens = self._cursor.tokens
        text = " ".join([token for token in set(tokens) if token[0] == "!"])
        missing = {
            reference
            for reference in set(_REFERENCE.findall(text)).difference(nodes)
            if reference[0] != '"' and canonical(reference) not in self._constants.globals
        }
        for position, token in enumerate(tokens if missing else ()):
            for reference in _REFERENCE.findall(token):
                if reference in missing:
                    raise self._cursor.error(f"{reference} is not defined", position)
