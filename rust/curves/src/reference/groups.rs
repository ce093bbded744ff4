//! Every batch path of a group against stock arkworks, at every short length and with edge cases in each lane.

use abke_wire::{Code, Rng};
use ark_ec::short_weierstrass::{Affine, Projective, SWCurveConfig};
use ark_ec::{AffineRepr, CurveGroup, PrimeGroup};
use ark_ff::{AdditiveGroup, BigInteger, Field, PrimeField, Zero};
use subtle::Choice;

use super::{convert, random};
use crate::field::Ring;
use crate::group::{Model, Point};
use crate::scalar::Exponent;
use crate::{Coefficient, Group};

pub fn lift<M: Model, S: SWCurveConfig>(point: &Projective<S>) -> Point<M> {
    point.into_affine().xy().map_or(Point::infinity(), |(x, y)| Point::from_affine([convert(&x), convert(&y)]))
}

/// p⁴ mod r.
pub fn lambda<S: SWCurveConfig>() -> S::ScalarField {
    let words = S::BaseField::characteristic().iter().flat_map(|word| word.to_le_bytes());
    S::ScalarField::from_le_bytes_mod_order(&words.collect::<Vec<_>>()).pow([4])
}

pub fn edge_scalars<F: PrimeField>(lambda: F) -> Vec<F> {
    let two = F::from(2_u8);
    let edges = [F::ONE, 16_u8.into(), 17_u8.into(), lambda, lambda + F::ONE, two.pow([128]), two.inverse().unwrap()];
    edges.into_iter().flat_map(|edge| [edge, -edge]).chain([F::ZERO]).collect()
}

pub fn compare<M: Model, S: SWCurveConfig>(rng: &mut Rng)
where
    Point<M>: Group<Scalar = Exponent<M::Order>>,
{
    let generator = Projective::<S>::generator();
    assert_eq!(Point::<M>::generator(), lift(&generator));

    // Both lists have an odd length, so that a long batch brings each case to each lane.
    let [p, q] = [(); 2].map(|()| generator * random::<S::ScalarField>(rng));
    let special_points = [p, p, -p, Projective::ZERO, q, q * lambda::<S>(), generator];
    let special_scalars = edge_scalars(lambda::<S>());
    // Stock arkworks is slow on the longer orders, and how a batch is cut up does not depend on the curve.
    let is_long = S::ScalarField::MODULUS_BIT_SIZE > 256;
    for length in if is_long { vec![1, 3, special_scalars.len()] } else { (0..=9).chain([69]).collect() } {
        let points: Vec<_> = special_points.iter().cycle().skip(length).take(length).copied().collect();
        let edges: Vec<_> = special_scalars.iter().cycle().skip(length).take(length).copied().collect();
        compare_batch::<M, S>(&points, &edges, [p, q], rng);
        compare_batch::<M, S>(
            &points,
            &(0..length).map(|_| random(rng)).collect::<Vec<_>>(),
            [Projective::ZERO, p],
            rng,
        );
    }
    refuse_invalid_points::<M, S>(rng);
    refuse_invalid_uncompressed::<M, S>();
    refuse_failed_sums::<M, S>();

    let hashed = Point::<M>::hash(&[b"", b"a", b"b", b"c", b"d"], b"domain");
    assert_eq!(hashed[4], Point::<M>::hash(&[b"d"], b"domain")[0]);
    for [x, y] in Point::to_affine(&hashed) {
        let point = Affine::<S>::new_unchecked(convert(&x), convert(&y));
        assert!(point.is_on_curve() && !point.is_zero() && times(&point, S::ScalarField::MODULUS.as_ref()).is_zero());
    }
}

