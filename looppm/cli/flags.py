"""Flags as LLVM's tools spell them, on top of argparse.

A flag takes one dash or two and is never abbreviated. A value follows `=` or is the next word,
whatever that looks like; but a value that may be left out must follow `=`, so that the flag cannot
swallow a file name. argparse has other rules, so it is handed each flag as a single word.
"""

import argparse
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NoReturn

from looppm.core.errors import LooppmError, did_you_mean

_TUNING_FLAG = re.compile(
    r"-((enable|disable|force|max)-)?(aa|basic-aa|cache|capture|cost|da|dse|early-?cse|gvn|indvars"
    r"|inline|instcombine|licm|loop|lsr|memdep|memssa|phi|pragma|replexitval|rotation|scalar|sccp"
    r"|scev|simple-loop|simplifycfg|sroa|unroll|unswitch|vector)(-|$)"
)
"""How the hidden flags of LLVM's passes start."""
_TRUTHS = {"true": True, "1": True, "false": False, "0": False}


class UsageError(LooppmError):
    """The command line itself is wrong."""


class _Formatter(argparse.RawDescriptionHelpFormatter):
    def __init__(self, prog: str) -> None:
        super().__init__(prog, max_help_position=32)

    def _format_action_invocation(self, action: argparse.Action) -> str:
        if not action.option_strings or action.nargs == 0:
            return super()._format_action_invocation(action)
        value = f"={action.metavar}" if action.nargs is None else f"[={action.metavar}]"
        return ", ".join(name + value for name in action.option_strings)


class Parser(argparse.ArgumentParser):
    """The flags of one subcommand."""

    def __init__(self, prog: str, description: str | None) -> None:
        usage = "%(prog)s [FLAG ...] [FILE]"
        super().__init__(prog, usage, description, formatter_class=_Formatter, add_help=False)
        self._flags: dict[str, argparse.Action] = {}
        self._shorthands: dict[str, str] = {}
        self._takes_many_files = False
        self.section("flags")
        self.switch("-h", "-help", dest="help", help="show this help")

    def section(self, title: str) -> None:
        """List the flags that follow under `title` in the help."""
        self._section = self.add_argument_group(title)

    def flag(self, *names: str, **settings: Any) -> None:
        """Add a flag, with the settings of `add_argument`. Write each name with one dash."""
        self._flags |= dict.fromkeys(names, self._section.add_argument(*names, **settings))

    def switch(self, *names: str, **settings: Any) -> None:
        """Add a flag that takes no value."""
        self.flag(*names, action="store_true", **settings)

    def shorthand(self, name: str, meaning: str) -> None:
        """Add a switch that stands for another flag with its value."""
        self.switch(name, help=f"short for {meaning}")
        self._shorthands[name] = meaning

    def boolean(self, name: str, *, help: str, default: bool | None = False) -> None:
        """Add a flag that is true if bare, and may be given true, false, 1 or 0."""
        self.flag(
            name, metavar="BOOL", nargs="?", const=True, default=default, type=truth, help=help
        )

    def modes(self, name: str, modes: list[str], help: str) -> None:
        """Add a flag that may be given a mode. Its value is None if absent, and "" if bare."""

        def mode(text: str) -> str:
            if text and text not in modes:
                raise argparse.ArgumentTypeError(f"'{text}' is not one of {', '.join(modes)}")
            return text

        self.flag(name, metavar="|".join(modes), nargs="?", const="", type=mode, help=help)

    def several(
        self, name: str, metavar: str, split: Callable[[str], list[str]], help: str
    ) -> None:
        """Add a flag whose value is a list, which grows if the flag is repeated."""
        self.flag(name, metavar=metavar, action="extend", type=split, default=[], help=help)

    def file(self, help: str) -> None:
        """Accept one file, by default `-`."""
        help += "; standard input if absent or -"
        self.add_argument("file", metavar="FILE", nargs="?", default="-", help=help)

    def files(self, help: str) -> None:
        """Accept any number of files."""
        self._takes_many_files = True
        self.usage = "%(prog)s [FLAG ...] [FILE ...]"
        self.add_argument("files", metavar="FILE", nargs="*", help=help)

    def plugins(self) -> None:
        """Accept Python files that define passes and analyses."""
        help = "a Python file that defines passes or analyses; may be repeated"
        self.flag("-load-pass-plugin", metavar="FILE", action="append", default=[], help=help)

    def time_limit(self) -> None:
        """Accept a limit on each run of the program. If absent, it is None."""
        help = "how long one run of main may take (10)"
        self.flag("-time-limit", metavar="SECONDS", type=seconds, help=help)

    def read(self, arguments: Sequence[str]) -> argparse.Namespace:
        """The value of every flag and file in `arguments`."""
        flags: list[str] = []
        files: list[str] = []
        words = iter(arguments)
        for word in words:
            if word == "--":
                files += words
            elif word.startswith("-") and word != "-":
                flags.append(self._as_one_word(word, words))
            else:
                files.append(word)
        if len(files) > 1 and not self._takes_many_files:
            self.error(f"only one file can be read, but got '{files[0]}' and '{files[1]}'")
        flags = [self._spelled_out(flag, flags) for flag in flags]
        return self.parse_args([*flags, "--", *files] if files else flags)

    def _spelled_out(self, flag: str, all_flags: list[str]) -> str:
        """What a shorthand means. Beside what it is short for, one of the two would be lost."""
        if flag not in self._shorthands:
            return flag
        action = self._action_of(flag)
        rivals = [each for each in all_flags if each != flag and self._action_of(each) is action]
        if rivals and not isinstance(action.default, list):
            meaning = self._shorthands[flag]
            self.error(f"{flag} means {meaning}, so it cannot go with {rivals[0]}; write one list")
        return self._shorthands[flag]

    def _action_of(self, flag: str) -> argparse.Action:
        return self._flags[self._shorthands.get(flag, flag).partition("=")[0]]

    def _as_one_word(self, word: str, following: Iterator[str]) -> str:
        spelling, equals, value = word.partition("=")
        name = spelling[1:] if spelling.startswith("--") else spelling
        action = self._flags.get(name)
        if action is None:
            self.error(f"unknown flag '{spelling}'{self._advice(name)}")
        if action.nargs == 0 and equals:
            self.error(f"{name} takes no value")
        if action.nargs is not None and not equals:
            return name
        # `--` ends the flags, as the last word does, so it is never a value.
        value = value if equals else next(following, "--")
        if value == "--":
            self.error(f"{name} needs a value, as in {name}={action.metavar}")
        return f"{name}={value}"

    def _advice(self, name: str) -> str:
        if name == "-passes" and "-over" in self._flags:
            return "; the passes to put in order are named as in -over=licm,loop-rotate"
        if self.prog.endswith(" opt") and _TUNING_FLAG.match(name):
            return did_you_mean(name, self._flags, cutoff=0.92) or (
                "; looppm does not take LLVM's private tuning flags. Passes are named as in "
                "-passes=licm, and `looppm passes NAME` lists the options of one. For those in "
                "llvm(...), give -opt a script that runs opt with the flag"
            )
        # Users of opt may still write `-licm`. Elsewhere this would only mislead.
        fallback = "; passes are named as in -passes=licm or -passes=default"
        return did_you_mean(name, self._flags) or (fallback if self.prog.endswith(" opt") else "")

    def error(self, message: str) -> NoReturn:
        error = UsageError(message)
        error.add_note(f"`{self.prog} --help` lists the flags")
        raise error


