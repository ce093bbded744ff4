//! A cache that is bounded by the weight of what it holds.

use std::collections::BTreeMap;

use crate::Digest;

/// Maps digests to values, and forgets the least recently used first. Hold large values in an `Rc`.
pub struct Cache<V> {
    entries: BTreeMap<Digest, Entry<V>>,
    by_age: BTreeMap<u64, Digest>,
    clock: u64,
    weight: usize,
    capacity: usize,
}

struct Entry<V> {
    value: V,
    weight: usize,
    used: u64,
}

impl<V: Clone> Cache<V> {
    /// An empty cache whose weights will sum to at most `capacity`.
    pub const fn new(capacity: usize) -> Self {
        Self { entries: BTreeMap::new(), by_age: BTreeMap::new(), clock: 0, weight: 0, capacity }
    }

    /// The value, if it is still held.
    pub fn get(&mut self, key: &Digest) -> Option<V> {
        let entry = self.entries.get_mut(key)?;
        self.by_age.remove(&entry.used);
        self.clock += 1;
        entry.used = self.clock;
        self.by_age.insert(self.clock, *key);
        Some(entry.value.clone())
    }

    /// Holds a value, unless it is heavier than the whole cache.
    pub fn insert(&mut self, key: Digest, value: V, weight: usize) {
        self.remove(&key);
        if weight > self.capacity {
            return;
        }
        while self.weight + weight > self.capacity
            && let Some((_, oldest)) = self.by_age.pop_first()
        {
            self.remove(&oldest);
        }
        self.clock += 1;
        self.weight += weight;
        self.by_age.insert(self.clock, key);
        self.entries.insert(key, Entry { value, weight, used: self.clock });
    }

    /// Forgets a value.
    pub fn remove(&mut self, key: &Digest) {
        if let Some(entry) = self.entries.remove(key) {
            self.by_age.remove(&entry.used);
            self.weight -= entry.weight;
        }
    }
}
