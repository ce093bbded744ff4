//! 128-bit vectors: WebAssembly SIMD, or arrays that act the same for native tests.

use core::mem::MaybeUninit;
use core::ops::{Add, BitAnd, BitOr, BitXor, Mul, Neg, Shl, Shr, Sub};

#[cfg(not(target_feature = "simd128"))]
use crate::simd_portable as backend;
#[cfg(target_feature = "simd128")]
use core::arch::wasm32 as backend;

/// Four 32-bit lanes. Arithmetic wraps, and `>>` keeps the sign.
#[derive(Clone, Copy)]
pub struct Lanes(backend::v128);

/// Two 64-bit lanes. Arithmetic wraps, and `>>` brings in zeros.
#[derive(Clone, Copy)]
pub struct Pair(backend::v128);

/// Four 64-bit lanes.
#[derive(Clone, Copy)]
pub struct Wide(Pair, Pair);

macro_rules! operators {
    ($type:ident: $($trait:ident $method:ident $instruction:ident),*) => {
        $(impl $trait for $type {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(backend::$instruction(self.0, other.0))
            }
        })*
    };
}

macro_rules! shifts {
    ($type:ident: $($trait:ident $method:ident $instruction:ident),*) => {
        $(impl $trait<u32> for $type {
            type Output = Self;
            #[inline(always)]
            fn $method(self, bits: u32) -> Self {
                Self(backend::$instruction(self.0, bits))
            }
        })*
    };
}

operators!(Lanes: Add add i32x4_add, Sub sub i32x4_sub, Mul mul i32x4_mul);
operators!(Lanes: BitAnd bitand v128_and, BitOr bitor v128_or, BitXor bitxor v128_xor);
shifts!(Lanes: Shl shl i32x4_shl, Shr shr i32x4_shr);
shifts!(Pair: Shr shr u64x2_shr);

impl Neg for Lanes {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self::splat(0) - self
    }
}

/// A load that the compiler keeps where it is written.
#[allow(unsafe_code)]
#[inline(always)]
fn load<T: Copy>(source: &T) -> T {
    // SAFETY: a reference is valid and aligned.
    unsafe { core::ptr::read_volatile(source) }
}

/// A store that the compiler keeps where it is written.
#[allow(unsafe_code)]
#[inline(always)]
pub fn store<T: Copy>(value: T, place: &mut MaybeUninit<T>) -> &T {
    // SAFETY: a reference is valid and aligned, and the write initialises it.
    unsafe {
        place.as_mut_ptr().write_volatile(value);
        place.assume_init_ref()
    }
}

impl Lanes {
    #[inline(always)]
    pub const fn new([a, b, c, d]: [i32; 4]) -> Self {
        Self(backend::i32x4(a, b, c, d))
    }

    #[inline(always)]
    pub const fn splat(value: i32) -> Self {
        Self::new([value; 4])
    }

    #[inline(always)]
    pub fn to_array(self) -> [i32; 4] {
        use backend::i32x4_extract_lane as lane;
        [lane::<0>(self.0), lane::<1>(self.0), lane::<2>(self.0), lane::<3>(self.0)]
    }

    /// Reads memory again, where keeping the value in a register would only spill it.
    #[inline(always)]
    pub fn load(&self) -> Self {
        load(self)
    }

    /// All ones in the lanes that are equal.
    #[inline(always)]
    pub fn equals(self, other: Self) -> Self {
        Self(backend::i32x4_eq(self.0, other.0))
    }

    /// Picks lanes by number, where `other` has lanes 4 to 7.
    #[inline(always)]
    pub fn shuffle<const A: usize, const B: usize, const C: usize, const D: usize>(self, other: Self) -> Self {
        Self(backend::i32x4_shuffle::<A, B, C, D>(self.0, other.0))
    }

    /// In each lane, the lane that `sources` numbers there, or zero for a number from −60 to 63 that is no lane.
    #[inline(always)]
    pub fn swizzle(self, sources: Self) -> Self {
        let bytes = (sources & Self::splat(63)) * Self::splat(0x0404_0404) + Self::splat(0x0302_0100);
        Self(backend::i8x16_swizzle(self.0, bytes.0))
    }

    /// The signed products of all lanes.
    #[inline(always)]
    pub fn mul_wide(self, other: Self) -> Wide {
        Wide(
            Pair(backend::i64x2_extmul_low_i32x4(self.0, other.0)),
            Pair(backend::i64x2_extmul_high_i32x4(self.0, other.0)),
        )
    }
}

/// Each value in all four lanes.
pub const fn splat_all<const N: usize>(values: [i32; N]) -> [Lanes; N] {
    let mut vectors = [Lanes::splat(0); N];
    let mut index = 0;
    while index < N {
        vectors[index] = Lanes::splat(values[index]);
        index += 1;
    }
    vectors
}

impl Pair {
    #[inline(always)]
    pub const fn new(first: u64, second: u64) -> Self {
        Self(backend::u64x2(first, second))
    }

    #[inline(always)]
    pub fn wrapping_add(self, other: Self) -> Self {
        Self(backend::i64x2_add(self.0, other.0))
    }

    #[inline(always)]
    pub fn wrapping_sub(self, other: Self) -> Self {
        Self(backend::i64x2_sub(self.0, other.0))
    }
}

impl Wide {
    #[inline(always)]
    pub const fn splat(value: u64) -> Self {
        Self(Pair::new(value, value), Pair::new(value, value))
    }

    #[inline(always)]
    pub fn wrapping_add(self, other: Self) -> Self {
        Self(self.0.wrapping_add(other.0), self.1.wrapping_add(other.1))
    }

    #[inline(always)]
    pub fn wrapping_sub(self, other: Self) -> Self {
        Self(self.0.wrapping_sub(other.0), self.1.wrapping_sub(other.1))
    }

    /// The low half of each lane.
    #[inline(always)]
    pub fn narrow(self) -> Lanes {
        Lanes(backend::i32x4_shuffle::<0, 2, 4, 6>(self.0.0, self.1.0))
    }

    #[inline(always)]
    pub fn load(&self) -> Self {
        Self(load(&self.0), load(&self.1))
    }

    /// A store that the compiler keeps where it is written.
    ///
    /// # Safety
    /// `place` is valid for a write, and aligned.
    #[allow(unsafe_code)]
    #[inline(always)]
    pub unsafe fn store(self, place: *mut Self) {
        // SAFETY: both halves lie within `place`.
        unsafe {
            (&raw mut (*place).0).write_volatile(self.0);
            (&raw mut (*place).1).write_volatile(self.1);
        }
    }

    /// Stores the value, which makes V8 compute it here instead of keeping its terms alive until it is used.
    #[inline(always)]
    pub fn pin(self, place: &mut MaybeUninit<Pair>) {
        store(self.0, place);
        store(self.1, place);
    }
}

impl Shr<u32> for Wide {
    type Output = Self;

    #[inline(always)]
    fn shr(self, bits: u32) -> Self {
        Self(self.0 >> bits, self.1 >> bits)
    }
}
