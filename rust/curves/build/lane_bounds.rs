//! Proves, for one modulus, the bounds that `src/lanes` relies on. The build stops if one does not hold.

use num_bigint::BigInt;

use crate::columns::indices;
use crate::lane_kernels::{Reduction, WIDTH};

/// The most that a limb below the top can be in size.
const LIMB: i128 = (1 << WIDTH) + 8;
/// How far below zero such a limb can be after a carry.
const DEFICIT: i128 = 8;
/// The most that a top limb can be in size.
const TOP_LIMB: i128 = 1 << 26;
/// The most multiples of p that `Batch::shrunk` can take away, since it multiplies them by 16 bits within a lane.
const MOST_MULTIPLES: i128 = 1 << 15;

/// What the code must know of the bounds. `LaneKernels` in `src/lanes/quad.rs` describes each.
pub struct Bounds {
    pub most_terms: i128,
    pub estimate_bits: usize,
    pub reciprocal: BigInt,
}

pub fn prove(p: &BigInt, limbs: usize, reduction: &Reduction) -> Bounds {
    let top_shift = (limbs - 1) * WIDTH;
    let most_value = (p * MOST_MULTIPLES).min(BigInt::from(TOP_LIMB) << top_shift);
    assert!(most_value >= p * 600_u16, "the point formulas let a value grow to 600p");

    // A reduction adds between −p/2 and 3p/2 to t/R, so a product with a factor below p then lies between −p and 2p.
    assert!((&most_value * 2_u8).bits() <= (limbs * WIDTH) as u64, "`scatter` could meet a value outside 0 to 3p");
    assert!((p * 3_u8).bits() <= p.bits().next_multiple_of(64), "`scatter` could overflow its words");

    // The estimate of a value is off by under 2 of its units, and the reciprocal by under 1.
    let estimate_bits = (top_shift + 9).saturating_sub(p.bits() as usize);
    assert!(estimate_bits < WIDTH, "the estimate takes two limbs");
    let unit = BigInt::from(1) << (top_shift - estimate_bits);
    let most_estimate = &most_value / &unit + 2_u8;
    assert!(most_estimate.bits() < 31, "the estimate could overflow a lane");
    let scaled_error = (&unit << 33) / p + 1_u8 + most_estimate;
    assert!(scaled_error < BigInt::from(1_u64 << 31), "`shrunk` could leave more than 1.5p");

    let top_limb = i128::try_from(&most_value >> top_shift).unwrap_or(TOP_LIMB) + 2;
    let columns = Columns { limbs, top_limb, reduction };
    assert!(columns.hold(6, 0), "a column could overflow with six products");
    // In Fp2, a term's c − a − b is within two products of zero, and a little more for the limbs that are negative.
    let most_terms = if columns.hold(8, 8) { 4 } else { 3 };
    assert!(columns.hold(2 * most_terms, 2 * most_terms), "a column could overflow with three terms in Fp2");
    Bounds { most_terms, estimate_bits, reciprocal: (unit << 32) / p }
}

struct Columns<'a> {
    limbs: usize,
    top_limb: i128,
    reduction: &'a Reduction,
}

impl Columns<'_> {
    /// Whether every column fits 64 signed bits through its reduction. It holds so many whole `products`, and the
    /// `negative_parts` of so many products of carried values.
    fn hold(&self, products: i128, negative_parts: i128) -> bool {
        let last = self.limbs - 1;
        let size = |index: usize| if index == last { self.top_limb } else { LIMB };
        let deficit = |index: usize| if index == last { self.top_limb } else { DEFICIT };
        let Reduction { p, q, .. } = self.reduction;
        (0..2 * self.limbs - 1).all(|k| {
            let term = |i: usize| (products * size(i) + 2 * negative_parts * deficit(i)) * size(k - i);
            let of_q = (0..last.min(k)).filter_map(|i| q.get(k - 1 - i));
            let multiplied = of_q.chain(k.checked_sub(last).map(|index| &p[index]));
            let added: i128 = multiplied.map(|limb| i128::from(limb.abs()) << WIDTH).sum();
            let carry = 1 << (63 - WIDTH);
            indices(k, self.limbs).map(term).sum::<i128>() + added + carry < 1 << 63
        })
    }
}
