//! What is kept between calls: parsed keys, compiled policies, tables and hashed attributes, all within bounds.

use std::rc::Rc;

use abke_curves::Curve;
use abke_wire::{Code, Result, Suite};

use crate::bases::StandardBases;
use crate::cache::SharedCache;
use crate::schemes::{AbeScheme, Catalogue, default_scheme, every_scheme};

/// Room for two public keys that each list as many attributes as a small universe may have.
pub const PUBLIC_KEY_CACHE_BYTES: usize = 64 << 20;
pub const CACHE_BYTES: usize = 48 << 20;

/// The schemes that a program has on one curve, and its caches.
pub struct Context<C: Curve> {
    catalogue: Catalogue<C>,
    pub(crate) g1: Rc<StandardBases<C::G1>>,
    pub(crate) g2: Rc<StandardBases<C::G2>>,
    /// Public keys can take seconds to parse, so they are kept where other keys and policies cannot push them out.
    pub(crate) public_keys: SharedCache,
    /// Every other key, and compiled policies.
    pub(crate) cache: SharedCache,
}

impl<C: Curve> Context<C> {
    /// Has `ac17-lu` alone, and links no other scheme.
    pub fn with_default_scheme() -> Self {
        Self::new(default_scheme)
    }

    /// Has every scheme.
    pub fn with_every_scheme() -> Self {
        Self::new(every_scheme)
    }

    fn new(catalogue: Catalogue<C>) -> Self {
        let public_keys = SharedCache::with_room_for_any_one(PUBLIC_KEY_CACHE_BYTES);
        let cache = SharedCache::new(CACHE_BYTES);
        Self { catalogue, g1: StandardBases::new(), g2: StandardBases::new(), public_keys, cache }
    }

    pub(crate) fn scheme(&self, suite: Suite) -> Result<&'static dyn AbeScheme<C>> {
        let scheme = (self.catalogue)(suite.scheme, suite.placement).filter(|_| suite.curve == C::ID);
        scheme.ok_or_else(|| Code::Malformed.error("The data is damaged: its curve, scheme and placement do not fit"))
    }
}
