//! The fast field, alone and in lanes, against stock arkworks.

use abke_wire::Rng;
use ark_ff::{Field, Fp2, Fp2Config, PrimeField};

use super::{convert, random};
use crate::field::{Coordinate, Prime, Ring, invert_all};
use crate::lanes::{Batch, LaneKernels, Quad, Quad2};

/// Values whose Montgomery words or limbs are all ones or all zeros, then random ones.
fn samples<F: Field>(rng: &mut Rng) -> Vec<F> {
    let bits = u64::from(F::BasePrimeField::MODULUS_BIT_SIZE);
    let two = F::BasePrimeField::from(2_u8);
    let mut edges: Vec<F::BasePrimeField> = vec![0_u8.into(), 1_u8.into(), two, two.inverse().unwrap()];
    for radix_bits in [bits.next_multiple_of(64), (bits + 11).next_multiple_of(28)] {
        let unit = two.pow([radix_bits]).inverse().unwrap();
        edges.extend([1, 28, 30, 64, bits - 2, bits - 1].map(|ones| (two.pow([ones]) - two.pow([0])) * unit));
    }
    edges.extend(edges.clone().into_iter().map(|edge| -edge));

    let degree = F::extension_degree() as usize;
    let mut samples: Vec<F> = edges.iter().map(|edge| F::from_base_prime_field(*edge)).collect();
    samples.extend(edges.iter().map(|edge| F::from_base_prime_field_elems(vec![*edge; degree]).unwrap()));
    samples.extend((0..40).map(|_| random::<F>(rng)));
    samples
}

pub fn compare<Ours: Field, Stock: Field>(rng: &mut Rng) {
    let stock = samples::<Stock>(rng);
    let ours: Vec<Ours> = stock.iter().map(convert).collect();
    // Each stored form with one bit set or with its low bits set, and many more, for the steps of the inversion.
    let powers = core::iter::successors(Some(Ours::ONE), |power| Some(power.double())).take(450);
    let one_bit = Ours::from(2_u8).pow([Ours::BasePrimeField::MODULUS_BIT_SIZE.next_multiple_of(64).into()]);
    let one_bit = one_bit.inverse().unwrap();
    for value in powers.flat_map(|power| [power * one_bit, (power + power - Ours::ONE) * one_bit, random(rng)]) {
        assert_eq!(value * value.inverse().unwrap(), Ours::ONE);
    }
    for (&a, &x) in ours.iter().zip(&stock) {
        assert_eq!([-a, a.double(), a.square()], [-x, x.double(), x.square()].each_ref().map(convert));
        assert_eq!(a.inverse(), x.inverse().as_ref().map(convert));
        for (&b, &y) in ours.iter().zip(&stock) {
            let actual =
                [a + b, a - b, a * b, Ours::sum_of_products(&[a, b], &[b, a]), Ours::sum_of_products(&[a, b], &[a, b])];
            assert_eq!(actual, [x + y, x - y, x * y, (x * y).double(), x * x + y * y].each_ref().map(convert));
        }
    }
}

pub fn compare_coordinates<Ours: Coordinate, Stock: Field>(rng: &mut Rng) {
    compare::<Ours, Stock>(rng);
    let stock = samples::<Stock>(rng);
    let ours: Vec<Ours> = stock.iter().map(convert).collect();

    for (((a, x), root), inverse) in ours.iter().zip(&stock).zip(Ours::square_roots(&ours)).zip(invert_all(&ours)) {
        assert_eq!(root.map(|root| root.square()), x.sqrt().map(|_| *a));
        assert_eq!(inverse, convert(&x.inverse().unwrap_or_default()));
    }

    for a in ours.as_chunks::<4>().0 {
        for b in ours.array_windows::<4>() {
            let expected: [Ours; 4] = core::array::from_fn(|lane| formula(&a[lane], &b[lane]));
            assert_eq!(formula(&Ours::Batch::gather(a.each_ref()), &Batch::gather(b.each_ref())).scatter(), expected);
        }
    }
}

/// Values that grow 246 times in each round, and meet no multiplication, would overflow unless they were shrunk.
pub fn compare_shrunk<Ours: Prime<Kernels: LaneKernels>>(rng: &mut Rng) {
    fn grown<R: Ring>(value: &R) -> R {
        value.scaled::<7>().scaled::<7>().scaled::<5>().negated().minus(value)
    }
    for values in samples::<Ours>(rng).array_windows::<4>() {
        let actual = (0..20).fold(Quad::gather(values.each_ref()), |quad, _| grown(&quad).shrunk());
        assert_eq!(actual.scatter(), values.map(|value| (0..20).fold(value, |value, _| grown(&value))));
    }
}

/// Four terms in Fp2 fill the columns most.
pub fn compare_sums<P: Fp2Config<Fp: Prime<Kernels: LaneKernels>>>(rng: &mut Rng) {
    for values in samples::<Fp2<P>>(rng).array_windows::<4>() {
        let quad = Quad2::gather(values.each_ref());
        let sum = Quad2::sum_of_products((&quad, &quad), &[(&quad, &quad); 3]);
        assert_eq!(sum.scatter(), values.map(|value| value.square().scaled::<4>()));
    }
}

/// Uses every ring operation, on values that are negative and many times the modulus.
fn formula<R: Ring>(a: &R, b: &R) -> R {
    let large = a.scaled::<7>().scaled::<7>().negated();
    R::sum_of_two(&large, &a.minus(b), &b.squared(), &a.plus(b)).minus(&a.times(b)).plus(&R::unit())
}
