//! What stays parsed between calls.

use std::rc::Rc;

use abke_curves::Bn254;
use abke_wire::block_on;
use serde_json::json;

use super::{DEFAULT, VARIANTS, World, flags};
use crate::cache::{Cached, SharedCache};
use crate::context::PUBLIC_KEY_CACHE_BYTES;
use crate::{Authority, Context, Header, PublicKey, SecretKey};

/// The caches are scaled down, since a public key that fills the real ones takes a minute to make here.
#[test]
fn a_heavy_public_key_and_the_keys_under_it_are_each_parsed_once() {
    let weight = World::<Bn254>::new(VARIANTS[4], &flags()).authority.public_key().weight();
    for bytes in [weight, weight / 2] {
        let mut context = Context::with_every_scheme();
        (context.public_keys, context.cache) = (SharedCache::with_room_for_any_one(bytes), SharedCache::new(bytes));
        let mut world = World::<Bn254>::within(&context.into(), VARIANTS[4], &flags(), "").unwrap();
        let key = world.issue(json!(["a"]));
        let stored = (world.authority.to_bytes(), key.public.to_bytes(), block_on(key.to_bytes()));
        let load_in_turn = || {
            let authority = block_on(Authority::from_checked_bytes(&world.context, &stored.0)).unwrap();
            let public = block_on(PublicKey::from_bytes(&world.context, &stored.1)).unwrap();
            let loaded = block_on(SecretKey::from_checked_bytes(&world.context, &stored.2)).unwrap();
            for public in [authority.public_key(), &public, &loaded.public] {
                assert!(core::ptr::eq(public, &*key.public));
            }
            loaded.holder.clone()
        };
        assert!(Rc::ptr_eq(&load_in_turn(), &load_in_turn()));
    }
}

#[test]
fn a_cached_secret_key_neither_pins_its_public_key_nor_needs_it_cached() {
    struct Ballast;
    impl Cached for Ballast {
        fn weight(&self) -> usize {
            2 * PUBLIC_KEY_CACHE_BYTES
        }
    }

    let mut world = World::<Bn254>::new(DEFAULT, &flags());
    let stored = block_on(world.issue(json!(["a"])).to_bytes());
    let context = world.context.clone();
    let load = || block_on(SecretKey::from_checked_bytes(&context, &stored)).unwrap();
    let (public, sealed) = (Rc::downgrade(&load().public), world.seal("a"));
    drop(world);
    context.public_keys.remember([0; 32], Ballast);
    assert!(public.upgrade().is_none());
    let header = Header::from_bytes(&sealed.bytes).unwrap();
    assert_eq!(block_on(load().open(&context, &header)).unwrap(), sealed.file_key);
}
