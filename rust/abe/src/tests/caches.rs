//! What is kept between calls.

use std::rc::Rc;

use abke_curves::{Bn254, Curve, Group};
use abke_wire::{Rng, block_on};
use serde_json::json;

use super::{DEFAULT, NOW, VARIANTS, World, flags, on_both_curves};
use crate::cache::{Cached, SharedCache};
use crate::context::PUBLIC_KEY_CACHE_BYTES;
use crate::points::random_scalars;
use crate::recurring::RecurringPoints;
use crate::{Authority, Context, Header, PublicKey, SecretKey};

on_both_curves!(combs_change_no_byte_of_a_header_or_a_key);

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

/// The first call multiplies plainly, the second builds combs, and the third finds them.
fn combs_change_no_byte_of_a_header_or_a_key<C: Curve>() {
    for variant in VARIANTS {
        let mut world = World::<C>::new(variant, &flags());
        let mut issue = || {
            world.rng = Rng::from_seed(b"one key");
            block_on(world.issue(json!(["a", "b", "c"])).to_bytes())
        };
        assert_eq!(vec![issue(); 2], [issue(), issue()]);

        let world = World::<C>::new(variant, &flags());
        let public = world.authority.public_key();
        let wrap =
            || block_on(public.wrap(&world.context, "(a and b) or (a and c) or d", NOW, &[7; 32].into())).unwrap();
        assert_eq!(vec![wrap(); 2], [wrap(), wrap()]);
    }
}

type G1 = <Bn254 as Curve>::G1;

fn random_points(count: usize, rng: &mut Rng) -> Vec<G1> {
    G1::mul_each(&vec![G1::generator(); count], &random_scalars(count, rng))
}

#[test]
fn a_point_gets_its_comb_at_its_second_use_and_keeps_it() {
    let (recurring, mut rng) = (RecurringPoints::new(1 << 20), Rng::from_seed(b"recurring"));
    let points = random_points(6, &mut rng);
    let combed = |points: &[G1]| recurring.combs(points).iter().map(Option::is_some).collect::<Vec<_>>();
    assert_eq!(combed(&[points[0], points[0], points[1], points[2]]), [false; 4]);
    assert_eq!(combed(&[points[2], points[3], points[1], points[0]]), [true, false, true, true]);
    let [first, again] = [(); 2].map(|()| recurring.combs(&points[..3]).remove(0).unwrap());
    assert!(Rc::ptr_eq(&first, &again));

    let (mixed, scalars) = ([4, 0, 1, 5, 3].map(|index| points[index]), random_scalars(5, &mut rng));
    assert_eq!(block_on(recurring.times(&mixed, &scalars)), G1::mul_each(&mixed, &scalars));
}

#[test]
fn combs_stay_within_their_bound_and_more_points_than_fit_are_still_multiplied() {
    let (recurring, mut rng) = (RecurringPoints::new(8 * size_of::<<G1 as Group>::Comb>()), Rng::from_seed(b"bound"));
    let (points, scalars) = (random_points(20, &mut rng), random_scalars(20, &mut rng));
    recurring.combs(&points);
    let built: Vec<_> = recurring.combs(&points).iter().flatten().map(Rc::downgrade).collect();
    assert_eq!(built.len(), 20);
    assert!((1..=8).contains(&built.iter().filter_map(|comb| comb.upgrade()).count()));
    for _ in 0..3 {
        assert_eq!(block_on(recurring.times(&points, &scalars)), G1::mul_each(&points, &scalars));
    }
}
