//! CubeHash16/32-512: sixteen rounds for each block of 32 bytes.

use std::sync::LazyLock;

use crate::vector::{U32x4, Word, Word32, unroll};

static INITIAL: LazyLock<[u32; 32]> = LazyLock::new(|| {
    let mut state = [U32x4::zero(); 32];
    state[..3].copy_from_slice(&[64, 32, 16].map(U32x4::splat));
    rounds(&mut state, 160);
    state.map(U32x4::first_lane)
});

#[inline(always)]
pub fn hash<W: Word32>(message: [W; 16]) -> [W; 16] {
    let mut state = W::splat_each(&INITIAL);
    // One loop for all four phases keeps a single copy of the rounds in the instruction cache.
    for (phase, &count) in [16, 16, 16, 160].iter().enumerate() {
        match phase {
            0 | 1 => unroll!(for i in 0..8 {
                state[i] = state[i] ^ message[8 * phase + i];
            }),
            2 => state[0] = state[0] ^ W::splat(0x80),
            _ => state[31] = state[31] ^ W::splat(1),
        }
        rounds(&mut state, count);
    }
    let mut digest = message;
    digest.copy_from_slice(&state[..16]);
    digest
}

/// The specification's swaps each flip a bit of a word's index, so they are kept as a mask on
/// the indices. After two rounds every word is back in its place.
#[inline(always)]
fn rounds<W: Word32>(x: &mut [W; 32], count: usize) {
    for _ in 0..count / 2 {
        half_round(x, 0b0000, 0b0000, 0b1000, 7);
        half_round(x, 0b1000, 0b0010, 0b0100, 11);
        half_round(x, 0b1100, 0b0011, 0b1000, 7);
        half_round(x, 0b0100, 0b0001, 0b0100, 11);
    }
}

#[inline(always)]
fn half_round<W: Word32>(x: &mut [W; 32], low: usize, high: usize, swap: usize, rotation: usize) {
    unroll!(for i in 0..16 {
        if i & swap == 0 {
            let (a, b) = (i ^ low, i ^ swap ^ low);
            let (c, d) = (16 + (i ^ high), 16 + (i ^ swap ^ high));
            x[c] = x[c] + x[a];
            x[d] = x[d] + x[b];
            x[a] = x[a].rotate_left(rotation) ^ x[d];
            x[b] = x[b].rotate_left(rotation) ^ x[c];
        }
    });
}
