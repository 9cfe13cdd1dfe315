//! X11's chain. Each stage after the first hashes exactly 64 bytes, so its padding is constant.

mod bmw;
mod cubehash;
mod echo;
mod groestl;
mod jh;
mod keccak;
mod luffa;
mod ntt;
mod shavite;
mod simd;
mod skein;
#[cfg(test)]
mod tests;

use crate::blake::blake512;
use crate::vector::{Digest, Kernel, Lanes, MAX_LANES, Path, Vectors};

/// Digests that go through a stage together, so that its code is decoded once for all of them.
const BATCH: usize = 64;

/// Hashes digests in place. Their number is a multiple of [`MAX_LANES`].
type Stage = fn(Path, &mut [Digest]);

macro_rules! stage {
    ($module:ident on $vector:ident $(, uses_aes: $uses_aes:literal)?) => {{
        struct Rehash<'a>(&'a mut [Digest]);

        impl Kernel for Rehash<'_> {
            $(const USES_AES: bool = $uses_aes;)?

            #[inline(always)]
            fn run<V: Vectors>(self) {
                for lanes in self.0.chunks_exact_mut(V::$vector::LANES) {
                    Lanes::store($module::hash(V::$vector::load(lanes)), lanes);
                }
            }
        }
        |path, digests| path.run(Rehash(digests))
    }};
}

const LATER_STAGES: [Stage; 10] = [
    stage!(bmw on Word64),
    stage!(groestl on Block, uses_aes: true),
    stage!(skein on Word64),
    stage!(jh on Word64),
    stage!(keccak on Word64),
    stage!(luffa on Word32),
    stage!(cubehash on Word32),
    stage!(shavite on Block, uses_aes: true),
    stage!(simd on Word32),
    stage!(echo on Block, uses_aes: true),
];

/// Writes the top 32 bits of the hashes of `first` and the nonces after it.
pub fn top_words(path: Path, job: &blake512::Job, mut first: u32, words: &mut [u32]) {
    let mut buffer = [[0; 64]; BATCH];
    for words in words.chunks_mut(BATCH) {
        let digests = &mut buffer[..words.len()];
        job.digests(path, first, digests);
        run_later_stages(path, digests);
        for (word, digest) in words.iter_mut().zip(digests) {
            *word = u32::from_le_bytes(digest.as_chunks().0[7]);
        }
        first = first.wrapping_add(BATCH as u32);
    }
}

pub fn finish(path: Path, blake512_digests: &[Digest]) -> Vec<[u8; 32]> {
    let mut hashes = Vec::with_capacity(blake512_digests.len());
    let mut buffer = [[0; 64]; BATCH];
    for batch in blake512_digests.chunks(BATCH) {
        buffer[..batch.len()].copy_from_slice(batch);
        run_later_stages(path, &mut buffer[..batch.len().next_multiple_of(MAX_LANES)]);
        hashes.extend(buffer[..batch.len()].iter().map(|digest| digest.as_chunks().0[0]));
    }
    hashes
}

fn run_later_stages(path: Path, digests: &mut [Digest]) {
    for stage in LATER_STAGES {
        stage(path, digests);
    }
}
