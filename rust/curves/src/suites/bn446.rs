//! BN446: y² = x³ + 257, with ξ = 16 + i.

use crate::field::Ring;
use crate::group::Triple;

/// BN446, with about 132 bits of security.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bn446;

super::tower::generated_stock!("/bn446_stock.rs");
super::tower::tower!(stock, 7, 7, "/bn446.rs");
super::bn::family!(Bn446);
super::public::publish_curve!(Bn446, abke_wire::CurveId::Bn446);

/// The constant of RFC 9380's map, in both groups.
const SVDW_Z: i8 = 1;

#[inline(always)]
fn times_real_of_xi<R: Ring>(value: &R) -> R {
    value.scaled::<4>().scaled::<4>()
}

impl<R: Ring> Triple<G1Model> for R {
    #[inline(always)]
    fn times_3b(&self) -> Self {
        times_real_of_xi(&times_real_of_xi(self)).plus(self).scaled::<3>()
    }
}
