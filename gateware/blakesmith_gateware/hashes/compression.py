"""The compression function that the whole BLAKE family shares, in words."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from ..graph.word import Word, constant, total


class MessageTap(NamedTuple):
    """What one half of a G adds: a message word, XORed with a constant."""

    word: int
    constant: int


def g(
    a: Word, b: Word, c: Word, d: Word, x: Word, y: Word, rotations: Sequence[int]
) -> tuple[Word, Word, Word, Word]:
    # The message is added to `a` first: `a` is ready two adders before `b` is.
    a = total(a, x, b)
    d = (d ^ a).rotr(rotations[0])
    c = c + d
    b = (b ^ c).rotr(rotations[1])
    a = total(a, y, b)
    d = (d ^ a).rotr(rotations[2])
    c = c + d
    b = (b ^ c).rotr(rotations[3])
    return a, b, c, d


def state_order(half_round: int) -> list[int]:
    """Which state words the four Gs take, as a, b, c, d of each: columns, then diagonals."""
    slant = half_round % 2
    return [4 * row + (column + slant * row) % 4 for column in range(4) for row in range(4)]


@dataclass(frozen=True)
class Compression:
    """One block's compression, with its counter and flags already applied."""

    width: int
    byteorder: Literal["big", "little"]
    rotations: tuple[int, int, int, int]
    iv: tuple[int, ...]
    # v8..v15 at the start.
    lower_state: tuple[int, ...]
    # Eight taps for each half-round.
    schedule: tuple[tuple[MessageTap, ...], ...]
    # Whether the chaining value is XORed into the output.
    feed_forward: bool

    def words(self, data: bytes) -> list[int]:
        size = self.width // 8
        return [
            int.from_bytes(data[start : start + size], self.byteorder)
            for start in range(0, len(data), size)
        ]

    def initial_state(self, chaining: Sequence[Word]) -> list[Word]:
        return [*chaining, *(constant(value, self.width) for value in self.lower_state)]

    def four_gs(self, state: Sequence[Word], message: Sequence[Word]) -> list[Word]:
        """A half-round on words in `state_order`."""
        mixed: list[Word] = []
        for index in range(4):
            a, b, c, d = state[4 * index : 4 * index + 4]
            mixed += g(a, b, c, d, message[2 * index], message[2 * index + 1], self.rotations)
        return mixed

    def output(self, chaining: Sequence[Word], state: Sequence[Word]) -> list[Word]:
        halves = [state[index] ^ state[index + 8] for index in range(8)]
        if not self.feed_forward:
            return halves
        return [half ^ word for half, word in zip(halves, chaining, strict=True)]

    def compress(self, chaining: Sequence[Word], message: Sequence[Word]) -> list[Word]:
        state = self.initial_state(chaining)
        for half_round, taps in enumerate(self.schedule):
            order = state_order(half_round)
            added = [message[tap.word] ^ constant(tap.constant, self.width) for tap in taps]
            mixed = self.four_gs([state[index] for index in order], added)
            for index, word in zip(order, mixed, strict=True):
                state[index] = word
        return self.output(chaining, state)
