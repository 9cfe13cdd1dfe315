//! SHAvite-3-512, as tweaked for the second round, with AES's little-endian byte order.

use crate::vector::{Block, unroll};

const INITIAL: [[u32; 4]; 4] = [
    [0x72fccdd8, 0x79ca4727, 0x128a077b, 0x40d55aec],
    [0xd1901a06, 0x430ae307, 0xb29f5cd1, 0xdf07fbfc],
    [0x8e45d73d, 0x681ab538, 0xbde86578, 0xdd577e47],
    [0xe275eade, 0x502d9fcd, 0xb9357178, 0x022a4b9a],
];

/// The message's length in bits enters four round keys, in a different word of each, and each
/// has its last word inverted.
#[inline(always)]
fn counter(round: usize, key: usize) -> u128 {
    let word = match (round, key) {
        (1, 0) => 0,
        (5, 1) => 3,
        (9, 7) => 2,
        (13, 6) => 1,
        _ => return 0,
    };
    join([0, 0, 0, u32::MAX]) ^ (512 << (32 * word))
}

#[inline(always)]
fn join([a, b, c, d]: [u32; 4]) -> u128 {
    u128::from(a) | u128::from(b) << 32 | u128::from(c) << 64 | u128::from(d) << 96
}

#[inline(always)]
pub fn hash<B: Block>([a, b, c, d]: [B; 4]) -> [B; 4] {
    // The padding ends with the lengths of the message, at byte 110, and of the digest, at 126.
    let (zero, length) = (B::splat(0), B::splat(512 << 112));
    let mut keys = [a, b, c, d, B::splat(0x80), zero, length, length];
    let mut initial = [zero; 4];
    unroll!(for i in 0..4 {
        initial[i] = B::splat(join(INITIAL[i]));
    });

    let mut x = initial;
    unroll!(for round in 0..14 {
        if round > 0 {
            expand(&mut keys, round);
        }
        let left = four_aes_rounds(x[1], &keys[..4], x[0]);
        let right = four_aes_rounds(x[3], &keys[4..], x[2]);
        x = [x[3], left, x[1], right];
    });
    unroll!(for i in 0..4 {
        x[i] = x[i] ^ initial[i];
    });
    x
}

/// Replaces the last round's keys with those of `round`.
#[inline(always)]
fn expand<B: Block>(keys: &mut [B; 8], round: usize) {
    unroll!(for i in 0..8 {
        let (old, second_last, last) = (keys[i], keys[(i + 6) % 8], keys[(i + 7) % 8]);
        keys[i] = if round % 2 == 1 {
            // With `last` as the AES key, each step would wait for the one before.
            old.shift_in_word(old).aes_round(B::splat(counter(round, i))) ^ last
        } else {
            old ^ second_last.shift_in_word(last)
        };
    });
}

/// SHAvite adds each key before its round, so the last round's key is free for the Feistel xor.
#[inline(always)]
fn four_aes_rounds<B: Block>(input: B, keys: &[B], target: B) -> B {
    (input ^ keys[0]).aes_round(keys[1]).aes_round(keys[2]).aes_round(keys[3]).aes_round(target)
}
