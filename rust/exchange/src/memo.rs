//! Costly public values, made when first asked for.

use core::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use abke_wire::{Result, limits, pause};

/// Enough for the keys of the largest login.
pub(crate) const CAPACITY: usize = limits::LOGIN_INPUT_BITS.max + 3;
/// The size of a prepared G2 point, roughly.
pub(crate) const PREPARED_BYTES: usize = 20_000;
/// How many values are made between pauses. Each takes about a millisecond.
const SLICE: usize = 16;

/// Remembers the first [`CAPACITY`] values by their numbers.
pub(crate) struct Memo<T>(RefCell<BTreeMap<usize, Rc<T>>>);

impl<T> Memo<T> {
    pub(crate) fn new() -> Self {
        Self(RefCell::default())
    }

    /// The value of each number. `make` is given those that are not known yet.
    pub(crate) async fn get(&self, numbers: &[usize], make: &dyn Fn(&[usize]) -> Result<Vec<T>>) -> Result<Vec<Rc<T>>> {
        let mut values: Vec<_> = numbers.iter().map(|number| self.0.borrow().get(number).cloned()).collect();
        let unknown: Vec<_> = (0..numbers.len()).filter(|&place| values[place].is_none()).collect();
        for places in unknown.chunks(SLICE) {
            let made = make(&places.iter().map(|&place| numbers[place]).collect::<Vec<_>>())?;
            for (&place, value) in places.iter().zip(made.into_iter().map(Rc::new)) {
                let mut known = self.0.borrow_mut();
                if known.len() < CAPACITY {
                    known.insert(numbers[place], value.clone());
                }
                values[place] = Some(value);
            }
            pause().await;
        }
        Ok(values.into_iter().flatten().collect())
    }
}
