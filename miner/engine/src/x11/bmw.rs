//! Blue Midnight Wish, 512 bits, as tweaked for the second round of the SHA-3 competition.

use crate::vector::{Word64, unroll};

/// Each word of the first bijection adds or subtracts five words of message xor chain.
#[rustfmt::skip]
const SUMS: [(&[usize], &[usize]); 16] = [
    (&[5, 10, 13, 14], &[7]),   (&[6, 11, 14], &[8, 15]),
    (&[0, 7, 9, 15], &[12]),    (&[0, 8, 13], &[1, 10]),
    (&[1, 2, 9], &[11, 14]),    (&[3, 10, 15], &[2, 12]),
    (&[4, 13], &[0, 3, 11]),    (&[1], &[4, 5, 12, 14]),
    (&[2, 13], &[5, 6, 15]),    (&[0, 6, 14], &[3, 7]),
    (&[8, 15], &[1, 4, 7]),     (&[8, 9], &[0, 2, 5]),
    (&[1, 3, 10], &[6, 9]),     (&[2, 4, 7, 10, 11], &[]),
    (&[3, 8], &[5, 11, 12]),    (&[12, 13], &[4, 6, 9]),
];

const EXPANSION_ROTATIONS: [usize; 7] = [5, 11, 27, 32, 37, 43, 53];

// The shifts of the folding function; positive is left.
const XH_SHIFTS: [isize; 8] = [5, -7, -5, -1, -3, 6, -4, -11];
const Q_SHIFTS: [isize; 8] = [-5, 8, 5, 5, 0, -6, 6, 2];
const XL_SHIFTS: [isize; 8] = [8, -6, 6, 4, -3, -4, -7, -2];

#[inline(always)]
pub fn hash<W: Word64>(message: [W; 8]) -> [W; 8] {
    let mut block = [W::zero(); 16];
    block[..8].copy_from_slice(&message);
    block[8] = W::splat(0x80);
    block[15] = W::splat(512);
    let chain = compress(&progression(0x8081_8283_8485_8687, 0x0808_0808_0808_0808), &block);
    let [_, _, _, _, _, _, _, _, digest @ ..] =
        compress(&progression(0xaaaa_aaaa_aaaa_aaa0, 1), &chain);
    digest
}

#[inline(always)]
fn progression<W: Word64>(first: u64, step: u64) -> [W; 16] {
    let mut words = [W::zero(); 16];
    unroll!(for i in 0..16 {
        words[i] = W::splat(first + step * i as u64);
    });
    words
}

#[inline(always)]
fn compress<W: Word64>(h: &[W; 16], m: &[W; 16]) -> [W; 16] {
    let mut q = [W::zero(); 32];
    unroll!(for j in 0..16 {
        let (added, subtracted) = SUMS[j];
        q[j] = s(j % 5, sum(h, m, added) - sum(h, m, subtracted)) + h[(j + 1) % 16];
    });
    unroll!(for j in 0..2 {
        q[j + 16] = add_element(h, m, j);
        unroll!(for k in 0..16 {
            q[j + 16] = q[j + 16] + s((k + 1) % 4, q[j + k]);
        });
    });
    unroll!(for j in 2..16 {
        let mut total = add_element(h, m, j);
        unroll!(for k in 0..7 {
            total = total + q[j + 2 * k] + q[j + 2 * k + 1].rotate_left(EXPANSION_ROTATIONS[k]);
        });
        q[j + 16] = total + s(4, q[j + 14]) + s(5, q[j + 15]);
    });
    fold(m, &q)
}

#[inline(always)]
fn sum<W: Word64>(h: &[W; 16], m: &[W; 16], indices: &[usize]) -> W {
    let mut total = W::zero();
    for &i in indices {
        total = total + (h[i] ^ m[i]);
    }
    total
}

/// The specification's functions s0 to s5.
#[inline(always)]
fn s<W: Word64>(number: usize, x: W) -> W {
    match number {
        0 => (x >> 1) ^ (x << 3) ^ x.rotate_left(4) ^ x.rotate_left(37),
        1 => (x >> 1) ^ (x << 2) ^ x.rotate_left(13) ^ x.rotate_left(43),
        2 => (x >> 2) ^ (x << 1) ^ x.rotate_left(19) ^ x.rotate_left(53),
        3 => (x >> 2) ^ (x << 2) ^ x.rotate_left(28) ^ x.rotate_left(59),
        4 => (x >> 1) ^ x,
        _ => (x >> 2) ^ x,
    }
}

#[inline(always)]
fn add_element<W: Word64>(h: &[W; 16], m: &[W; 16], j: usize) -> W {
    let (k, l) = ((j + 3) % 16, (j + 10) % 16);
    let words = m[j].rotate_left(j + 1) + m[k].rotate_left(k + 1) - m[l].rotate_left(l + 1);
    (words + W::splat((j as u64 + 16) * 0x0555_5555_5555_5555)) ^ h[(j + 7) % 16]
}

#[inline(always)]
fn fold<W: Word64>(m: &[W; 16], q: &[W; 32]) -> [W; 16] {
    let xl = q[16] ^ q[17] ^ q[18] ^ q[19] ^ q[20] ^ q[21] ^ q[22] ^ q[23];
    let xh = xl ^ q[24] ^ q[25] ^ q[26] ^ q[27] ^ q[28] ^ q[29] ^ q[30] ^ q[31];
    let mut h = [W::zero(); 16];
    unroll!(for i in 0..8 {
        h[i] = (shift(xh, XH_SHIFTS[i]) ^ shift(q[16 + i], Q_SHIFTS[i]) ^ m[i])
            + (xl ^ q[24 + i] ^ q[i]);
    });
    unroll!(for i in 0..8 {
        h[8 + i] = h[(i + 4) % 8].rotate_left(9 + i)
            + (xh ^ q[24 + i] ^ m[8 + i])
            + (shift(xl, XL_SHIFTS[i]) ^ q[16 + (i + 7) % 8] ^ q[8 + i]);
    });
    h
}

#[inline(always)]
fn shift<W: Word64>(x: W, left: isize) -> W {
    if left < 0 { x >> left.unsigned_abs() } else { x << left.unsigned_abs() }
}
