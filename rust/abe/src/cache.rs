//! Values of any type that are kept between calls, within a bound on their memory.

use std::any::Any;
use std::cell::RefCell;
use std::rc::Rc;

use abke_policy::tree::Attribute;
use abke_wire::{Cache, Digest, Hash, Result};

/// What a [`SharedCache`] can hold.
pub trait Cached: 'static {
    /// About how many bytes it will hold on to, once whatever it builds lazily is built.
    fn weight(&self) -> usize;
}

/// A cache that calls in progress share. It is never borrowed across a pause.
pub struct SharedCache {
    values: RefCell<Cache<Rc<dyn Any>>>,
    max_weight: usize,
}

impl SharedCache {
    /// Never keeps a value that is heavier than `bytes`, so that a stranger's key or policy cannot pass the bound.
    pub fn new(bytes: usize) -> Self {
        Self { values: RefCell::new(Cache::new(bytes)), max_weight: usize::MAX }
    }

    /// Keeps a value that is heavier than `bytes` too, as its only one, so that no call has to parse it again.
    pub fn with_room_for_any_one(bytes: usize) -> Self {
        Self { max_weight: bytes, ..Self::new(bytes) }
    }

    pub fn recall<T: Cached>(&self, name: &Digest) -> Option<Rc<T>> {
        self.values.borrow_mut().get(name)?.downcast().ok()
    }

    pub fn remember<T: Cached>(&self, name: Digest, value: T) -> Rc<T> {
        let value = Rc::new(value);
        self.values.borrow_mut().insert(name, value.clone(), value.weight().min(self.max_weight));
        value
    }

    /// What `parse` makes of a stored form, or made of it before.
    pub async fn parsed<T: Cached>(&self, stored: &[u8], parse: impl Future<Output = Result<T>>) -> Result<Rc<T>> {
        let name = name_of_stored(stored);
        match self.recall(&name) {
            Some(value) => Ok(value),
            None => Ok(self.remember(name, parse.await?)),
        }
    }
}

pub fn name_of_stored(stored: &[u8]) -> Digest {
    Hash::new("abke v1 cached key").part(stored).finish()
}

/// The memory of these attributes, with room for the points or tree nodes that go with each.
pub fn attributes_weight(attributes: &[Attribute]) -> usize {
    attributes.iter().map(|attribute| 640 + attribute.as_bytes().len()).sum()
}
