//! The shared chain's check, and the products by combs, against stock arkworks.

use abke_wire::{Code, Rng};
use ark_ec::PrimeGroup;
use ark_ec::short_weierstrass::{Projective, SWCurveConfig};
use ark_ff::{AdditiveGroup, Field};

use super::groups::{edge_scalars, lambda, lift, strays};
use super::{convert, random};
use crate::group::{Model, Point};
use crate::scalar::Exponent;
use crate::{Curve, Group};

/// With a small scalar, the sum before the last columns is all but the identity.
fn hard_scalars<S: SWCurveConfig>() -> Vec<S::ScalarField> {
    let small = (2_u8..12).map(S::ScalarField::from).flat_map(|k| [k, k * (lambda::<S>() + S::ScalarField::ONE)]);
    edge_scalars(lambda::<S>()).into_iter().chain(small).collect()
}

pub fn compare<C, M, S>(rng: &mut Rng)
where
    C: Curve<G1 = Point<M>, Scalar = Exponent<M::Order>>,
    M: Model,
    S: SWCurveConfig,
    Point<M>: Group<Scalar = Exponent<M::Order>>,
{
    let [p, q] = [(); 2].map(|()| Projective::<S>::generator() * random::<S::ScalarField>(rng));
    let special_points = [p, p, -p, q, q * lambda::<S>()];
    // The sum of two points is not normalised, as a decoded one is.
    let ours = special_points.map(|point| lift::<M, S>(&(point - q - q)).plus(&lift(&q.double())));
    let check = |length: usize, scalars: [S::ScalarField; 2]| {
        let expected = special_points.map(|point| scalars.map(|scalar| lift(&(point * scalar))));
        let combs = C::combs(&ours.into_iter().cycle().take(length).collect::<Vec<_>>()).unwrap();
        let products = C::mul_combs(&combs, &scalars.map(|scalar| Exponent(convert(&scalar))));
        assert_eq!(products, expected.into_iter().cycle().take(length).collect::<Vec<_>>());
    };
    let scalars = hard_scalars::<S>();
    // Affine steps begin at 29 points.
    for pair in scalars.chunks(2) {
        check(29, [pair[0], pair[pair.len() - 1]]);
    }
    for length in [0, 1, 2, 3, 4, 5, 12, 28, 33] {
        check(length, [random(rng), scalars[length]]);
    }

    for invalid in strays::<S>().iter().chain([&Projective::ZERO]).map(lift) {
        for (length, lane) in [(1, 0), (4, 1), (4, 2), (4, 3), (5, 4)] {
            let mut points = vec![ours[0]; length];
            points[lane] = invalid;
            assert_eq!(C::combs(&points).err().map(|error| error.code), Some(Code::Malformed));
        }
    }
}

/// Combs that were built in one batch, and are used in others, each with a scalar of its own.
pub fn compare_kept<M: Model, S: SWCurveConfig>(rng: &mut Rng)
where
    Point<M>: Group<Scalar = Exponent<M::Order>>,
{
    let [p, q] = [(); 2].map(|()| Projective::<S>::generator() * random::<S::ScalarField>(rng));
    let bases = [p, p, -p, q, q * lambda::<S>(), Projective::ZERO];
    let combs = Point::comb_each(&bases.map(|base| lift::<M, S>(&(base - q)).plus(&lift(&q))));
    assert!(Point::<M>::comb_each(&[]).is_empty());

    // The number of cases is odd, so that a long batch brings each to each lane.
    let mut cases: Vec<_> = hard_scalars::<S>().into_iter().enumerate().map(|(index, k)| (index % 5, k)).collect();
    cases.extend((0..bases.len()).rev().map(|base| (base, random(rng))));
    let case = |&(base, k): &(usize, S::ScalarField)| (&combs[base], Exponent(convert(&k)), lift(&(bases[base] * k)));
    let cases: Vec<_> = cases.iter().rev().map(case).collect();
    // Affine steps begin at 61 points.
    for length in [0, 1, 2, 3, 5, cases.len(), 61, 4 * cases.len()] {
        let (combs, scalars, expected): (Vec<_>, Vec<_>, Vec<_>) = cases.iter().copied().cycle().take(length).collect();
        assert_eq!(Point::<M>::mul_combed(&combs, &scalars), expected);
    }
}
