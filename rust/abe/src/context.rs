//! What is kept between calls: parsed keys, compiled policies, tables and hashed attributes, all within bounds.

use std::any::Any;
use std::cell::RefCell;
use std::rc::Rc;

use abke_curves::Curve;
use abke_wire::{Cache, Code, Digest, Hash, Result, Suite};

use crate::bases::StandardBases;
use crate::schemes::{Catalogue, Scheme, default_scheme, every_scheme};

pub const CACHE_BYTES: usize = 48 << 20;

/// The schemes that a program has on one curve, and its caches.
pub struct Context<C: Curve> {
    catalogue: Catalogue<C>,
    pub(crate) g1: Rc<StandardBases<C::G1>>,
    pub(crate) g2: Rc<StandardBases<C::G2>>,
    cache: RefCell<Cache<Rc<dyn Any>>>,
}

/// What the cache can hold.
pub trait Cached: 'static {
    /// About how many bytes it will hold on to, once whatever it builds lazily is built.
    fn weight(&self) -> usize;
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
        let cache = RefCell::new(Cache::new(CACHE_BYTES));
        Self { catalogue, g1: StandardBases::new(), g2: StandardBases::new(), cache }
    }

    pub(crate) fn scheme(&self, suite: Suite) -> Result<&'static dyn Scheme<C>> {
        let scheme = (self.catalogue)(suite.scheme, suite.placement).filter(|_| suite.curve == C::ID);
        scheme.ok_or_else(|| Code::Malformed.error("The data is damaged: its curve, scheme and placement do not fit"))
    }

    pub(crate) fn recall<T: Cached>(&self, name: &Digest) -> Option<Rc<T>> {
        self.cache.borrow_mut().get(name)?.downcast().ok()
    }

    pub(crate) fn remember<T: Cached>(&self, name: Digest, value: T) -> Rc<T> {
        let value = Rc::new(value);
        self.cache.borrow_mut().insert(name, value.clone(), value.weight());
        value
    }

    /// What `parse` makes of a stored form, or made of it before.
    pub(crate) async fn parsed<T: Cached>(
        &self,
        stored: &[u8],
        parse: impl Future<Output = Result<T>>,
    ) -> Result<Rc<T>> {
        let name = Hash::new("abke v1 cached key").part(stored).finish();
        match self.recall(&name) {
            Some(value) => Ok(value),
            None => Ok(self.remember(name, parse.await?)),
        }
    }
}
