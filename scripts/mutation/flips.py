"""Finds the operators of a C file, and rewrites it so that switch.h can flip any one of them."""
import re
import zlib
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

FLIPS = {"<": "<=", ">": ">=", "==": "!=", "&&": "||", "+": "-"}
FLIPS |= {flipped: operator for operator, flipped in FLIPS.items()}

# As in switch.h.
MARK_BYTES = 1 << 20
REACHED, MAY_DIFFER, DIFFERS = 1, 2, 4

# The formatter puts spaces around binary operators alone.
TOKEN = re.compile(
    r"(?P<space>(?:\s+|//[^\n]*|/\*.*?\*/|^\#(?:\\\n|[^\n])*)*)"
    r"(?:(?<= )(?P<binary>[-+*/%&|^<>=!]+)(?=\s)"
    r"""|(?P<other>"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\w+|.|\Z))""",
    re.S | re.M,
)
LOOSEST_FIRST = [["&&", "||"], ["|", "^", "&"], ["==", "!="], ["<", "<=", ">", ">="], ["<<", ">>"]]
LOOSEST_FIRST += [["+", "-"]]
CLOSERS = {"(": ")", "[": "]", "{": "}"}
BETWEEN_EXPRESSIONS = re.compile(r"[,;?:]|return|else|do|(?:[-+*/%&|^]|<<|>>)?=")
BEFORE_A_HEADING = re.compile(r"if|for|while|switch|\w*FOR_EACH\w*")
CONSTANT = re.compile(r"(?:[A-Z0-9]\w*|sizeof|\W)+")
SIZE_OF = re.compile(r"(?:sizeof|COUNT_OF) ?(?:\([^()]*\)|[\w>.*-]+)")


@dataclass
class Flip:
    path: Path
    offset: int
    line: int
    operator: str
    id: int
    flipped_line: str
    is_switched: bool = False  # otherwise the compiler works it out, and must be run again

    def applied_to(self, text: str) -> str:
        before, after = text[: self.offset], text[self.offset :]
        return before + after.replace(self.operator, FLIPS[self.operator], 1)

    def __str__(self) -> str:
        change = f"{self.operator} to {FLIPS[self.operator]}"
        return f"{self.id:10} {self.path}:{self.line}: {change} in: {self.flipped_line}"


@dataclass
class Token:
    """A word, an operator, or a pair of brackets with what is inside them."""

    space: str
    text: str
    is_binary: bool = False
    flip: Flip | None = None
    inside: list["Token"] = field(default_factory=list)  # ends with the closing bracket


def as_written(tokens: list[Token]) -> str:
    return "".join(token.space + token.text + as_written(token.inside) for token in tokens)


def operand(tokens: list[Token]) -> str:
    return f"({expression(tokens)})"


def chain(tokens: list[Token], places: list[int]) -> str:
    links = ""
    for place, end in zip(places, places[1:] + [len(tokens)]):
        link = tokens[place]
        assert link.flip
        link.flip.is_switched = True
        term = operand(tokens[place + 1 : end])
        links += f"FLIP_LINK({link.flip.id}u, {int(link.text == '||')}, {term})"
    return f" FLIP_CHAIN({operand(tokens[: places[0]])}, {links})"


def binary(left: list[Token], operator: Token, right: list[Token]) -> str:
    flip = operator.flip
    if not flip or CONSTANT.fullmatch(SIZE_OF.sub("1", as_written(left + right))):
        return expression(left) + as_written([operator]) + expression(right)
    flip.is_switched = True
    if flip.operator in ("==", "!="):
        return f" FLIP_EQUALITY({flip.id}u, ({operand(left)} {flip.operator} {operand(right)}))"
    macro = "FLIP_SUM" if flip.operator in ("+", "-") else "FLIP_BOUND"
    both = f"{flip.operator}, {FLIPS[flip.operator]}"
    return f" {macro}({flip.id}u, {operand(left)}, {both}, {operand(right)})"


def expression(tokens: list[Token]) -> str:
    for level in LOOSEST_FIRST:
        places = [i for i, token in enumerate(tokens) if token.is_binary and token.text in level]
        if places and "&&" in level:
            return chain(tokens, places)
        if places:
            return binary(tokens[: places[-1]], tokens[places[-1]], tokens[places[-1] + 1 :])
    return "".join(map(bracketed, tokens))


def bracketed(token: Token) -> str:
    return token.space + token.text + statements(token.inside[:-1]) + as_written(token.inside[-1:])


def statements(tokens: list[Token]) -> str:
    text = ""
    start = 0
    for i, token in enumerate(tokens):
        if tokens[start].text in ("static", "assert", "_Static_assert"):
            if token.text == ";":
                text += as_written(tokens[start : i + 1])
                start = i + 1
        elif (
            BETWEEN_EXPRESSIONS.fullmatch(token.text)
            or (token.text == "{" and token.space)
            or (token.text == "(" and i > 0 and BEFORE_A_HEADING.fullmatch(tokens[i - 1].text))
        ):
            text += expression(tokens[start:i]) + bracketed(token)
            start = i + 1
    return text + expression(tokens[start:])


class Source:
    """A file's flips, and its text with a switch at each that is not a constant."""

    def __init__(self, path: Path, text: str) -> None:
        self.path = path
        self.text = text
        self.flips: list[Flip] = []
        self.seen: Counter[str] = Counter()
        # A function's brace, and no other, begins a line.
        self.rewritten = '#include "scripts/mutation/switch.h"\n' + "".join(
            bracketed(x) if x.text == "{" and x.space.endswith("\n") else as_written([x])
            for x in self.tokens()
        )

    def tokens(self) -> list[Token]:
        nest: list[list[Token]] = [[]]
        for match in TOKEN.finditer(self.text):
            token = Token(match["space"], match["binary"] or match["other"], bool(match["binary"]))
            nest[-1].append(token)
            is_asserted = any(len(x) > 1 and "assert" in x[-2].text for x in nest[:-1])
            if token.is_binary and token.text in FLIPS and not is_asserted:
                token.flip = self.add_flip(match.start("binary"), token.text)
            elif token.text in CLOSERS:
                nest.append(token.inside)
            elif token.text in CLOSERS.values():
                nest.pop()
        return nest[0]

    def add_flip(self, offset: int, operator: str) -> Flip:
        before = self.text[self.text.rfind("\n", 0, offset) + 1 : offset]
        after = self.text[offset + len(operator) : self.text.index("\n", offset)]
        flipped = (before + FLIPS[operator] + after).strip()
        # An id outlasts changes to other lines.
        self.seen[flipped] += 1
        id = zlib.crc32(f"{self.path} {flipped} {self.seen[flipped]}".encode())
        line = self.text.count("\n", 0, offset) + 1
        self.flips.append(Flip(self.path, offset, line, operator, id, flipped))
        return self.flips[-1]
