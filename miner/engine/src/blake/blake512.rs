//! BLAKE-512 of an 80-byte header, the first stage of X11.

use blakesmith_pow::Header;

use super::{INITIAL, PI};
use crate::vector::{Digest, Kernel, Lanes, Path, Vectors, Word, Word64, unroll};

const ROTATIONS: [usize; 4] = [32, 25, 16, 11];
const HEADER_BITS: u64 = 640;
const PADDING: [u64; 6] = [1 << 63, 0, 0, 1, 0, HEADER_BITS];

#[derive(Clone, Copy, Debug)]
pub struct Job {
    /// With a zero nonce, in the low half of the last word.
    header: [u64; 10],
}

impl Job {
    pub fn new(header: &Header) -> Self {
        Self { header: super::words(header.with_nonce(0).as_bytes(), u64::from_be_bytes) }
    }

    /// Writes the digests for `first` and the nonces after it.
    pub fn digests(&self, path: Path, first: u32, digests: &mut [Digest]) {
        path.run(Digests { job: *self, first, digests });
    }

    #[inline(always)]
    fn digest<W: Word64>(&self, nonce: W) -> [W; 8] {
        let (mut chain, constants) = (W::splat_each(&INITIAL), W::splat_each(&PI));
        let mut message = constants;
        message[..10].copy_from_slice(&W::splat_each(&self.header));
        message[10..].copy_from_slice(&W::splat_each(&PADDING));
        message[9] = message[9] | (nonce << 32).swap_bytes();

        let mut v = super::initial_state(&chain, &constants, W::splat(HEADER_BITS));
        unroll!(for round in 0..16 {
            super::round(&mut v, &super::schedule(&message, &constants, round), ROTATIONS);
        });
        unroll!(for i in 0..8 {
            chain[i] = (chain[i] ^ v[i] ^ v[i + 8]).swap_bytes();
        });
        chain
    }
}

struct Digests<'a> {
    job: Job,
    first: u32,
    digests: &'a mut [Digest],
}

impl Kernel for Digests<'_> {
    #[inline(always)]
    fn run<V: Vectors>(self) {
        let Self { job, first, digests } = self;
        let mut nonce = V::Word64::splat(first.into()) + V::Word64::lane_numbers();
        for lanes in digests.chunks_exact_mut(V::Word64::LANES) {
            Lanes::store(job.digest(nonce), lanes);
            nonce = nonce + V::Word64::splat(V::Word64::LANES as u64);
        }
    }
}
