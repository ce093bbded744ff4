//! Decryption through a proxy, honest or not.

use std::rc::Rc;

use abke_curves::{Bn254, Curve, Scalar, Target};
use abke_wire::{Code, Kind, Result, block_on};
use serde_json::json;

use super::headers::{each_point_changed, outsider};
use super::{DEFAULT, Sealed, World, code, flags, on_both_curves, worlds};
use crate::context::CACHE_BYTES;
use crate::header::frame;
use crate::holder::Holder;
use crate::realm::Realm;
use crate::wrapping::mask;
use crate::{Header, RetrievalKey, SecretKey, TransformKey};

on_both_curves!(
    a_proxy_shortens_and_learns_nothing,
    a_wrong_answer_is_caught,
    an_answer_for_another_file_is_caught_with_the_header,
    the_proxy_checks_every_point,
);

/// Where ctx, c and T start in a short header.
const CTX: usize = 29;
const MASKED: usize = CTX + 32;
const T: usize = MASKED + 32;

fn split<C: Curve>(world: &mut World<C>) -> (TransformKey<C>, RetrievalKey<C>) {
    block_on(world.issue(json!(["a", "b"])).outsource(&mut world.rng))
}

fn transform<C: Curve>(world: &World<C>, key: &TransformKey<C>, header: &[u8]) -> Result<Vec<u8>> {
    block_on(key.transform(&world.context, &Header::from_bytes(header)?))
}

fn a_proxy_shortens_and_learns_nothing<C: Curve>() {
    for mut world in worlds::<C>() {
        let (transform_key, retrieval_key) = split(&mut world);
        let Sealed { file_key, bytes, blinding, .. } = world.seal("e or 2 of (a, c, b)");
        let header = Header::from_bytes(&bytes).unwrap();
        let short = transform(&world, &transform_key, &bytes).unwrap();
        assert!(short.len() == T + C::Gt::BYTES && short.len() <= 400);
        assert_eq!(retrieval_key.finish(&short, None), Ok(file_key.clone()));
        assert_eq!(retrieval_key.finish(&short, Some(&header)), Ok(file_key.clone()));
        let unmet = world.seal("a and c").bytes;
        assert_eq!(code(transform(&world, &transform_key, &unmet)), Some(Code::NotSatisfied));

        let t = C::Gt::decode(&short[T..]).unwrap();
        assert_ne!(t, blinding);
        assert_ne!(mask(short[CTX..MASKED].try_into().unwrap(), &t, &header.stanzas[0].masked), file_key);
        let public = world.issue(json!([])).public;
        let as_secret_key = SecretKey { public, holder: transform_key.holder.into() };
        assert_eq!(code(world.open(&as_secret_key, &bytes)), Some(Code::Integrity));
    }
}

fn a_wrong_answer_is_caught<C: Curve>() {
    for mut world in worlds::<C>() {
        let (transform_key, retrieval_key) = split(&mut world);
        let sealed = world.seal("a");
        let header = Header::from_bytes(&sealed.bytes).unwrap();
        let short = transform(&world, &transform_key, &sealed.bytes).unwrap();
        let t = C::Gt::decode(&short[T..]).unwrap();
        let with_t = |t: C::Gt| [&short[..T], &t.encode()].concat();
        let flipped = |offset: usize| [&short[..offset], &[short[offset] ^ 1], &short[offset + 1..]].concat();
        let lengthened = frame(Kind::ShortCiphertext, retrieval_key.fingerprint(), &[&short[CTX..], &[0]].concat());
        let answers = [
            (with_t(C::Gt::one()), Code::Malformed),
            // Still on the torus, as every encoding is, but outside GT.
            (flipped(T + 20), Code::Malformed),
            (lengthened, Code::Malformed),
            (with_t(t.pow(&Scalar::random(&mut world.rng))), Code::Integrity),
            (with_t(C::Gt::one() / t), Code::Integrity),
            (with_t(sealed.blinding), Code::Integrity),
            (flipped(CTX), Code::Integrity),
            (flipped(MASKED), Code::Integrity),
        ];
        for (index, (answer, expected)) in answers.into_iter().enumerate() {
            assert_eq!(code(retrieval_key.finish(&answer, None)), Some(expected), "answer {index}");
            assert_eq!(code(retrieval_key.finish(&answer, Some(&header))), Some(expected), "answer {index}");
        }
        assert_eq!(code(retrieval_key.finish(&flipped(CTX - 1), None)), Some(Code::WrongAuthority));
        assert_eq!(code(retrieval_key.finish(&flipped(CTX - 1), Some(&header))), Some(Code::Integrity));
        assert_eq!(code(split(&mut world).1.finish(&short, None)), Some(Code::Integrity));
    }
}

