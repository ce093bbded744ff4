//! BLS12-446: y² = x³ + 1. It is our one curve of even order: see [`crate::group::Point`].

use crate::field::Ring;
use crate::group::{Point, Triple, codec::Flags, maps::svdw};

/// BLS12-446, with about 132 bits of security.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bls12_446;

super::tower::generated_stock!("/bls12_446_stock.rs");
super::tower::tower!(stock, 7, 5, "/bls12_446.rs");
super::bls12::family!(Bls12_446);
super::public::publish_curve!(Bls12_446, abke_wire::CurveId::Bls12_446);

const FLAGS: Flags = Flags::GNARK;

impl<R: Ring> Triple<G1Model> for R {
    #[inline(always)]
    fn times_3b(&self) -> Self {
        self.scaled::<3>()
    }
}

fn map_to_g1(elements: &[Fq]) -> Vec<Point<G1Model>> {
    svdw(elements, 2)
}

fn map_to_g2(elements: &[Fq2]) -> Vec<Point<G2Model>> {
    svdw(elements, -1)
}
