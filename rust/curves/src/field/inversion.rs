//! Inversion by Bernstein and Yang's division steps ("safegcd", 2019), with no branch on the value.
//!
//! Affine steps need an inversion each, and general libraries take ten times as long in WebAssembly. Here 30 steps at a
//! time run on the low limbs alone, and every product fits 64 bits.

const WIDTH: usize = 30;
const MASK: i64 = (1 << WIDTH) - 1;
/// Enough for a modulus of 448 bits.
const MOST_LIMBS: usize = 15;

/// A signed integer, least significant limb first. Each limb but the last one in use is from 0 to 2³⁰ − 1.
type Integer = [i64; MOST_LIMBS];

/// Writes `numerator`/`value` modulo p to `quotient`, or zero if `value` is zero. Both must be below p.
#[inline(never)]
pub fn divide(numerator: &[u64], value: &[u64], modulus: &[u64], quotient: &mut [u64]) {
    let bits = 64 * modulus.len();
    let p = limbs_of(modulus);
    let p = &p[..bits.div_ceil(WIDTH)];
    // Each round of Newton's method doubles the correct low bits of 1/p, from three.
    let p_inverse = (0..4).fold(p[0], |x, _| x.wrapping_mul(2_i64.wrapping_sub(x.wrapping_mul(p[0]))));

    // Throughout, d·value ≡ f·numerator and e·value ≡ g·numerator. At the end g is 0, and f is ±1.
    let (mut f, mut g, mut d, mut e) = (limbs_of(modulus), limbs_of(value), [0; _], limbs_of(numerator));
    let mut twice_delta = 1;
    // The bound for steps that start from δ = 1/2, as proved in github.com/sipa/safegcd-bounds.
    for _ in 0..((45_907 * bits + 30_179) / 19_929).div_ceil(WIDTH) {
        let rows = steps(&mut twice_delta, f[0], g[0]);
        transform(&rows, &mut f, &mut g, p, 0);
        transform(&rows, &mut d, &mut e, p, p_inverse);
    }

    // Each round adds at most p/2 to the size of d, so f·d + 32p lies between 0 and 64p.
    let is_negative = |integer: &Integer| core::hint::black_box(integer[p.len() - 1] >> 63);
    scale_and_add(&mut d, is_negative(&f) | 1, 32, p);
    for bit in (0..6).rev() {
        scale_and_add(&mut d, 1, -1 << bit, p);
        let restored = is_negative(&d) & 1 << bit;
        scale_and_add(&mut d, 1, restored, p);
    }
    for (index, word) in quotient.iter_mut().enumerate() {
        let (low, shift) = (64 * index / WIDTH, 64 * index % WIDTH);
        *word = (d.iter().skip(low).take(4).rev().fold(0, |high, &limb| high << WIDTH | limb as u128) >> shift) as u64;
    }
}

#[inline(never)]
fn limbs_of(words: &[u64]) -> Integer {
    let word = |index: usize| u128::from(words.get(index).copied().unwrap_or(0));
    core::array::from_fn(|index| {
        let (low, shift) = (index * WIDTH / 64, index * WIDTH % 64);
        ((word(low + 1) << 64 | word(low)) >> shift) as i64 & MASK
    })
}

/// Takes 30 steps. The rows of the matrix give 2³⁰ times the new f and g, and the sizes in a row sum to at most 2³⁰.
#[inline(never)]
fn steps(twice_delta: &mut i64, mut f: i64, mut g: i64) -> [[i64; 2]; 2] {
    // Hidden from the optimiser, which would turn a mask that it understands into a branch.
    let zero = core::hint::black_box(0);
    // A row (u, v) is held as u + 2³²·v.
    let (mut f_row, mut g_row) = (1_i64, 1_i64 << 32);
    for _ in 0..WIDTH {
        let (is_positive, is_odd) = (-*twice_delta >> 63 ^ zero, -(g & 1) ^ zero);
        g += ((f ^ is_positive) - is_positive) & is_odd;
        g_row += ((f_row ^ is_positive) - is_positive) & is_odd;
        // Where g has become g − f, adding it to f gives f the old g.
        let swaps = is_positive & is_odd;
        *twice_delta = (*twice_delta ^ swaps) - swaps + 2;
        (f, f_row) = (f + (g & swaps), (f_row + (g_row & swaps)) << 1);
        g >>= 1;
    }
    [f_row, g_row].map(|row| [i64::from(row as i32), (row + (1 << 31)) >> 32])
}

/// Replaces a and b with (u·a + v·b + m·p)/2³⁰ for each row (u, v), where m is at most 2²⁹ in size and makes the division
/// exact. With a `p_inverse` of zero, m is zero.
#[inline(never)]
fn transform(rows: &[[i64; 2]; 2], a: &mut Integer, b: &mut Integer, p: &[i64], p_inverse: i64) {
    let [[u, v], [q, r]] = *rows;
    let multiple = |lowest: i64| (-lowest).wrapping_mul(p_inverse) << (64 - WIDTH) >> (64 - WIDTH);
    let (m, n) = (multiple(u * a[0] + v * b[0]), multiple(q * a[0] + r * b[0]));
    let (mut first, mut second) = (0, 0);
    for (index, p) in p.iter().enumerate() {
        first += u * a[index] + v * b[index] + m * p;
        second += q * a[index] + r * b[index] + n * p;
        if index > 0 {
            (a[index - 1], b[index - 1]) = (first & MASK, second & MASK);
        }
        (first, second) = (first >> WIDTH, second >> WIDTH);
    }
    (a[p.len() - 1], b[p.len() - 1]) = (first, second);
}

/// Replaces a with factor·a + multiple·p.
#[inline(never)]
fn scale_and_add(a: &mut Integer, factor: i64, multiple: i64, p: &[i64]) {
    let mut carry = 0;
    for (limb, p) in a.iter_mut().zip(p) {
        carry += factor * *limb + multiple * p;
        (*limb, carry) = (carry & MASK, carry >> WIDTH);
    }
    a[p.len() - 1] += carry << WIDTH;
}
