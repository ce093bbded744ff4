//! Points that come back call after call. Each gets a comb at its second use, so that a first call pays for none.

use std::cell::RefCell;
use std::rc::Rc;

use abke_curves::Group;
use abke_wire::{Cache, Digest, Hash, in_slices};

use crate::points::select;

/// The memory for one group's combs, which holds those of about 4,000 points of G1.
pub const COMB_CACHE_BYTES: usize = 8 << 20;
/// The memory of an entry in the cache, without its comb.
const ENTRY_BYTES: usize = 192;
/// Fewer points than this leave too many lanes empty for combs to pay.
const FEWEST_COMBED: usize = 3;

/// The attributes' points that were multiplied lately. One that was multiplied just once has no comb.
///
/// Building a comb and using it costs about what a plain multiplication does, so more points than fit are no slower
/// for the cache. No scalar enters it. As with the cache of hashes, a call's time shows which attributes it holds.
pub struct RecurringPoints<G: Group>(RefCell<Cache<Option<Rc<G::Comb>>>>);

impl<G: Group> RecurringPoints<G> {
    pub fn new(bytes: usize) -> Self {
        Self(RefCell::new(Cache::new(bytes)))
    }

    /// kᵢ·pᵢ for each i.
    pub async fn times(&self, points: &[G], scalars: &[G::Scalar]) -> Vec<G> {
        in_slices(points.len(), G::SLICE, |range| self.times_slice(&points[range.clone()], &scalars[range])).await
    }

    fn times_slice(&self, points: &[G], scalars: &[G::Scalar]) -> Vec<G> {
        let combs = self.combs(points);
        let (combed, plain): (Vec<_>, Vec<_>) = (0..points.len()).partition(|&index| combs[index].is_some());
        let combs: Vec<_> = combs.iter().flatten().map(Rc::as_ref).collect();
        let by_comb = G::mul_combed(&combs, &select(scalars, &combed));
        let by_ladder = G::mul_each(&select(points, &plain), &select(scalars, &plain));

        let mut products = points.to_vec();
        for (&index, product) in combed.iter().zip(by_comb).chain(plain.iter().zip(by_ladder)) {
            products[index] = product;
        }
        products
    }

    /// Notes a use of each point, and gives a comb for each that had been used before.
    pub fn combs(&self, points: &[G]) -> Vec<Option<Rc<G::Comb>>> {
        let mut combs = vec![None; points.len()];
        if points.len() < FEWEST_COMBED {
            return combs;
        }
        let name = |encoded| Hash::new("abke v1 cached comb").part(encoded).finish();
        let names: Vec<Digest> = G::encode(points).chunks(G::BYTES).map(name).collect();
        let mut cache = self.0.borrow_mut();
        let (mut unseen, mut returned) = (Vec::new(), Vec::new());
        for (index, name) in names.iter().enumerate() {
            match cache.get(name) {
                None => unseen.push(index),
                Some(None) => returned.push(index),
                Some(comb) => combs[index] = comb,
            }
        }
        unseen.iter().for_each(|&index| cache.insert(names[index], None, ENTRY_BYTES));
        if points.len() - unseen.len() < FEWEST_COMBED {
            return vec![None; points.len()];
        }
        for (&index, comb) in returned.iter().zip(G::comb_each(&select(points, &returned))) {
            combs[index] = Some(Rc::new(comb));
            cache.insert(names[index], combs[index].clone(), ENTRY_BYTES + size_of::<G::Comb>());
        }
        combs
    }
}
