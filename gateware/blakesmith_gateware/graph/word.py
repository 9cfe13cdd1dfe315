"""Words and the three operations on them. Constants fold as the graph is built."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import Enum, IntEnum, auto
from itertools import count


class WordClass(IntEnum):
    """How often a word changes. A result takes the highest class of its inputs."""

    CW0 = 0  # never
    CW1 = 1  # with each job
    CW2 = 2  # with each hash


class Op(Enum):
    CONSTANT = auto()
    INPUT = auto()
    # A CW-2 input that counts, so it can be made again wherever it is needed.
    NONCE = auto()
    ADD = auto()
    XOR = auto()
    ROTR = auto()


_serials = count()


@dataclass(frozen=True, eq=False, repr=False)
class Word:
    op: Op
    width: int
    word_class: WordClass
    args: tuple[Word, ...] = ()
    # A constant's value, or a rotation's distance.
    value: int = 0
    name: str = ""
    serial: int = field(default_factory=lambda: next(_serials))

    def __add__(self, other: Word) -> Word:
        return _combine(Op.ADD, self, other)

    def __xor__(self, other: Word) -> Word:
        return _combine(Op.XOR, self, other)

    def rotr(self, distance: int) -> Word:
        return _folded(Word(Op.ROTR, self.width, self.word_class, (self,), distance))


def constant(value: int, width: int) -> Word:
    return Word(Op.CONSTANT, width, WordClass.CW0, value=value)


def input_word(name: str, width: int, word_class: WordClass) -> Word:
    return Word(Op.INPUT, width, word_class, name=name)


def nonce_word(width: int) -> Word:
    return Word(Op.NONCE, width, WordClass.CW2, name="nonce")


def total(*words: Word) -> Word:
    """Adds the slowest-changing words first, so that their sum leaves the pipeline."""
    first, *rest = sorted(words, key=lambda word: word.word_class)
    return sum(rest, start=first)


def reachable(outputs: Iterable[Word]) -> list[Word]:
    """The words that `outputs` depend on, each after its arguments. The rest is pruned."""
    seen: set[Word] = set()
    pending = list(outputs)
    while pending:
        word = pending.pop()
        if word not in seen:
            seen.add(word)
            pending += word.args
    return sorted(seen, key=lambda word: word.serial)


def evaluate(outputs: list[Word], inputs: Mapping[str, int]) -> list[int]:
    """The interpreter."""
    values: dict[Word, int] = {}
    for word in reachable(outputs):
        values[word] = (
            inputs[word.name] if word.name else _apply(word, [values[arg] for arg in word.args])
        )
    return [values[word] for word in outputs]


def rotate_right(value: int, distance: int, width: int) -> int:
    return (value >> distance | value << (width - distance)) % (1 << width)


def _apply(word: Word, args: list[int]) -> int:
    match word.op:
        case Op.ADD:
            return (args[0] + args[1]) % (1 << word.width)
        case Op.XOR:
            return args[0] ^ args[1]
        case Op.ROTR:
            return rotate_right(args[0], word.value, word.width)
        case _:
            return word.value


def _combine(op: Op, left: Word, right: Word) -> Word:
    for word, other in ((left, right), (right, left)):
        if other.op is Op.CONSTANT and other.value == 0:
            return word
    return _folded(Word(op, left.width, max(left.word_class, right.word_class), (left, right)))


def _folded(word: Word) -> Word:
    if word.word_class is WordClass.CW0:
        return constant(_apply(word, [arg.value for arg in word.args]), word.width)
    return word