fn an_answer_for_another_file_is_caught_with_the_header<C: Curve>() {
    for mut world in worlds::<C>() {
        let (transform_key, retrieval_key) = split(&mut world);
        let (own, other) = (world.seal("a"), world.seal("a"));
        let answer = transform(&world, &transform_key, &other.bytes).unwrap();
        assert_eq!(retrieval_key.finish(&answer, None), Ok(other.file_key));
        let own = Header::from_bytes(&own.bytes).unwrap();
        assert_eq!(code(retrieval_key.finish(&answer, Some(&own))), Some(Code::Integrity));
    }
}

fn the_proxy_checks_every_point<C: Curve>() {
    let (p, q) = (outsider::<C::G1>(), outsider::<C::G2>());
    for mut world in worlds::<C>() {
        let (transform_key, _) = split(&mut world);
        let sealed = world.seal("a or c");
        for points in each_point_changed(&sealed.points, |_| p, |_| q) {
            let header = world.forge(&sealed, "a or c", &points);
            assert_eq!(code(transform(&world, &transform_key, &header)), Some(Code::Malformed));
        }
    }
}

/// A proxy takes transform keys from strangers, and nothing in one proves that its schema is its authority's.
#[test]
fn a_false_schema_in_a_transform_key_reaches_nobody_else() {
    let schema = |bits: u32| json!({ "a": "flag", "b": "flag", "n": { "type": "uint", "bits": bits } });
    let mut world = World::<Bn254>::new(DEFAULT, &schema(4));
    let mut liar = World::<Bn254>::new(DEFAULT, &schema(2));
    let Holder { realm, values, attributes, key, .. } = Rc::into_inner(liar.issue(json!({ "n": 1 })).holder).unwrap();
    let realm = Realm::new(*world.authority.public_key().fingerprint(), realm.schema.clone(), realm.scheme);
    let false_key = TransformKey { holder: Holder::new(&realm, values, attributes, key.points) };

    let bait = liar.seal("n == 1");
    assert!(transform(&world, &false_key, &world.forge(&bait, "n == 1", &bait.points)).is_ok());
    let key = world.issue(json!({ "n": 1 }));
    assert!(world.opens(&key, "n == 1"));
}

#[test]
fn a_header_of_another_authority_is_named_as_such_on_both_sides() {
    let mut world = World::<Bn254>::new(DEFAULT, &flags());
    let (transform_key, retrieval_key) = split(&mut world);
    let own = world.seal("a").bytes;
    let short = transform(&world, &transform_key, &own).unwrap();
    let foreign = World::within(&world.context, DEFAULT, &flags(), "twin").unwrap().seal("a").bytes;
    assert_eq!(code(transform(&world, &transform_key, &foreign)), Some(Code::WrongAuthority));
    assert_eq!(
        code(retrieval_key.finish(&short, Some(&Header::from_bytes(&foreign).unwrap()))),
        Some(Code::WrongAuthority)
    );
}

#[test]
fn the_short_header_has_one_size() {
    let mut world = World::<Bn254>::new(DEFAULT, &flags());
    let (transform_key, _) = split(&mut world);
    let [small, large] = ["a", &["(a and b)"; 30].join(" or ")].map(|policy| world.seal(policy).bytes);
    let shortened = |header| transform(&world, &transform_key, header).unwrap().len();
    assert!(large.len() > 10 * small.len() && shortened(&large) == shortened(&small));
}

/// With no schema, a false flag has no attribute and no point, so a stranger can pad a key with megabytes of them.
#[test]
fn padded_transform_keys_do_not_outgrow_the_cache() {
    let mut world = World::<Bn254>::new(DEFAULT, &json!(null));
    let key = world.issue((0..2000).map(|index| (format!("{index:a>1000}"), false)).collect());
    let mut upload = || {
        let stored = block_on(block_on(key.outsource(&mut world.rng)).0.to_bytes());
        Rc::downgrade(&block_on(TransformKey::from_bytes(&world.context, &stored)).unwrap())
    };
    let uploads: Vec<_> = (0..CACHE_BYTES / 2_000_000 + 1).map(|_| upload()).collect();
    assert!(uploads[0].upgrade().is_none() && uploads[uploads.len() - 1].upgrade().is_some());
}
