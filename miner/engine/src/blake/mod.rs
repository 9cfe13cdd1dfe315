//! The block that holds the nonce, for each hash of the BLAKE family.
//!
//! Each is unrolled whole inside its loop over nonces. The compiler then does what the gateware's
//! generator does: it folds constant words, lifts out of the loop whatever does not depend on the
//! nonce, and drops whatever does not reach the top word.

pub mod blake256;
pub mod blake3;
pub mod blake512;

use crate::vector::{Kernel, Lanes, Vectors, Word, Word32, unroll};

/// The message permutations of BLAKE-256 and BLAKE-512.
const SIGMA: [[usize; 16]; 10] = [
    [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15],
    [14, 10, 4, 8, 9, 15, 13, 6, 1, 12, 0, 2, 11, 7, 5, 3],
    [11, 8, 12, 0, 5, 2, 15, 13, 10, 14, 3, 6, 7, 1, 9, 4],
    [7, 9, 3, 1, 13, 12, 11, 14, 2, 6, 5, 10, 4, 0, 15, 8],
    [9, 0, 5, 7, 2, 4, 10, 15, 14, 1, 11, 12, 6, 8, 3, 13],
    [2, 12, 6, 10, 0, 11, 8, 3, 4, 13, 7, 5, 15, 14, 1, 9],
    [12, 5, 1, 15, 14, 13, 4, 10, 0, 7, 6, 3, 9, 2, 8, 11],
    [13, 11, 7, 14, 12, 1, 3, 9, 5, 0, 15, 4, 8, 6, 2, 10],
    [6, 15, 14, 9, 11, 3, 0, 8, 12, 2, 13, 7, 1, 4, 10, 5],
    [10, 2, 8, 4, 7, 6, 1, 5, 15, 11, 9, 14, 3, 12, 13, 0],
];

/// The fraction of pi: BLAKE-512's constants. BLAKE-256's are the halves of the first eight.
#[rustfmt::skip]
const PI: [u64; 16] = [
    0x243f6a8885a308d3, 0x13198a2e03707344, 0xa4093822299f31d0, 0x082efa98ec4e6c89,
    0x452821e638d01377, 0xbe5466cf34e90c6c, 0xc0ac29b7c97c50dd, 0x3f84d5b5b5470917,
    0x9216d5d98979fb1b, 0xd1310ba698dfb5ac, 0x2ffd72dbd01adfb7, 0xb8e1afed6a267e96,
    0xba7c9045f12c7f99, 0x24a19947b3916cf7, 0x0801f2e2858efc16, 0x636920d871574e69,
];

/// SHA-512's initial value, and BLAKE-512's. BLAKE3's is the high half of each word.
#[rustfmt::skip]
const INITIAL: [u64; 8] = [
    0x6a09e667f3bcc908, 0xbb67ae8584caa73b, 0x3c6ef372fe94f82b, 0xa54ff53a5f1d36f1,
    0x510e527fade682d1, 0x9b05688c2b3e6c1f, 0x1f83d9abfb41bd6b, 0x5be0cd19137e2179,
];

/// Every header with 32-bit words has its nonce at this place in the last block.
const NONCE_WORD: usize = 3;

/// The right rotations of G on 32-bit words.
const ROTATIONS_32: [usize; 4] = [16, 12, 8, 7];

/// G on the four columns and then on the four diagonals, taking two of `words` each.
#[inline(always)]
fn round<W: Word>(v: &mut [W; 16], words: &[W; 16], rotations: [usize; 4]) {
    unroll!(for slope in 0..2 {
        unroll!(for half in 0..2 {
            unroll!(for i in 0..4 {
                let (a, b) = (i, 4 + (i + slope) % 4);
                let (c, d) = (8 + (i + 2 * slope) % 4, 12 + (i + 3 * slope) % 4);
                v[a] = v[a] + words[8 * slope + 2 * i + half] + v[b];
                v[d] = (v[d] ^ v[a]).rotate_left(W::BITS - rotations[2 * half]);
                v[c] = v[c] + v[d];
                v[b] = (v[b] ^ v[c]).rotate_left(W::BITS - rotations[2 * half + 1]);
            });
        });
    });
}

/// The state of BLAKE-256 or BLAKE-512 before its rounds, with no salt.
#[inline(always)]
fn initial_state<W: Word>(chain: &[W; 8], constants: &[W; 16], bits: W) -> [W; 16] {
    let mut v = *constants;
    v[..8].copy_from_slice(chain);
    v[8..].copy_from_slice(&constants[..8]);
    v[12] = v[12] ^ bits;
    v[13] = v[13] ^ bits;
    v
}

/// The words that BLAKE-256 or BLAKE-512 takes in a round.
#[inline(always)]
fn schedule<W: Word>(message: &[W; 16], constants: &[W; 16], round: usize) -> [W; 16] {
    let sigma = &SIGMA[round % 10];
    let mut words = *message;
    unroll!(for i in 0..16 {
        words[i] = message[sigma[i]] ^ constants[sigma[i ^ 1]];
    });
    words
}

/// A hash on 32-bit words, cut down to the top word of its proof-of-work number.
trait TopWord {
    fn top_word<W: Word32>(&self, nonce: W) -> W;
}

struct TopWords<'a, H> {
    /// A copy, so that the compiler can see that writing `words` does not change it.
    hash: H,
    first: u32,
    words: &'a mut [u32],
}

impl<H: TopWord> Kernel for TopWords<'_, H> {
    #[inline(always)]
    fn run<V: Vectors>(self) {
        let Self { hash, first, words } = self;
        let mut nonce = V::Word32::splat(first) + V::Word32::lane_numbers();
        for lanes in words.chunks_exact_mut(V::Word32::LANES) {
            hash.top_word(nonce).write_lanes(lanes);
            nonce = nonce + V::Word32::splat(V::Word32::LANES as u32);
        }
    }
}

fn words<T, const SIZE: usize, const N: usize>(bytes: &[u8], read: fn([u8; SIZE]) -> T) -> [T; N] {
    std::array::from_fn(|i| read(bytes.as_chunks().0[i]))
}