def value_of(options: argparse.Namespace, flag: str) -> Any:
    """The value of a flag, given its name as it is typed."""
    return getattr(options, flag.removeprefix("-").replace("-", "_"))


# The types of values


def truth(text: str) -> bool:
    """True or false, as LLVM spells them."""
    if text.lower() not in _TRUTHS:
        raise argparse.ArgumentTypeError(f"'{text}' is not one of {', '.join(_TRUTHS)}")
    return _TRUTHS[text.lower()]


def integer(text: str) -> int:
    """A whole number."""
    return -count(text[1:]) if text.startswith("-") else count(text)


def count(text: str) -> int:
    """A whole number that is not negative."""
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"'{text}' is not a count; write 0 or more")
    return int(text)


def limit(text: str) -> int:
    """A count, or -1 for no limit."""
    return -1 if text == "-1" else count(text)


def seconds(text: str) -> float:
    """A time limit."""
    from looppm.checks.behavior.runner import checked_time_limit

    try:
        return checked_time_limit(float(text))
    except ValueError:
        message = f"'{text}' is not a time limit; write seconds, above 0 and up to a million"
        raise argparse.ArgumentTypeError(message) from None


def names(text: str) -> list[str]:
    """Names with commas between them."""
    return [name.strip() for name in text.split(",")]


def pattern(text: str) -> re.Pattern[str]:
    """A regular expression."""
    try:
        return re.compile(text)
    except (re.error, OverflowError) as error:
        raise argparse.ArgumentTypeError(f"'{text}' is not a regular expression: {error}") from None


def shell_words(text: str) -> list[str]:
    """Words, split and unquoted as a shell would."""
    import shlex

    try:
        return shlex.split(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(f"cannot split {text!r} into words: {error}") from None
