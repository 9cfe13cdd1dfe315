//! Grøstl-512. A block holds a row of the state, so ShiftBytes rotates a block, and MixBytes
//! works on all sixteen columns at once.

use crate::vector::{Block, DOUBLING_OFFSET, unroll};

const ROUNDS: u8 = 14;

/// Byte `j` is `j << 4`.
const COLUMN_NUMBERS: u128 = 0xf0e0_d0c0_b0a0_9080_7060_5040_3020_1000;

struct Permutation {
    shifts: [usize; 8],
    /// The row that takes the column and round numbers.
    numbered_row: usize,
    /// Added to every byte after SubBytes. Each row of MixBytes sums to 3, so it comes out
    /// tripled, as the offset of the two doublings does.
    key: u8,
}

const P: Permutation =
    Permutation { shifts: [0, 1, 2, 3, 4, 5, 6, 11], numbered_row: 0, key: DOUBLING_OFFSET };

/// Each round of Q starts by inverting the state. Here the round before does that for free, as
/// 3 times 0x55 is 0xff, so this is Q with its input and output inverted.
const INVERTED_Q: Permutation =
    Permutation { shifts: [1, 3, 5, 11, 0, 2, 4, 6], numbered_row: 7, key: DOUBLING_OFFSET ^ 0x55 };

#[inline(always)]
pub fn hash<B: Block>([a, b, c, d]: [B; 4]) -> [B; 4] {
    let (zero, ones) = (B::splat(0), [B::splat(u128::MAX); 8]);
    let block_count = B::splat(1 << 120);
    let block = interleave([a, b, c, d, B::splat(0x80), zero, zero, block_count], 4);
    // The digest's length, 0x0200, ends the last column.
    let initial = [zero, zero, zero, zero, zero, zero, B::splat(2 << 120), zero];

    let p = permute(&P, xor(initial, block));
    let q = xor(permute(&INVERTED_Q, xor(block, ones)), ones);
    let chain = xor(xor(p, q), initial);
    let [_, _, _, _, digest @ ..] = interleave(xor(permute(&P, chain), chain), 3);
    digest
}

#[inline(always)]
fn xor<B: Block>(mut rows: [B; 8], other: [B; 8]) -> [B; 8] {
    unroll!(for i in 0..8 {
        rows[i] = rows[i] ^ other[i];
    });
    rows
}

/// Each pass rotates the seven bits of a byte's position left by one. Four passes turn columns
/// into rows, and three more turn them back.
#[inline(always)]
fn interleave<B: Block>(mut blocks: [B; 8], passes: usize) -> [B; 8] {
    for _ in 0..passes {
        let before = blocks;
        unroll!(for i in 0..4 {
            [blocks[2 * i], blocks[2 * i + 1]] = before[i].interleave(before[i + 4]);
        });
    }
    blocks
}

#[inline(always)]
fn permute<B: Block>(permutation: &Permutation, mut rows: [B; 8]) -> [B; 8] {
    let Permutation { shifts, numbered_row, key } = *permutation;
    for round in 0..ROUNDS {
        rows[numbered_row] = rows[numbered_row] ^ B::splat(COLUMN_NUMBERS) ^ B::splat_byte(round);
        unroll!(for i in 0..8 {
            rows[i] = rows[i].rotate_and_substitute(shifts[i], B::splat_byte(key));
        });
        rows = mix_bytes(rows);
    }
    rows
}

/// Multiplies by the circulant (2, 2, 3, 4, 5, 3, 5, 7) in 48 xors and 16 doublings.
#[inline(always)]
fn mix_bytes<B: Block>(rows: [B; 8]) -> [B; 8] {
    let (mut pairs, mut fives, mut mixed) = (rows, rows, rows);
    unroll!(for i in 0..8 {
        pairs[i] = rows[i] ^ rows[(i + 1) % 8];
    });
    unroll!(for i in 0..8 {
        fives[i] = pairs[i] ^ pairs[(i + 2) % 8] ^ rows[(i + 6) % 8];
    });
    unroll!(for i in 0..8 {
        let quadrupled = pairs[(i + 3) % 8] ^ pairs[(i + 6) % 8];
        let doubled = quadrupled.double_with_offset() ^ fives[(i + 7) % 8];
        mixed[i] = doubled.double_with_offset() ^ fives[(i + 4) % 8];
    });
    mixed
}
