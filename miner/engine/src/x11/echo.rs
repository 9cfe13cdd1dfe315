//! ECHO-512: AES's structure again, on a 4 by 4 matrix of blocks stored by column.

use crate::vector::{Block, DOUBLING_OFFSET, unroll};

const ROUNDS: usize = 10;

/// The key of each block's first AES round counts up from the message's length in bits.
static COUNTERS: [[u128; 16]; ROUNDS] = {
    let mut counters = [[0; 16]; ROUNDS];
    let mut n = 0;
    while n < 16 * ROUNDS {
        counters[n / 16][n % 16] = 512 + n as u128;
        n += 1;
    }
    counters
};

#[inline(always)]
pub fn hash<B: Block>(message: [B; 4]) -> [B; 4] {
    let chain = B::splat(512);
    let padding = [B::splat(0x80), B::splat(0), B::splat(512 << 112), B::splat(512)];
    let mut state = [[chain; 4], [chain; 4], message, padding];
    // The second AES round's key is the salt, zero. Each row of MixColumns sums to 1, so a
    // constant added here comes out unchanged and cancels the offset of the doublings.
    let salt = B::splat_byte(DOUBLING_OFFSET);

    for counters in &COUNTERS {
        let before = state;
        unroll!(for column in 0..4 {
            unroll!(for row in 0..4 {
                let source = (column + row) % 4;
                let counter = B::splat(counters[4 * source + row]);
                state[column][row] = before[source][row].aes_round(counter).aes_round(salt);
            });
            state[column] = mix_column(state[column]);
        });
    }
    let mut digest = message;
    unroll!(for i in 0..4 {
        digest[i] = chain ^ message[i] ^ state[0][i] ^ state[2][i];
    });
    digest
}

/// Every output takes an odd number of doublings, and so their offset once.
#[inline(always)]
fn mix_column<B: Block>([a, b, c, d]: [B; 4]) -> [B; 4] {
    let (ab, bc, cd) = (a ^ b, b ^ c, c ^ d);
    let first = ab.double_with_offset() ^ bc ^ d;
    let second = bc.double_with_offset() ^ cd ^ a;
    let third = cd.double_with_offset() ^ ab ^ d;
    // MixColumns keeps the sum of a column.
    [first, second, third, first ^ second ^ third ^ ab ^ cd]
}
