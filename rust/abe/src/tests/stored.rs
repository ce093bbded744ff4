//! Stored keys, damaged by someone who can recompute the checksum.

use abke_curves::{Bls12_381, Bn254, Curve, Group, Target};
use abke_wire::{Code, Kind, Placement, Result, Rng, Suite, block_on, open_stored, seal_stored};
use serde_json::json;

use super::headers::{each_point_changed, outsider};
use super::{DEFAULT, VARIANTS, World, code, flags, on_both_curves, worlds};
use crate::holder::Holder;
use crate::points::{Column, Points};
use crate::schemes::K_PRIME;
use crate::{Authority, Context, Header, PublicKey, RetrievalKey, SecretKey, TransformKey};

on_both_curves!(
    every_kind_reads_back,
    a_secret_key_is_checked_against_its_public_key,
    an_authority_is_checked_against_its_public_key,
    keys_hold_only_points_of_the_group,
);

const KINDS: [Kind; 5] =
    [Kind::Authority, Kind::AuthorityPublicKey, Kind::SecretKey, Kind::TransformKey, Kind::RetrievalKey];

fn stored_forms<C: Curve>(world: &mut World<C>, key: &SecretKey<C>) -> [Vec<u8>; 5] {
    let (transform_key, retrieval_key) = block_on(key.outsource(&mut world.rng));
    let (secret, transform) = (block_on(key.to_bytes()), block_on(transform_key.to_bytes()));
    [world.authority.to_bytes(), key.public_key().to_bytes(), secret, transform, retrieval_key.to_bytes()]
}

/// Loads a stored form, and stores it again.
fn reload<C: Curve>(context: &Context<C>, kind: Kind, stored: &[u8]) -> Result<Vec<u8>> {
    block_on(async {
        Ok(match kind {
            Kind::Authority => Authority::from_bytes(context, stored).await?.to_bytes(),
            Kind::AuthorityPublicKey => PublicKey::from_bytes(context, stored).await?.to_bytes(),
            Kind::SecretKey => {
                SecretKey::from_bytes(context, stored, &mut Rng::from_seed(stored)).await?.to_bytes().await
            }
            Kind::TransformKey => TransformKey::from_bytes(context, stored).await?.to_bytes().await,
            _ => RetrievalKey::from_bytes(context, stored).await?.to_bytes(),
        })
    })
}

fn edited(kind: Kind, stored: &[u8], edit: impl FnOnce(&mut Vec<u8>)) -> Vec<u8> {
    let (suite, reader) = open_stored(stored, kind).unwrap();
    let mut body = reader.rest().to_vec();
    edit(&mut body);
    seal_stored(kind, suite, |writer| _ = writer.raw(&body))
}

fn with_points<C: Curve>(holder: &Holder<C>, points: Points<C>) -> Holder<C> {
    Holder::new(&holder.realm, holder.values.clone(), holder.attributes.clone(), points)
}

fn every_kind_reads_back<C: Curve>() {
    let cold = Context::<C>::with_every_scheme();
    for mut world in worlds::<C>() {
        let key = world.issue(json!(["a", "c"]));
        let key = world.delegate(&key, &["a", "b"]);
        for (kind, stored) in KINDS.into_iter().zip(stored_forms(&mut world, &key)) {
            assert_eq!(reload(&cold, kind, &stored).as_ref(), Ok(&stored));
            assert_eq!(code(reload(&cold, kind, &edited(kind, &stored, |body| body.push(0)))), Some(Code::Malformed));
            for other in KINDS.into_iter().filter(|&other| other != kind) {
                assert_eq!(code(reload(&cold, other, &stored)), Some(Code::Malformed));
            }
        }
    }
}

fn a_secret_key_is_checked_against_its_public_key<C: Curve>() {
    for mut world in worlds::<C>() {
        let key = world.issue(json!(["a"]));
        let key = world.delegate(&key, &["a", "b"]);
        let points = &key.holder.key.points;
        // Swapping two attributes' points leaves their plain sum as it was.
        let mut swapped = points.clone();
        match &mut swapped.0[K_PRIME + 1] {
            Column::G1(points) => points.reverse(),
            Column::G2(points) => points.reverse(),
        }
        for points in each_point_changed(points, |p| Some(-p), |q| Some(-q)).into_iter().chain([swapped]) {
            let spoilt = SecretKey { public: key.public.clone(), holder: with_points(&key.holder, points).into() };
            assert_eq!(
                code(reload(&world.context, Kind::SecretKey, &block_on(spoilt.to_bytes()))),
                Some(Code::Malformed)
            );
        }
    }
}

fn an_authority_is_checked_against_its_public_key<C: Curve>() {
    for world in worlds::<C>() {
        let stored = world.authority.to_bytes();
        let end_of_alpha = 4 + world.authority.public_key().body.len() + 32;
        for end in [end_of_alpha, open_stored(&stored, Kind::Authority).unwrap().1.rest().len()] {
            let spoilt = edited(Kind::Authority, &stored, |body| body[end - 1] ^= 1);
            assert_eq!(code(reload(&world.context, Kind::Authority, &spoilt)), Some(Code::Malformed));
        }
    }
}

