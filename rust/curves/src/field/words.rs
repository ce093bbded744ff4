//! Multi-word arithmetic with no branch on its values. Words are least significant first.

/// a + b, wrapping.
#[inline(always)]
pub fn add<const N: usize>(a: &[u64; N], b: &[u64; N]) -> [u64; N] {
    let mut sum = [0; N];
    let mut carry = 0;
    for i in 0..N {
        let (partial, first) = a[i].overflowing_add(b[i]);
        let (word, second) = partial.overflowing_add(carry);
        sum[i] = word;
        carry = u64::from(first | second);
    }
    sum
}

/// a − b, and a mask of all ones if that borrowed.
#[inline(always)]
pub fn sub<const N: usize>(a: &[u64; N], b: &[u64; N]) -> ([u64; N], u64) {
    let mut difference = [0; N];
    let mut borrow = 0;
    for i in 0..N {
        let (partial, first) = a[i].overflowing_sub(b[i]);
        let (word, second) = partial.overflowing_sub(borrow);
        difference[i] = word;
        borrow = u64::from(first | second);
    }
    // Hidden from the optimiser, which would turn a mask that it understands into a branch.
    (difference, core::hint::black_box(borrow.wrapping_neg()))
}

/// `a` where the mask is all ones, and `b` where it is zero.
#[inline(always)]
pub fn select<const N: usize>(mask: u64, a: &[u64; N], b: &[u64; N]) -> [u64; N] {
    let mut chosen = [0; N];
    for i in 0..N {
        chosen[i] = b[i] ^ (mask & (a[i] ^ b[i]));
    }
    chosen
}

/// Subtracts the modulus, unless the value is below it.
#[inline(always)]
pub fn reduce_once<const N: usize>(value: &[u64; N], modulus: &[u64; N]) -> [u64; N] {
    let (difference, is_below) = sub(value, modulus);
    select(is_below, value, &difference)
}

/// (a − b) mod p, for a and b below p.
#[inline(always)]
pub fn sub_mod<const N: usize>(a: &[u64; N], b: &[u64; N], modulus: &[u64; N]) -> [u64; N] {
    let (difference, borrowed) = sub(a, b);
    add(&difference, &select(borrowed, modulus, &[0; N]))
}
