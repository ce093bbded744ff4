//! Multi-word arithmetic with no branch on its values. Words are least significant first.
//!
//! WebAssembly has no carry flag, so each carry is the majority of three top bits.

/// a + b modulo 2⁶⁴ᴺ. The sum of two values below p never wraps, and is below 2p.
#[inline(always)]
pub fn add<const N: usize>(a: &[u64; N], b: &[u64; N]) -> [u64; N] {
    let mut sum = [0; N];
    let mut carry = 0;
    for i in 0..N {
        sum[i] = a[i].wrapping_add(b[i]).wrapping_add(carry);
        carry = ((a[i] & b[i]) | ((a[i] | b[i]) & !sum[i])) >> 63;
    }
    sum
}

/// a − b modulo 2⁶⁴ᴺ, for any a and b. The mask beside it is all ones if a < b, and otherwise zero.
#[inline(always)]
pub fn sub<const N: usize>(a: &[u64; N], b: &[u64; N]) -> ([u64; N], u64) {
    let mut difference = [0; N];
    let mut borrow = 0;
    for i in 0..N {
        difference[i] = a[i].wrapping_sub(b[i]).wrapping_sub(borrow);
        borrow = ((!a[i] & b[i]) | ((!a[i] | b[i]) & difference[i])) >> 63;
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

/// Subtracts p, unless the value is below it. A value below 2p ends below p, and one below 3p ends below 2p.
#[inline(always)]
pub fn reduce_once<const N: usize>(value: &[u64; N], modulus: &[u64; N]) -> [u64; N] {
    let (difference, is_below) = sub(value, modulus);
    select(is_below, value, &difference)
}

/// (a − b) mod p. Both operands must be below p, and so is the result.
#[inline(always)]
pub fn sub_mod<const N: usize>(a: &[u64; N], b: &[u64; N], modulus: &[u64; N]) -> [u64; N] {
    let (difference, borrowed) = sub(a, b);
    add(&difference, &select(borrowed, modulus, &[0; N]))
}
