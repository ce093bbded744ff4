//! BN254: y² = x³ + 3, with ξ = 9 + i.

pub(crate) use ark_bn254 as stock;

use crate::field::Ring;
use crate::group::Triple;

/// BN254, with about 100 bits of security. Points are encoded as in gnark.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bn254;

super::tower::tower!(stock, 4, 4, "/bn254.rs");
super::bn::family!(Bn254);
super::public::publish_curve!(Bn254, abke_wire::CurveId::Bn254);

/// The constant of RFC 9380's map, in both groups.
const SVDW_Z: i8 = 1;

#[inline(always)]
fn times_real_of_xi<R: Ring>(value: &R) -> R {
    value.scaled::<3>().scaled::<3>()
}

impl<R: Ring> Triple<G1Model> for R {
    #[inline(always)]
    fn times_3b(&self) -> Self {
        self.scaled::<3>().scaled::<3>()
    }
}
