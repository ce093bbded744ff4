//! The few `core::arch::wasm32` instructions that [`crate::simd`] uses, for native tests.

#[allow(non_camel_case_types)]
#[derive(Clone, Copy)]
pub struct v128([u64; 2]);

#[inline(always)]
pub const fn u64x2(first: u64, second: u64) -> v128 {
    v128([first, second])
}

#[inline(always)]
pub const fn i32x4(a: i32, b: i32, c: i32, d: i32) -> v128 {
    u64x2(a as u32 as u64 | (b as u64) << 32, c as u32 as u64 | (d as u64) << 32)
}

#[inline(always)]
pub fn i32x4_extract_lane<const LANE: usize>(vector: v128) -> i32 {
    lane(vector, LANE)
}

#[inline(always)]
fn lane(vector: v128, index: usize) -> i32 {
    (vector.0[index / 2] >> (index % 2 * 32)) as i32
}

#[inline(always)]
pub fn i32x4_shuffle<const A: usize, const B: usize, const C: usize, const D: usize>(low: v128, high: v128) -> v128 {
    let pick = |index: usize| lane([low, high][index / 4], index % 4);
    i32x4(pick(A), pick(B), pick(C), pick(D))
}

/// By masks, since the sources may be secret.
pub fn i8x16_swizzle(vector: v128, sources: v128) -> v128 {
    let bytes = |vector: v128| (u128::from(vector.0[0]) | u128::from(vector.0[1]) << 64).to_le_bytes();
    let mut chosen = [0; 16];
    for (at, byte) in (0..).zip(bytes(vector)) {
        for (chosen, source) in chosen.iter_mut().zip(bytes(sources)) {
            *chosen |= byte & (u16::from(source ^ at).wrapping_sub(1) >> 8) as u8;
        }
    }
    let chosen = u128::from_le_bytes(chosen);
    u64x2(chosen as u64, (chosen >> 64) as u64)
}

/// Each instruction gives its lane `i`.
macro_rules! instructions {
    ($build:ident $lanes:tt: $($name:ident($a:ident, $b:ident: $type:ty) |$i:ident| $lane:expr;)*) => {
        $(#[inline(always)]
        pub fn $name($a: v128, $b: $type) -> v128 {
            let lane = |$i: usize| $lane;
            instructions!(@build $build lane $lanes)
        })*
    };
    (@build $build:ident $lane:ident [$($index:literal)*]) => { $build($($lane($index)),*) };
}

instructions! { i32x4 [0 1 2 3]:
    i32x4_add(a, b: v128) |i| lane(a, i).wrapping_add(lane(b, i));
    i32x4_sub(a, b: v128) |i| lane(a, i).wrapping_sub(lane(b, i));
    i32x4_mul(a, b: v128) |i| lane(a, i).wrapping_mul(lane(b, i));
    i32x4_eq(a, b: v128) |i| -i32::from(lane(a, i) == lane(b, i));
    i32x4_shl(a, bits: u32) |i| lane(a, i) << bits;
    i32x4_shr(a, bits: u32) |i| lane(a, i) >> bits;
}

instructions! { u64x2 [0 1]:
    v128_and(a, b: v128) |i| a.0[i] & b.0[i];
    v128_or(a, b: v128) |i| a.0[i] | b.0[i];
    v128_xor(a, b: v128) |i| a.0[i] ^ b.0[i];
    i64x2_add(a, b: v128) |i| a.0[i].wrapping_add(b.0[i]);
    i64x2_sub(a, b: v128) |i| a.0[i].wrapping_sub(b.0[i]);
    u64x2_shr(a, bits: u32) |i| a.0[i] >> bits;
    i64x2_extmul_low_i32x4(a, b: v128) |i| (i64::from(lane(a, i)) * i64::from(lane(b, i))) as u64;
    i64x2_extmul_high_i32x4(a, b: v128) |i| (i64::from(lane(a, i + 2)) * i64::from(lane(b, i + 2))) as u64;
}
