//! BLAKE-256, for `decred-blake256` and `blakecoin`.

use blakesmith_pow::Header;

use super::{LastBlock, NONCE_WORD, PI, ROTATIONS_32, Search};
use crate::vector::{Kernel, Path, Vectors, Word32, unroll};

#[derive(Clone, Copy, Debug)]
pub struct Job<const ROUNDS: usize> {
    midstate: [u32; 8],
    block: [u32; 16],
}

impl<const ROUNDS: usize> Job<ROUNDS> {
    pub fn new(header: &Header) -> Self {
        let midstate = header.midstate().expect("the header is longer than a block");
        Self {
            midstate: super::split(&midstate, u32::from_be_bytes),
            block: super::split(&header.last_block(), u32::from_be_bytes),
        }
    }

    pub fn top_words(&self, path: Path, first: u32, words: &mut [u32]) {
        path.run(Search { job: *self, first, results: words });
    }
}

impl<const ROUNDS: usize> Kernel for Search<'_, Job<ROUNDS>, u32> {
    #[inline(always)]
    fn run<V: Vectors>(self) {
        search::<V::Word32, ROUNDS>(self.job, self.first, self.results);
    }
}

#[inline(always)]
fn search<W: Word32, const ROUNDS: usize>(job: Job<ROUNDS>, first: u32, top_words: &mut [u32]) {
    let mut constants = [W::zero(); 16];
    unroll!(for i in 0..16 {
        constants[i] = W::splat((PI[i / 2] >> (32 - i % 2 * 32)) as u32);
    });
    let (chain, message) = (W::splat_each(&job.midstate), W::splat_each(&job.block));
    let block = LastBlock::<W, NONCE_WORD> { chain, message, constants, rotations: ROTATIONS_32 };
    let mut schedule = block.schedule::<ROUNDS>();

    let mut nonce = W::counting_from(first);
    for lanes in top_words.chunks_exact_mut(W::LANES) {
        block.compress(nonce.swap_bytes(), &mut schedule)[7].swap_bytes().write_lanes(lanes);
        nonce = nonce + W::splat(W::LANES as u32);
    }
}
