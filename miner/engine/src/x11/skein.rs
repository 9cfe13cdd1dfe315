//! Skein-512-512, version 1.3.

use std::sync::LazyLock;

use crate::vector::{U64x1, Word, Word64, unroll};

const ROTATIONS: [[usize; 4]; 8] = [
    [46, 36, 19, 37],
    [33, 27, 14, 42],
    [17, 49, 36, 39],
    [44, 9, 54, 56],
    [39, 30, 34, 24],
    [13, 50, 10, 17],
    [25, 29, 39, 43],
    [8, 35, 56, 22],
];
const KEY_PARITY: u64 = 0x1bd1_1bda_a9fc_1a22;

// The types of block.
const CONFIGURATION: u64 = 4;
const MESSAGE: u64 = 48;
const OUTPUT: u64 = 63;

static INITIAL: LazyLock<[u64; 8]> = LazyLock::new(|| {
    let schema = u64::from_le_bytes(*b"SHA3\x01\0\0\0");
    let configuration = U64x1::splat_each(&[schema, 512, 0, 0, 0, 0, 0, 0]);
    only_block([U64x1::zero(); 8], configuration, CONFIGURATION, 32).map(|word| word.0)
});

#[inline(always)]
pub fn hash<W: Word64>(message: [W; 8]) -> [W; 8] {
    let chain = only_block(W::splat_each(&INITIAL), message, MESSAGE, 64);
    only_block(chain, [W::zero(); 8], OUTPUT, 8)
}

/// Unique block iteration, for a block that is both first and last.
#[inline(always)]
fn only_block<W: Word64>(chain: [W; 8], block: [W; 8], kind: u64, bytes: u64) -> [W; 8] {
    let flags = 0b11 << 62 | kind << 56;
    let tweak = [bytes, flags, bytes ^ flags];
    // The nine key words three times over, so that every subkey is a run of them.
    let mut key = [W::splat(KEY_PARITY); 27];
    unroll!(for i in 0..8 {
        key[i] = chain[i];
        key[8] = key[8] ^ chain[i];
    });
    unroll!(for i in 9..27 {
        key[i] = key[i - 9];
    });

    let mut x = block;
    for eighth in 0..9 {
        unroll!(for round in 0..8 {
            if round.is_multiple_of(4) {
                add_subkey(&mut x, &key, &tweak, 2 * eighth + round / 4);
            }
            unroll!(for pair in 0..4 {
                let (a, b) = (2 * pair, 2 * pair + 1);
                x[a] = x[a] + x[b];
                x[b] = x[b].rotate_left(ROTATIONS[round][pair]) ^ x[a];
            });
            x = [x[2], x[1], x[4], x[7], x[6], x[5], x[0], x[3]];
        });
    }
    add_subkey(&mut x, &key, &tweak, 18);
    unroll!(for i in 0..8 {
        x[i] = x[i] ^ block[i];
    });
    x
}

#[inline(always)]
fn add_subkey<W: Word64>(x: &mut [W; 8], key: &[W; 27], tweak: &[u64; 3], number: usize) {
    let extra = [0, 0, 0, 0, 0, tweak[number % 3], tweak[(number + 1) % 3], number as u64];
    unroll!(for i in 0..8 {
        x[i] = x[i] + (key[number + i] + W::splat(extra[i]));
    });
}
