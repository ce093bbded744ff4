//! BLS12-381: y² = x³ + 4.

pub(crate) use ark_bls12_381 as stock;
use ark_ec::hashing::curve_maps::{swu::SWUConfig, wb::WBConfig};

use crate::field::Ring;
use crate::group::{Point, Triple, codec::Flags, maps::Swu};

/// BLS12-381, with about 120 bits of security. Points are encoded as in ZCash.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bls12_381;

super::tower::tower!(stock, 6, 4, "/bls12_381.rs");
super::bls12::family!(Bls12_381);
super::public::publish_curve!(Bls12_381, abke_wire::CurveId::Bls12_381);

const FLAGS: Flags = Flags::ZCASH;

impl<R: Ring> Triple<G1Model> for R {
    #[inline(always)]
    fn times_3b(&self) -> Self {
        self.scaled::<3>().scaled::<4>()
    }
}

/// RFC 9380's map, with the constants that arkworks holds for the curve `C`.
fn swu<C: WBConfig, F>(lift: fn(C::BaseField) -> F) -> Swu<F> {
    let map = C::ISOGENY_MAP;
    let polynomials = [map.x_map_numerator, map.x_map_denominator, map.y_map_numerator, map.y_map_denominator];
    Swu {
        a: lift(C::IsogenousCurve::COEFF_A),
        b: lift(C::IsogenousCurve::COEFF_B),
        z: lift(C::IsogenousCurve::ZETA),
        isogeny: polynomials.map(|polynomial| polynomial.iter().copied().map(lift).collect()),
    }
}

fn map_to_g1(elements: &[Fq]) -> Vec<Point<G1Model>> {
    swu::<stock::g1::Config, _>(lift).map(elements)
}

fn map_to_g2(elements: &[Fq2]) -> Vec<Point<G2Model>> {
    swu::<stock::g2::Config, _>(lift2).map(elements)
}