fn compare_batch<M: Model, S: SWCurveConfig>(
    stock_points: &[Projective<S>],
    stock_scalars: &[S::ScalarField],
    stock_bases: [Projective<S>; 2],
    rng: &mut Rng,
) where
    Point<M>: Group<Scalar = Exponent<M::Order>>,
{
    let each = |product: &dyn Fn(usize) -> Projective<S>| -> Vec<Point<M>> {
        (0..stock_points.len()).map(|index| lift(&product(index))).collect()
    };
    let points = each(&|index| stock_points[index]);
    let scalars: Vec<_> = stock_scalars.iter().map(|scalar| Exponent(convert(scalar))).collect();
    assert_eq!(Point::sum(&points), lift(&stock_points.iter().sum::<Projective<S>>()));
    assert_eq!(Point::decode_with_identity(&Point::encode(&points)), Ok(points.clone()));

    let products = each(&|index| stock_points[index] * stock_scalars[index]);
    assert_eq!(Point::mul_each(&points, &scalars), products);
    assert_eq!(Point::combine(&points, &scalars), Point::sum(&products));
    if let Some(first) = scalars.first() {
        assert_eq!(Point::mul_all(&points, first), each(&|index| stock_points[index] * stock_scalars[0]));
    }
    let finite: Vec<_> = points.iter().copied().filter(|point| !point.is_identity()).collect();
    assert_eq!(Point::decode_uncompressed(&Point::encode_uncompressed(&finite)), Ok(finite));

    let mut coefficients: Vec<_> = points.iter().map(|_| Coefficient::random(rng)).collect();
    coefficients.iter_mut().step_by(3).for_each(|coefficient| coefficient.0 = [u64::MAX; 2]);
    let value = |Coefficient([a, b]): Coefficient| S::ScalarField::from(a) + lambda::<S>() * S::ScalarField::from(b);
    let products = each(&|index| stock_points[index] * value(coefficients[index]));
    let terms: Vec<_> = points.iter().copied().zip(coefficients.iter().copied()).collect();
    let rows: Vec<_> = (0..terms.len()).map(|end| end - end % 4..end).collect();
    let sums: Vec<_> = rows.iter().map(|row| Point::sum(&products[row.clone()])).collect();
    assert_eq!(Point::combine_rows(&rows.into_iter().map(|row| terms[row].to_vec()).collect::<Vec<_>>()), sums);
    assert_eq!(Point::combine_short(&points, &coefficients), Point::sum(&products));

    let tables = stock_bases.map(|base| lift::<M, S>(&base).table());
    assert_eq!(Point::mul_table(&tables[1], &scalars), each(&|index| stock_bases[1] * stock_scalars[index]));
    let bits: Vec<usize> = points.iter().map(|_| rng.below(2)).collect();
    let choices: Vec<Choice> = bits.iter().map(|&bit| (bit as u8).into()).collect();
    let expected = each(&|index| stock_bases[bits[index]] * stock_scalars[index]);
    assert_eq!(Point::mul_either(tables.each_ref(), &choices, &scalars), expected);
}

/// Plain double and add. arkworks' own multiplication may reduce the factor modulo r first.
fn times<S: SWCurveConfig>(point: &Affine<S>, factor: &[u64]) -> Projective<S> {
    ark_ff::BitIteratorBE::new(factor)
        .fold(Projective::ZERO, |sum, bit| if bit { sum.double() + point } else { sum.double() })
}

/// Points of the curve that are outside the group.
pub fn strays<S: SWCurveConfig>() -> Vec<Projective<S>> {
    // x = 0 on BLS12-381 has order 3.
    let on_curve = (0_u8..40).filter_map(|x| Affine::<S>::get_point_from_x_unchecked(x.into(), x % 2 == 0));
    let variants = |stray: Affine<S>| {
        let outside = times(&stray, S::ScalarField::MODULUS.as_ref());
        [stray.into(), outside, outside + Projective::generator()]
    };
    let strays = on_curve.take(3).filter(|_| S::COFACTOR != [1]).flat_map(variants);
    strays.chain(small_points::<S>().into_iter().flat_map(|small| [small, small + Projective::generator()])).collect()
}

/// Every point of order 2, 3 or 6 on y² = x³ + 1, and none on any other curve.
fn small_points<S: SWCurveConfig>() -> Vec<Projective<S>> {
    if S::COEFF_B != S::BaseField::ONE {
        return Vec::new();
    }
    let cube_root = (S::BaseField::from(-3).sqrt().unwrap() - S::BaseField::ONE) / S::BaseField::from(2);
    let even = [S::BaseField::ONE, cube_root, cube_root.square()].map(|root| Affine::new_unchecked(-root, 0.into()));
    let third = Projective::from(Affine::<S>::new_unchecked(0.into(), 1.into()));
    let sums = even.into_iter().flat_map(|even| [even.into(), third + even, -third + even]);
    sums.chain([third, -third]).collect()
}

