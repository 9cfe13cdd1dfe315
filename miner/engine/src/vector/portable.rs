//! Vectors of one lane, in plain Rust, for any processor.

use std::array;
use std::num::Wrapping;
use std::ops::BitXor;

use super::{Block, DOUBLING_OFFSET, Digest, Kernel, Lanes, Vectors, Word, Word32};

#[inline(never)]
pub fn run(kernel: impl Kernel) {
    kernel.run::<Portable>();
}

struct Portable;

impl Vectors for Portable {
    type Word32 = Wrapping<u32>;
    type Word64 = Wrapping<u64>;
    type Block = Bytes;
}

macro_rules! word {
    ($scalar:ty, $parts:literal) => {
        impl Word for Wrapping<$scalar> {
            type Scalar = $scalar;

            #[inline(always)]
            fn splat(value: $scalar) -> Self {
                Self(value)
            }

            #[inline(always)]
            fn lane_numbers() -> Self {
                Self(0)
            }

            #[inline(always)]
            fn swap_bytes(self) -> Self {
                Self(self.0.swap_bytes())
            }

            #[inline(always)]
            fn rotate_left(self, bits: usize) -> Self {
                Self(self.0.rotate_left(bits as u32))
            }
        }

        impl Lanes<$parts> for Wrapping<$scalar> {
            const LANES: usize = 1;

            fn load(digests: &[Digest]) -> [Self; $parts] {
                array::from_fn(|i| Self(<$scalar>::from_le_bytes(digests[0].as_chunks().0[i])))
            }

            fn store(words: [Self; $parts], digests: &mut [Digest]) {
                digests[0].copy_from_slice(words.map(|word| word.0.to_le_bytes()).as_flattened());
            }
        }
    };
}

word!(u32, 16);
word!(u64, 8);

#[inline(always)]
fn on_halves(a: Wrapping<u32>, b: Wrapping<u32>, operation: fn(i32, i32) -> i32) -> Wrapping<u32> {
    let half = |shift: u32| {
        let result = operation(((a.0 >> shift) as i16).into(), ((b.0 >> shift) as i16).into());
        u32::from(result as u16) << shift
    };
    Wrapping(half(0) | half(16))
}

impl Word32 for Wrapping<u32> {
    #[inline(always)]
    fn write_lanes(self, lanes: &mut [u32]) {
        lanes[0] = self.0;
    }

    #[inline(always)]
    fn add_halves(self, other: Self) -> Self {
        on_halves(self, other, |a, b| a + b)
    }

    #[inline(always)]
    fn sub_halves(self, other: Self) -> Self {
        on_halves(self, other, |a, b| a - b)
    }

    #[inline(always)]
    fn mul_low_halves(self, other: Self) -> Self {
        on_halves(self, other, |a, b| a * b)
    }

    #[inline(always)]
    fn mul_high_halves(self, other: Self) -> Self {
        on_halves(self, other, |a, b| (a * b) >> 16)
    }
}

/// Multiplication by two in AES's field.
const fn double(byte: u8) -> u8 {
    (byte << 1) ^ ((byte.cast_signed() >> 7).cast_unsigned() & 0x1b)
}

/// AES's S-box: the field's inverse, then an affine map.
static S_BOX: [u8; 256] = {
    let mut powers_of_three = [1; 256];
    let mut i = 1;
    while i < 256 {
        powers_of_three[i] = powers_of_three[i - 1] ^ double(powers_of_three[i - 1]);
        i += 1;
    }
    let mut table = [0x63; 256];
    while i > 1 {
        i -= 1;
        let x = powers_of_three[255 - i];
        table[powers_of_three[i] as usize] ^=
            x ^ x.rotate_left(1) ^ x.rotate_left(2) ^ x.rotate_left(3) ^ x.rotate_left(4);
    }
    table
};

/// What a byte in the top row adds to its column through SubBytes and MixColumns.
static MIXED_S_BOX: [u32; 256] = {
    let mut table = [0; 256];
    let mut i = 0;
    while i < 256 {
        let x = S_BOX[i];
        table[i] = u32::from_le_bytes([double(x), x, x, double(x) ^ x]);
        i += 1;
    }
    table
};

#[derive(Clone, Copy)]
#[repr(align(16))]
struct Bytes([u8; 16]);

impl Bytes {
    /// The byte that ShiftRows brings to position `i`.
    #[inline(always)]
    fn shifted(&self, i: usize) -> usize {
        self.0[5 * i % 16].into()
    }
}

impl BitXor for Bytes {
    type Output = Self;

    #[inline]
    fn bitxor(self, other: Self) -> Self {
        Self(array::from_fn(|i| self.0[i] ^ other.0[i]))
    }
}

impl Lanes<4> for Bytes {
    const LANES: usize = 1;

    fn load(digests: &[Digest]) -> [Self; 4] {
        array::from_fn(|i| Self(digests[0].as_chunks().0[i]))
    }

    fn store(blocks: [Self; 4], digests: &mut [Digest]) {
        digests[0].copy_from_slice(blocks.map(|block| block.0).as_flattened());
    }
}

impl Block for Bytes {
    #[inline]
    fn splat(value: u128) -> Self {
        Self(value.to_le_bytes())
    }

    fn aes_round(self, key: Self) -> Self {
        let columns: [[u8; 4]; 4] = array::from_fn(|column| {
            let term =
                |row| MIXED_S_BOX[self.shifted(4 * column + row)].rotate_left(8 * row as u32);
            (term(0) ^ term(1) ^ term(2) ^ term(3)).to_le_bytes()
        });
        Self(bytemuck::must_cast(columns)) ^ key
    }

    #[inline]
    fn aes_last_round(self, key: Self) -> Self {
        Self(array::from_fn(|i| S_BOX[self.shifted(i)])) ^ key
    }

    #[inline]
    fn double_with_offset(self) -> Self {
        Self(self.0.map(|byte| double(byte) ^ DOUBLING_OFFSET))
    }

    #[inline]
    fn shuffle(self, sources: &[u8; 16]) -> Self {
        Self(sources.map(|source| self.0[usize::from(source) % 16]))
    }

    fn interleave(self, other: Self) -> [Self; 2] {
        [0, 8].map(|start| Self(array::from_fn(|i| [self, other][i % 2].0[start + i / 2])))
    }

    #[inline]
    fn shift_in_word(self, next: Self) -> Self {
        Self::splat(u128::from_le_bytes(self.0) >> 32 | u128::from_le_bytes(next.0) << 96)
    }
}
