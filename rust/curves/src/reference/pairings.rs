//! The pairing and GT against stock arkworks.

use abke_wire::Rng;
use ark_ec::PrimeGroup;
use ark_ec::pairing::{Pairing, PairingOutput};
use ark_ff::{AdditiveGroup, BigInteger, Field, PrimeField};

use super::groups::edge_scalars;
use super::{Order, Ours, convert, random};
use crate::pairing::{Fq12, target::Gt};
use crate::scalar::Exponent;
use crate::{Group, Target};

fn lift<C: Ours, Stock: Pairing>(value: PairingOutput<Stock>) -> C::Gt {
    Gt::<C>(convert(&value.0)).into()
}

fn multiples<G: Group<Scalar = Exponent<F>>, F: crate::field::Prime>(factors: &[impl Field]) -> Vec<G> {
    G::mul_each(&vec![G::generator(); factors.len()], &factors.iter().map(|k| Exponent(convert(k))).collect::<Vec<_>>())
}

fn generator<Stock: Pairing>() -> PairingOutput<Stock> {
    Stock::pairing(Stock::G1::generator(), Stock::G2::generator())
}

pub fn compare<C: Ours, Stock: Pairing>(rng: &mut Rng) {
    let base = generator::<Stock>();
    let [k, l] = [(); 2].map(|()| random::<Stock::ScalarField>(rng));
    let zero = Stock::ScalarField::ZERO;
    // The Miller loop changes method past 20 pairs, and the long batch has its running value shrunk between lines.
    for length in (0..=9).chain(20..=24).chain([150]) {
        let cycled = |factors: &[Stock::ScalarField]| -> Vec<_> {
            factors.iter().cycle().skip(length).take(length).copied().collect()
        };
        let (a, b) = (cycled(&[k, k, -k, zero, l]), cycled(&[l, l, l, k, k, zero, -k]));
        let prepared = C::prepare(&multiples::<C::G2, _>(&b));
        let pairs: Vec<_> = multiples::<C::G1, _>(&a).into_iter().zip(&prepared).collect();

        let exponents = || a.iter().zip(&b).map(|(a, b)| *a * b);
        assert_eq!(C::pairing_product(&pairs), lift::<C, _>(base * exponents().sum::<Stock::ScalarField>()));
        if length < 10 {
            assert_eq!(
                C::pairings(&pairs),
                exponents().map(|exponent| lift::<C, _>(base * exponent)).collect::<Vec<_>>()
            );
        }
    }
}

pub fn compare_target<C: Ours, Stock: Pairing>(rng: &mut Rng) {
    let base = generator::<Stock>();
    let ours = lift::<C, _>(base);
    let random_scalars = [(); 5].map(|()| random::<Stock::ScalarField>(rng));
    // An exponent is split by the powers of p, so these leave some of its parts at or next to zero.
    let p: Stock::ScalarField = PrimeField::from_le_bytes_mod_order(&Stock::BaseField::MODULUS.to_bytes_le());
    let splits = [p * p, -p * p * p, p.pow([4]), (p * p + Stock::ScalarField::ONE) * (p + Stock::ScalarField::ONE)];
    let (decoded, comb) = C::Gt::decode_with_comb(&ours.encode()).unwrap();
    assert_eq!(decoded, ours);
    for exponent in edge_scalars(p).into_iter().chain(splits).chain(random_scalars) {
        let power = ours.pow(&Exponent(convert(&exponent)));
        assert_eq!(power, lift::<C, _>(base * exponent));
        assert_eq!(C::Gt::pow_combed(&comb, &Exponent(convert(&exponent))), power);
        assert_eq!(power * ours / power, ours);
        assert_eq!(C::Gt::decode(&power.encode()).ok(), (power != C::Gt::one()).then_some(power));
    }
    assert_eq!(C::Gt::one().pow(&Exponent(random(rng))), C::Gt::one());
    // Many more exponents, so that parts near their bound come up. Stock arkworks takes only their sum.
    let many: Vec<Stock::ScalarField> = (0..100).map(|_| random(rng)).collect();
    let product =
        many.iter().fold(C::Gt::one(), |product, k| product * C::Gt::pow_combed(&comb, &Exponent(convert(k))));
    assert_eq!(product, lift::<C, _>(base * many.iter().sum::<Stock::ScalarField>()));

    let mut value: Fq12<C> = random(rng);
    let unitary = value.inverse().unwrap() * *value.conjugate_in_place();
    let cyclotomic = unitary.frobenius_map(2) * unitary;
    let cofactor_part = cyclotomic.pow(Order::<C>::MODULUS);
    let member: Fq12<C> = convert(&base.0);
    let refusal = |outside: Fq12<C>| {
        let bytes = Gt::<C>(outside).compress();
        assert_eq!(C::Gt::decode_with_comb(&bytes).err(), C::Gt::decode(&bytes).err());
        C::Gt::decode(&bytes).unwrap_err().to_string()
    };
    // These have norm 1 and so can be encoded. The test of the order must never see them, as it squares them wrongly.
    for outside in [unitary, -Fq12::<C>::ONE, -member] {
        assert!(refusal(outside).contains("outside the cyclotomic subgroup"));
    }
    for outside in [cyclotomic, cofactor_part, cofactor_part * member] {
        assert!(refusal(outside).contains("outside the group of prime order"));
    }
    let valid = ours.encode();
    for bytes in [&valid[1..], &[&valid[..], &[0]].concat(), &vec![0xff; valid.len()]] {
        assert!(C::Gt::decode(bytes).is_err());
    }
}