fn keys_hold_only_points_of_the_group<C: Curve>() {
    let mut world = World::<C>::new(DEFAULT, &json!({ "a": "flag" }));
    let key = world.issue(json!(["a"]));
    let [_, public, _, _, retrieval] = stored_forms(&mut world, &key);
    let refused = |kind, stored: &[u8]| assert_eq!(code(reload(&world.context, kind, stored)), Some(Code::Malformed));
    let overwritten = |kind, stored: &[u8], from_end: usize, bytes: &[u8]| {
        refused(
            kind,
            &edited(kind, stored, |body| {
                let start = body.len() - from_end;
                body[start..][..bytes.len()].copy_from_slice(bytes);
            }),
        );
    };

    for (p, q) in [(outsider::<C::G1>(), outsider::<C::G2>()), (Some(Group::identity()), Some(Group::identity()))] {
        for points in each_point_changed(&key.holder.key.points, |_| p, |_| q) {
            refused(
                Kind::TransformKey,
                &block_on(TransformKey { holder: with_points(&key.holder, points) }.to_bytes()),
            );
        }
        overwritten(Kind::AuthorityPublicKey, &public, C::G2::BYTES, &C::G2::encode(q.as_slice()));
        if let Some(p) = p {
            overwritten(Kind::AuthorityPublicKey, &public, C::G1::BYTES + C::G2::BYTES, &C::G1::encode(&[p]));
        }
    }
    // A = 1 would make every mask public, and z = 0 or A^(1/z) = 1 would make no sense of any answer.
    let one = C::Gt::one().encode();
    overwritten(Kind::AuthorityPublicKey, &public, one.len() + C::G1::BYTES + C::G2::BYTES, &one);
    overwritten(Kind::RetrievalKey, &retrieval, one.len(), &one);
    overwritten(Kind::RetrievalKey, &retrieval, one.len() + 32, &[0; 32]);
    overwritten(Kind::RetrievalKey, &retrieval, one.len() + 32, &[0xff; 32]);
}

#[test]
fn a_key_is_read_only_on_its_own_curve_and_placement() {
    let mut world = World::<Bls12_381>::new(DEFAULT, &flags());
    let key = world.issue(json!(["a"]));
    for (kind, stored) in KINDS.into_iter().zip(stored_forms(&mut world, &key)) {
        let (suite, reader) = open_stored(&stored, kind).unwrap();
        let other_curve = Suite { curve: Bn254::ID, ..suite };
        for suite in [other_curve, Suite { placement: Placement::Decrypt, ..suite }] {
            let relabelled = seal_stored(kind, suite, |writer| _ = writer.raw(reader.rest()));
            assert_eq!(code(reload(&world.context, kind, &relabelled)), Some(Code::Malformed));
        }
    }
}

fn garble(bytes: &mut Vec<u8>, rng: &mut Rng) {
    // Counts and names come first, and deserve more than their share.
    let reach = if rng.below(2) == 0 { bytes.len() } else { bytes.len().min(160) };
    let (start, length) = (rng.below(reach), 1 + rng.below(8));
    let end = bytes.len().min(start + length);
    match rng.below(6) {
        0 => bytes.truncate(start),
        1 => _ = bytes.drain(start..end),
        2 => _ = bytes.splice(start..start, vec![rng.bytes::<1>()[0]; length]),
        3 => bytes[start..end].fill([0, 0xff][rng.below(2)]),
        4 => rng.fill(&mut bytes[start..end]),
        _ => bytes[start] ^= 1 << rng.below(8),
    }
}

#[test]
fn garbage_is_refused_or_reads_back_exactly() {
    let schema =
        json!({ "a": "flag", "n": { "type": "int", "bits": 2 }, "e": { "type": "enum", "values": ["x", "y"] } });
    let mut refused = 0;
    for (variant, schema) in
        [(DEFAULT, &schema), (DEFAULT, &json!(null)), (VARIANTS[4], &schema), (VARIANTS[11], &schema)]
    {
        let mut world = World::<Bn254>::new(variant, schema);
        let key = world.issue(json!({ "a": true, "n": 1, "e": "x" }));
        for (kind, stored) in KINDS.into_iter().zip(stored_forms(&mut world, &key)) {
            for _ in 0..100 {
                let garbage = edited(kind, &stored, |body| garble(body, &mut world.rng));
                match reload(&world.context, kind, &garbage) {
                    Ok(again) => assert_eq!(again, garbage, "{kind:?}"),
                    Err(error) => {
                        assert_eq!(error.code, Code::Malformed, "{kind:?}: {error}");
                        refused += 1;
                    }
                }
            }
        }
    }
    assert!(refused > 1500);
}

#[test]
fn garbage_never_opens_as_a_header() {
    let mut world = World::<Bn254>::new(DEFAULT, &flags());
    let key = world.issue(json!(["a"]));
    let (transform_key, retrieval_key) = block_on(key.outsource(&mut world.rng));
    let sealed = world.seal("a or 2 of (b, c, not d)");
    let transform = |header: &[u8]| block_on(transform_key.transform(&world.context, &Header::from_bytes(header)?));
    let short = transform(&sealed.bytes).unwrap();
    let mut rng = Rng::from_seed(b"garbage");
    let mut garbled = |header: &[u8]| {
        let mut rest = header[13..].to_vec();
        while rest == header[13..] {
            garble(&mut rest, &mut rng);
        }
        [&header[..9], &(rest.len() as u32).to_be_bytes(), &rest].concat()
    };
    let expected = [Code::Malformed, Code::Integrity, Code::WrongAuthority, Code::NotSatisfied].map(Some);
    for _ in 0..400 {
        let header = garbled(&sealed.bytes);
        assert!(expected.contains(&code(world.open(&key, &header))));
        assert!(expected.contains(&code(retrieval_key.finish(&garbled(&short), None))));
        // Through a proxy, a change to an unused row goes unseen, and gives the same file key.
        match transform(&header).and_then(|short| retrieval_key.finish(&short, None)) {
            Ok(file_key) => assert_eq!(file_key, sealed.file_key),
            refusal => assert!(expected.contains(&code(refusal))),
        }
    }
}
