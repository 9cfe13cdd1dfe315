//! BLAKE3, for `decred`.

use blakesmith_pow::Header;

use super::{INITIAL, NONCE_WORD, ROTATIONS_32, Search};
use crate::vector::{Kernel, Path, Vectors, Word32, unroll};

const PERMUTATION: [usize; 16] = [2, 6, 3, 10, 7, 0, 4, 13, 1, 11, 12, 5, 9, 14, 15, 8];
const BLOCK_LEN: u32 = 52;
const CHUNK_END_AND_ROOT: u32 = 0x0a;

/// Extra data that no known pool or miner uses, though consensus allows it.
const USUALLY_ZERO: std::ops::Range<usize> = 7..12;

#[derive(Clone, Copy, Debug)]
pub struct Job {
    midstate: [u32; 8],
    block: [u32; BLOCK_LEN as usize / 4],
}

impl Job {
    pub fn new(header: &Header) -> Self {
        let midstate = header.midstate().expect("the header is longer than a block");
        Self {
            midstate: super::split(&midstate, u32::from_le_bytes),
            block: super::split(&header.last_block(), u32::from_le_bytes),
        }
    }

    pub fn top_words(&self, path: Path, first: u32, words: &mut [u32]) {
        path.run(Search { job: *self, first, results: words });
    }

    #[inline(always)]
    fn search<W: Word32>(self, first: u32, top_words: &mut [u32]) {
        let mut nonce = W::counting_from(first);
        for lanes in top_words.chunks_exact_mut(W::LANES) {
            self.top_word(nonce).write_lanes(lanes);
            nonce = nonce + W::splat(W::LANES as u32);
        }
    }

    #[inline(always)]
    fn top_word<W: Word32>(&self, nonce: W) -> W {
        let (mut v, mut message) = ([W::zero(); 16], [W::zero(); 16]);
        v[..8].copy_from_slice(&W::splat_each(&self.midstate));
        unroll!(for i in 0..4 {
            v[8 + i] = W::splat((INITIAL[i] >> 32) as u32);
        });
        v[14] = W::splat(BLOCK_LEN);
        v[15] = W::splat(CHUNK_END_AND_ROOT);
        message[..self.block.len()].copy_from_slice(&W::splat_each(&self.block));
        message[NONCE_WORD] = nonce;

        unroll!(for _round in 0..7 {
            super::round(&mut v, &message, ROTATIONS_32);
            permute(&mut message);
        });
        v[7] ^ v[15]
    }
}

impl Kernel for Search<'_, Job, u32> {
    #[inline(always)]
    fn run<V: Vectors>(self) {
        let Self { mut job, first, results } = self;
        if job.block[USUALLY_ZERO].iter().all(|&word| word == 0) {
            // In this copy of the loop the compiler knows the zeros, and drops 35 additions.
            job.block[USUALLY_ZERO].fill(0);
            job.search::<V::Word32>(first, results);
        } else {
            job.search::<V::Word32>(first, results);
        }
    }
}

#[inline(always)]
fn permute<W: Word32>(message: &mut [W; 16]) {
    let before = *message;
    unroll!(for i in 0..16 {
        message[i] = before[PERMUTATION[i]];
    });
}
