//! Keccak-512 as submitted to the SHA-3 competition, whose padding differs from the standard's.

use crate::vector::{Word64, unroll};

/// Bit `2^j - 1` of each constant comes from a shift register.
const ROUND_CONSTANTS: [u64; 24] = {
    let mut constants = [0; 24];
    let mut register: u8 = 1;
    let mut step = 0;
    while step < 24 * 7 {
        constants[step / 7] |= (register as u64 & 1) << ((1 << (step % 7)) - 1);
        register = (register << 1) ^ ((register >> 7) * 0x71);
        step += 1;
    }
    constants
};

/// The rotations of rho, at `x + 5 * y`: triangular numbers along the orbit of pi.
const ROTATIONS: [usize; 25] = {
    let mut rotations = [0; 25];
    let (mut x, mut y, mut step) = (1, 0, 1);
    while step <= 24 {
        rotations[x + 5 * y] = step * (step + 1) / 2 % 64;
        (x, y, step) = (y, (2 * x + 3 * y) % 5, step + 1);
    }
    rotations
};

#[inline(always)]
pub fn hash<W: Word64>(message: [W; 8]) -> [W; 8] {
    let mut state = [W::zero(); 25];
    state[..8].copy_from_slice(&message);
    state[8] = W::splat(1 << 63 | 1);
    for &constant in &ROUND_CONSTANTS {
        state = round(&state, constant);
    }
    let mut digest = message;
    digest.copy_from_slice(&state[..8]);
    digest
}

#[inline(always)]
fn round<W: Word64>(state: &[W; 25], constant: u64) -> [W; 25] {
    let (mut parities, mut theta) = ([W::zero(); 5], [W::zero(); 5]);
    unroll!(for x in 0..5 {
        parities[x] = state[x] ^ state[x + 5] ^ state[x + 10] ^ state[x + 15] ^ state[x + 20];
    });
    unroll!(for x in 0..5 {
        theta[x] = parities[(x + 4) % 5] ^ parities[(x + 1) % 5].rotate_left(1);
    });
    let mut next = *state;
    unroll!(for y in 0..5 {
        let mut row = theta;
        unroll!(for x in 0..5 {
            let source = (x + 3 * y) % 5 + 5 * x;
            row[x] = (state[source] ^ theta[source % 5]).rotate_left(ROTATIONS[source]);
        });
        unroll!(for x in 0..5 {
            next[x + 5 * y] = row[x] ^ (!row[(x + 1) % 5] & row[(x + 2) % 5]);
        });
    });
    next[0] = next[0] ^ W::splat(constant);
    next
}
