"""Small random changes to text, to JSON and to words, most of which a parser should refuse."""

import copy
import json
import re
import struct

_PIECE = re.compile(r"\s+|[-\w%@!#.$]+|.", re.DOTALL)
_ODD_PIECES = [*"\"'%@!#:;,*=\\/()[]{}<>é\0\r\n\udcff", "0", "-1", "4294967296", "9" * 5000]
_ODD_VALUES = [None, True, 0, 1, 2, 99, 1.5, "", "a b", "\ud800", "-", "module", "loop", "all"]
_ODD_VALUES += [[], {}, [[]], {"": 0}]


def mutate_text(text, random):
    """Drop, repeat, insert or replace a few tokens, or cut the text short."""
    pieces = _PIECE.findall(text)
    for _ in range(random.choice([1, 1, 1, 2, 4])):
        index = random.randrange(len(pieces))
        old = pieces[index]
        # A token of the same kind gets past the grammar, to the checks that lie behind it.
        alike = [each for each in pieces if _kind(each) == _kind(old)]
        new = random.choice(random.choice([_ODD_PIECES, pieces, alike, alike]))
        run = "".join(pieces[index : index + random.randint(1, 30)])
        pieces[index] = random.choice(["", new, new, new, f"{new} {old}", run + old])
    return "".join(pieces[: None if random.random() < 0.93 else index])


def _kind(piece):
    return "0" if piece[:1].isdigit() else "a" if piece[:1].isalpha() else piece[:1]


def mutate_json(text, random):
    """Remove one part, make it nonsense or borrow another for it. Or damage the text itself."""
    if random.random() < 0.25:
        return mutate_text(text, random)
    value = json.loads(text)
    places = _places_in(value)
    container, key = random.choice(places)
    alike = [other[at] for other, at in places if type(other[at]) is type(container[key])]
    if random.random() < 0.25:
        del container[key]
    else:
        container[key] = copy.deepcopy(random.choice(random.choice([_ODD_VALUES, alike, alike])))
    return json.dumps(value)


def _places_in(value):
    """Each container within `value`, paired with each of its keys."""
    containers, places = [value], []
    for container in containers:
        for key in list(container) if isinstance(container, dict) else range(len(container)):
            places.append((container, key))
            if isinstance(container[key], dict | list):
                containers.append(container[key])
    return places


def mutate_words(data, random):
    """Change a bit, a word, an opcode or an id of a SPIR-V binary, or drop some words."""
    words = list(struct.unpack(f"<{len(data) // 4}I", data))
    place = random.randrange(len(words))
    match random.randrange(6):
        case 0:
            words[place] ^= 1 << random.randrange(32)
        case 1:
            words[place] = random.choice([0, 1, 0xFFFFFFFF, random.choice(words)])
        case 2:
            del words[place : place + random.randrange(1, 6)]
        case 3:
            words[place] = words[place] & ~0xFFFF | random.randrange(400)
        case _:
            words[place] = random.randrange(1, words[3])
    return struct.pack(f"<{len(words)}I", *words)