/// A sum of two points that differ by one of order 2 is no point. It must equal nothing, and pass no check.
fn refuse_failed_sums<M: Model, S: SWCurveConfig>()
where
    Point<M>: Group<Scalar = Exponent<M::Order>>,
{
    let generator = Projective::<S>::generator();
    for even in small_points::<S>().into_iter().filter(|small| small.double().is_zero()) {
        let failed = lift::<M, S>(&generator) + lift(&(generator + even));
        for failed in [failed, M::clear_cofactor(vec![failed])[0], failed * Exponent(3_u8.into())] {
            for other in [failed, Point::identity(), Point::generator()] {
                assert!(failed != other);
                assert!(other != failed);
            }
            assert!(!M::all_in_group(&[failed]));
            assert_eq!(Point::<M>::decode(&Point::encode(&[failed])).unwrap_err().code, Code::Malformed);
        }
    }
}

fn refuse_invalid_uncompressed<M: Model, S: SWCurveConfig>()
where
    Point<M>: Group<Scalar = Exponent<M::Order>>,
{
    let encode = |point: Point<M>| Point::encode_uncompressed(&[point]);
    let (valid, [x, y]) = (encode(Point::generator()), M::GENERATOR);
    // (4x, 8y) has the group's order, on the curve with 64b. Only the test of the equation refuses it.
    let off_curve =
        [[x.scaled::<4>(), y.scaled::<4>().double()], [x, y + M::Base::ONE], [y, x]].map(Point::from_affine);
    let mut unreadable: Vec<_> = off_curve.into_iter().chain([Point::infinity()]).map(encode).collect();
    unreadable.push(valid[1..].to_vec());
    // Adding p to a part of a coordinate gives other bytes for the same point.
    let modulus = <M::Base as Field>::BasePrimeField::MODULUS.to_bytes_be();
    for part in 0..valid.len() / modulus.len() {
        let (mut bytes, mut carry) = (valid.clone(), 0);
        for (byte, &addend) in bytes[part * modulus.len()..].iter_mut().zip(&modulus).rev() {
            carry += u16::from(*byte) + u16::from(addend);
            (*byte, carry) = (carry as u8, carry >> 8);
        }
        unreadable.push(bytes);
    }

    let batch = |point: &[u8]| [&valid[..], point, &valid].concat();
    for bytes in &unreadable {
        assert_eq!(Point::<M>::decode_uncompressed_on_curve(&batch(bytes)).unwrap_err().code, Code::Malformed);
    }
    for bytes in unreadable.into_iter().chain(strays::<S>().iter().map(|stray| encode(lift(stray)))) {
        assert_eq!(Point::<M>::decode_uncompressed(&batch(&bytes)).unwrap_err().code, Code::Malformed);
    }
}

fn refuse_invalid_points<M: Model, S: SWCurveConfig>(rng: &mut Rng)
where
    Point<M>: Group<Scalar = Exponent<M::Order>>,
{
    let encode = |point: Projective<S>| Point::<M>::encode(&[lift(&point)]);
    let mut on_curve = |x: S::BaseField| Affine::<S>::get_point_from_x_unchecked(x, rng.below(2) == 0);
    let small_xs = || (0_u8..40).map(S::BaseField::from);

    let off_curve = small_xs().find(|&x| on_curve(x).is_none()).unwrap();
    let mut invalid = vec![Point::<M>::encode(&[Point::from_affine([convert(&off_curve), Field::ONE])])];
    invalid.extend(strays::<S>().into_iter().map(encode));
    let valid = encode(Projective::generator());
    let identity = encode(Projective::ZERO);
    invalid.push([&[valid[0] & !M::FLAGS.mask], &valid[1..]].concat());
    invalid.push([&[valid[0] | !M::FLAGS.mask], &vec![0xff; valid.len() - 1][..]].concat());
    invalid.push([&identity[..valid.len() - 1], &[1]].concat());

    let code = |result: abke_wire::Result<Vec<Point<M>>>| result.unwrap_err().code;
    for (length, lane) in [(1, 0), (4, 0), (4, 1), (4, 2), (4, 3), (5, 4), (7, 6)] {
        let batch = |point: &[u8]| [valid.repeat(lane), point.to_vec(), valid.repeat(length - lane - 1)].concat();
        for point in &invalid {
            assert_eq!(code(Point::decode(&batch(point))), Code::Malformed);
            assert_eq!(code(Point::decode_with_identity(&batch(point))), Code::Malformed);
        }
        assert_eq!(code(Point::decode(&batch(&identity))), Code::Malformed);
        assert_eq!(code(Point::decode_on_curve(&batch(&identity))), Code::Malformed);
        assert_eq!(code(Point::decode(&batch(&valid)[1..])), Code::Malformed);
    }
}
