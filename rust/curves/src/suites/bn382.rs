//! BN382: y² = x³ + 2, with ξ = 1 + i.

use crate::field::Ring;
use crate::group::Triple;

/// BN382, with about 120 bits of security.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bn382;

super::tower::generated_stock!("/bn382_stock.rs");
super::tower::tower!(stock, 6, 6, "/bn382.rs");
super::bn::family!(Bn382);
super::public::publish_curve!(Bn382, abke_wire::CurveId::Bn382);

/// The constant of RFC 9380's map, in both groups.
const SVDW_Z: i8 = -1;

#[inline(always)]
fn times_real_of_xi<R: Ring>(value: &R) -> R {
    *value
}

impl<R: Ring> Triple<G1Model> for R {
    #[inline(always)]
    fn times_3b(&self) -> Self {
        self.scaled::<6>()
    }
}
