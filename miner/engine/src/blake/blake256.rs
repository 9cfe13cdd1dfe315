//! BLAKE-256, for `decred-blake256` and `blakecoin`.

use blakesmith_pow::Header;

use super::{NONCE_WORD, PI, ROTATIONS_32, TopWord, TopWords};
use crate::vector::{Path, Word32, unroll};

#[derive(Clone, Copy, Debug)]
pub struct Job<const ROUNDS: usize> {
    midstate: [u32; 8],
    block: [u32; 16],
}

impl<const ROUNDS: usize> Job<ROUNDS> {
    pub fn new(header: &Header) -> Self {
        let midstate = header.midstate().expect("the header is longer than a block");
        Self {
            midstate: super::words(&midstate, u32::from_be_bytes),
            block: super::words(&header.last_block(), u32::from_be_bytes),
        }
    }

    pub fn top_words(&self, path: Path, first: u32, words: &mut [u32]) {
        path.run(TopWords { hash: *self, first, words });
    }
}

impl<const ROUNDS: usize> TopWord for Job<ROUNDS> {
    #[inline(always)]
    fn top_word<W: Word32>(&self, nonce: W) -> W {
        let mut constants = [W::zero(); 16];
        unroll!(for i in 0..16 {
            constants[i] = W::splat((PI[i / 2] >> (32 - i % 2 * 32)) as u32);
        });
        let chain = W::splat_each(&self.midstate);
        let mut message = W::splat_each(&self.block);
        message[NONCE_WORD] = nonce.swap_bytes();

        // The last block's counter is the length that ends its padding.
        let mut v = super::initial_state(&chain, &constants, message[15]);
        unroll!(for round in 0..14 {
            if round < ROUNDS {
                super::round(&mut v, &super::schedule(&message, &constants, round), ROTATIONS_32);
            }
        });
        (chain[7] ^ v[7] ^ v[15]).swap_bytes()
    }
}
