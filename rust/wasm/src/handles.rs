//! State that lasts from one call to the next, under a number that TypeScript chooses.

use core::cell::{Cell, RefCell};
use std::collections::BTreeMap;

use abke_wire::{Code, Data, Error, Result};

thread_local! {
    static HELD: Cell<usize> = const { Cell::new(0) };
}

/// Whether any table holds a state.
pub fn any_held() -> bool {
    HELD.get() > 0
}

/// For a step whose state is missing, or is that of another step.
pub fn out_of_turn() -> Error {
    Code::Internal.error("This login has ended, or is at another step")
}

/// The states of one kind of party. Each method finds the number in its input's `handle`.
pub struct Handles<State>(RefCell<BTreeMap<i64, Box<State>>>);

impl<State> Handles<State> {
    pub const fn new() -> Self {
        Self(RefCell::new(BTreeMap::new()))
    }

    pub fn put(&self, input: &Data, state: State) -> Result<()> {
        self.replace(input, Some(Box::new(state))).map(drop)
    }

    /// Takes the state out, so that a step which fails, or comes out of turn, leaves nothing to try again with.
    pub fn take(&self, input: &Data) -> Result<State> {
        self.replace(input, None)?.map(|state| *state).ok_or_else(out_of_turn)
    }

    pub fn discard(&self, input: &Data) -> Result<Data> {
        self.replace(input, None).map(|_| Data::Null)
    }

    fn replace(&self, input: &Data, state: Option<Box<State>>) -> Result<Option<Box<State>>> {
        let (handle, mut states) = (input.get("handle").integer()?, self.0.borrow_mut());
        let elsewhere = HELD.get() - states.len();
        let previous = match state {
            Some(state) => states.insert(handle, state),
            None => states.remove(&handle),
        };
        HELD.set(elsewhere + states.len());
        Ok(previous)
    }
}
