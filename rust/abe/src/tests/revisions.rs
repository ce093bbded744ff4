//! Cheaters who need the insides of an amended key, or of a header of version 2.

use std::rc::Rc;

use abke_curves::{Bls12_381, Curve};
use abke_policy::Schema;
use abke_wire::{Code, Data, Kind, Preamble, SchemeId, Writer, block_on};
use serde_json::{Value, json};

use super::{DEFAULT, NOW, VARIANTS, World, code, flags, on_both_curves, worlds};
use crate::access::{Access, stored_additions};
use crate::amendment::Amendment;
use crate::points::read_scalar;
use crate::public_key::NEEDLESS_VERSION;
use crate::roster::HEADER_BYTES;
use crate::{Authority, Changes, Context, FileKey, Header, PublicKey, Recipient, Roster, SecretKey};

on_both_curves!(a_writer_cannot_give_two_recipients_different_file_keys);

impl<C: Curve> World<C> {
    fn try_amend(&mut self, add: Option<&Value>, clause: Option<&str>) -> abke_wire::Result<Authority<C>> {
        let add = add.map(Data::from);
        let changes = Changes { add: add.as_ref(), clause: Some(clause), revision: None };
        block_on(self.authority.amend(&self.context, &changes, NOW, &mut self.rng))
    }
}

fn a_writer_cannot_give_two_recipients_different_file_keys<C: Curve>() {
    let context = Rc::new(Context::<C>::with_every_scheme());
    let mut parties = [DEFAULT, VARIANTS[10]].map(|variant| World::within(&context, variant, &flags(), "").unwrap());
    let keys = parties.each_mut().map(|world| world.issue(json!(["a"])));
    let roster = Roster::new(&keys.each_ref().map(|key| key.public.recipient(&context, "a", NOW).unwrap())).unwrap();
    let stanza = |key: &SecretKey<C>, file_key| block_on(key.public.stanza(&context, "a", NOW, &roster, file_key));
    let (one, other) = (FileKey::new([1; 32]), FileKey::new([2; 32]));

    for (second, verdict) in [(&one, None), (&other, Some(Code::Integrity))] {
        let stanzas = [stanza(&keys[0], &one).unwrap(), stanza(&keys[1], second).unwrap()];
        let bytes = Header::assemble(&[&stanzas[0], &stanzas[1]], &one).unwrap();
        assert_eq!(parties[0].open(&keys[0], &bytes).unwrap(), one);
        assert_eq!(code(parties[1].open(&keys[1], &bytes)), verdict);
        assert_eq!(code(parties[1].open_as_authority(&bytes)), verdict);

        let header = Header::from_bytes(&bytes).unwrap();
        let (transform_key, retrieval_key) = block_on(keys[1].outsource(&mut parties[1].rng));
        let short = block_on(transform_key.transform(&context, &header)).unwrap();
        assert_eq!(code(retrieval_key.finish(&short, Some(&header))), verdict);
    }
}

#[test]
fn every_scheme_takes_a_clause_and_a_large_universe_takes_additions() {
    for mut world in worlds::<Bls12_381>() {
        let (old, leaver) = (world.issue(json!(["a", "b"])), world.issue(json!(["a"])));
        world.authority = world.try_amend(None, Some("b")).unwrap();
        assert!(world.opens(&old, "a") && !world.opens(&leaver, "a"));

        let grown = world.try_amend(Some(&json!({ "new": "flag" })), None);
        if matches!(world.authority.public_key().fingerprint().suite.scheme, SchemeId::Ac17 | SchemeId::Wat11I) {
            assert_eq!(code(grown), Some(Code::InvalidArgument));
            continue;
        }
        world.authority = grown.unwrap();
        let new = world.issue(json!(["new"]));
        let new = world.delegate(&new, &["new"]);
        assert!(world.opens(&new, "new") && world.opens(&old, "new or a") && !world.opens(&old, "not new"));
    }
}

#[test]
fn a_header_has_no_additions_without_a_schema_or_with_a_small_universe() {
    let context = Rc::new(Context::<Bls12_381>::with_every_scheme());
    let schema = |value: &Value| Schema::from_data(&value.into()).unwrap();
    let additions = schema(&json!({ "new": "flag" }));
    let access = Access::compile("a", Some(&schema(&flags())), 0).unwrap();
    let access = Access { additions: stored_additions(Some(&additions)), ..access };

    // The first leaves the compiled policy in the cache, where the small universe with its schema must not find it.
    let refused = Some(Code::Malformed);
    for (variant, first, verdict) in
        [(DEFAULT, flags(), None), (VARIANTS[2], flags(), refused), (DEFAULT, Value::Null, refused)]
    {
        let world = World::within(&context, variant, &first, "").unwrap();
        let header = block_on(world.authority.public_key().build_header(&access, &FileKey::new([1; 32]))).unwrap();
        assert_eq!(code(world.open_as_authority(&header)), verdict);
    }
}

