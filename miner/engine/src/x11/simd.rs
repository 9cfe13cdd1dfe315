//! SIMD-512, version 1.1: eight Feistel ladders in parallel, fed by a transform modulo 257.

use std::num::Wrapping;
use std::sync::LazyLock;

use super::ntt::{self, Spectrum};
use crate::vector::{Word32, unroll};

/// A word for each ladder.
type Row<W> = [W; 8];

/// The registers A, B, C and D.
type State<W> = [Row<W>; 4];

/// A row of message words for each of the 32 steps.
type Expanded<W> = [Row<W>; 32];

/// Which row of the concatenated code each step takes.
#[rustfmt::skip]
const ROW_ORDER: [usize; 32] = [
     4,  6,  0,  2,  7,  5,  3,  1,  15, 11, 12,  8,  9, 13, 10, 14,
    17, 18, 23, 20, 22, 21, 16, 19,  30, 24, 25, 31, 27, 29, 28, 26,
];

/// For each round of eight steps. The four steps of the feed-forward carry on with the last.
const ROTATIONS: [[usize; 4]; 4] =
    [[3, 23, 17, 27], [28, 19, 22, 7], [29, 9, 15, 5], [4, 13, 10, 25]];

/// In step `i`, ladder `j` takes a word from ladder `j ^ PARTNERS[i % 7]`.
const PARTNERS: [usize; 7] = [1, 6, 2, 3, 5, 7, 4];

static INITIAL: LazyLock<State<u32>> = LazyLock::new(|| {
    let mut name = [0; 64];
    name[..13].copy_from_slice(b"SIMD-512 v1.1");
    let message = crate::vector::Lanes::<16>::load(&[name]);
    let expanded = expand(&ntt::transform(&message, false));
    let state = compress([[Wrapping(0); 8]; 4], &message, &expanded);
    state.map(|row| row.map(|word| word.0))
});

/// The final block holds only the message's length in bits, so its expansion is constant.
const LENGTH_BLOCK: [u32; 16] = [512, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0];

static EXPANDED_LENGTH: LazyLock<Expanded<u32>> = LazyLock::new(|| {
    expand(&ntt::transform(&LENGTH_BLOCK.map(Wrapping), true)).map(|row| row.map(|word| word.0))
});

#[inline(always)]
pub fn hash<W: Word32>(message: [W; 16]) -> [W; 16] {
    let mut state = [[W::zero(); 8]; 4];
    unroll!(for i in 0..4 {
        state[i] = W::splat_each(&INITIAL[i]);
    });
    let mut block = message;
    let mut expanded = expand(&ntt::transform(&message, false));
    for is_final in [false, true] {
        if is_final {
            block = W::splat_each(&LENGTH_BLOCK);
            for (row, constants) in expanded.iter_mut().zip(EXPANDED_LENGTH.iter()) {
                *row = W::splat_each(constants);
            }
        }
        state = compress(state, &block, &expanded);
    }
    block.copy_from_slice(state[..2].as_flattened());
    block
}

/// The inner code: pairs of coefficients, scaled to spread them over 16 bits.
#[inline(always)]
fn expand<W: Word32>(spectrum: &Spectrum<W>) -> Expanded<W> {
    let (by_185, by_233) = (W::splat(185 * 0x1_0001), W::splat(233 * 0x1_0001));
    let low_half = W::splat(0xffff);
    let mut expanded = [[W::zero(); 8]; 32];
    for (words, &row) in expanded.iter_mut().zip(&ROW_ORDER) {
        // Neighbours; then coefficients 128 apart, first the even and then the odd.
        let (near, far) = (&spectrum[row % 8 * 8..], &spectrum[64 + row % 8 * 8..]);
        match row / 8 {
            0 | 1 => unroll!(for j in 0..8 {
                words[j] = spectrum[8 * row + j].mul_low_halves(by_185);
            }),
            2 => unroll!(for j in 0..8 {
                words[j] = ((near[j] & low_half) | (far[j] << 16)).mul_low_halves(by_233);
            }),
            _ => unroll!(for j in 0..8 {
                words[j] = ((near[j] >> 16) | (far[j] & !low_half)).mul_low_halves(by_233);
            }),
        }
    }
    expanded
}

/// Compresses a block whose second half is zero.
#[inline(always)]
fn compress<W: Word32>(chain: State<W>, block: &[W; 16], expanded: &Expanded<W>) -> State<W> {
    let mut state = chain;
    unroll!(for i in 0..16 {
        state[i / 8][i % 8] = state[i / 8][i % 8] ^ block[i];
    });
    for group in 0..9 {
        let words = expanded.as_chunks().0.get(group).unwrap_or(&chain);
        if group % 2 == 0 {
            four_steps::<W, false>(&mut state, words, group);
        } else {
            four_steps::<W, true>(&mut state, words, group);
        }
    }
    state
}

/// The registers take turns as A instead of moving, and are back in place after four steps.
#[inline(always)]
fn four_steps<W: Word32, const MAJORITY: bool>(x: &mut State<W>, words: &State<W>, group: usize) {
    let rotations = &ROTATIONS[(group / 2).min(3)];
    for step in 0..4 {
        let (a, b, c, d) = ((4 - step) % 4, (5 - step) % 4, (6 - step) % 4, 3 - step);
        let (r, s) = (rotations[step] % 32, rotations[(step + 1) % 4] % 32);
        let partner = PARTNERS[(4 * group + step) % 7] % 8;
        let mut sums = [W::zero(); 8];
        unroll!(for j in 0..8 {
            let (p, q, r_) = (x[a][j], x[b][j], x[c][j]);
            let mixed = if MAJORITY { (p & q) | ((p | q) & r_) } else { ((q ^ r_) & p) ^ r_ };
            sums[j] = (x[d][j] + words[step][j] + mixed).rotate_left(s);
            x[a][j] = p.rotate_left(r);
        });
        unroll!(for j in 0..8 {
            x[d][j] = sums[j] + x[a][j ^ partner];
        });
    }
}