#[test]
fn a_key_that_needs_nothing_new_has_no_second_form() {
    let mut world = World::<Bls12_381>::new(DEFAULT, &flags());
    let key = world.issue(json!(["a"]));
    let (context, public) = (&world.context, &key.public);
    let holder = block_on(key.holder.encode(2));
    let secret = public.store_with(Kind::SecretKey, 2, |writer| _ = writer.raw(&holder));
    let first = world.authority.to_bytes();
    let scalars = &Preamble::open(&first, Kind::Authority).unwrap().1.rest()[4 + public.body.len()..];
    let master = public.store_with(Kind::Authority, 2, |writer| _ = writer.raw(scalars));
    for error in [
        block_on(PublicKey::from_bytes(context, &public.store_with(Kind::AuthorityPublicKey, 2, |_| {}))).err(),
        block_on(SecretKey::from_checked_bytes(context, &secret)).err(),
        block_on(Authority::from_bytes(context, &master)).err(),
    ] {
        assert!(error.unwrap().message.contains(NEEDLESS_VERSION));
    }
}

#[test]
fn a_writer_makes_no_header_past_the_limit_on_bytes() {
    let roster =
        |stanza_bytes| Roster::new(&[(); 2].map(|()| Recipient { listing: Vec::new(), rows: 1, stanza_bytes }));
    assert_eq!(code(roster(HEADER_BYTES.max / 2 - 100)), None);
    assert_eq!(code(roster(HEADER_BYTES.max / 2)), Some(Code::LimitExceeded));
}

#[test]
fn a_reader_takes_no_header_past_the_limit_on_bytes() {
    let suite = World::<Bls12_381>::new(DEFAULT, &Value::Null).authority.public_key().fingerprint().suite;
    for (length, verdict) in [(HEADER_BYTES.max - 100, None), (HEADER_BYTES.max, Some(Code::Malformed))] {
        let stanza = Writer::collect(|writer| _ = writer.raw(&suite.to_bytes()).bytes(&vec![0; length]));
        let header = Header::assemble(&[&stanza], &FileKey::new([1; 32])).unwrap();
        assert_eq!(code(Header::from_bytes(&header)), verdict);
    }
}

/// Loads terms that the authority did sign, though `amend` would not write them.
fn load_signed(revision: u32, additions: &Value, clause: &str) -> Option<Code> {
    let first = json!({ "a": "flag", "dept": { "type": "enum", "values": ["x"], "optional": true } });
    let mut world = World::<Bls12_381>::new(DEFAULT, &first);
    let (stored, public) = (world.authority.to_bytes(), world.authority.public_key());
    let mut secrets = Preamble::open(&stored, Kind::Authority).unwrap().1;
    let alpha = secrets.bytes().and_then(|_| read_scalar(&mut secrets)).unwrap();

    let additions = stored_additions(Some(&Schema::from_data(&additions.into()).unwrap()));
    let terms = Writer::collect(|writer| _ = writer.u32(revision).bytes(&additions).bool(true).text(clause));
    let signed = Amendment::sign::<Bls12_381>(public.fingerprint(), &public.a.element, &alpha, &terms, &mut world.rng);
    code(block_on(PublicKey::from_parts(&world.context, public.fingerprint().suite, &public.body, &signed)))
}

#[test]
fn signed_additions_have_one_form() {
    let additions = |optional| json!({ "dept": { "type": "enum", "values": ["y"], "optional": optional } });
    assert_eq!(load_signed(1, &additions(false), "a"), None);
    assert_eq!(load_signed(1, &additions(true), "a"), Some(Code::Malformed));
}

#[test]
fn a_signed_clause_has_one_form() {
    assert_eq!(load_signed(1, &json!({ "b": "flag" }), "a and b"), None);
    assert_eq!(load_signed(1, &json!({ "b": "flag" }), "a & b"), Some(Code::Malformed));
}

#[test]
fn a_signed_revision_is_in_range() {
    for revision in [0, u32::MAX] {
        assert_eq!(load_signed(revision, &json!({ "b": "flag" }), "a"), Some(Code::Malformed));
    }
}
