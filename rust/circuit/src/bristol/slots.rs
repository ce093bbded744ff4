//! Which step each wire of a file holds.

use super::function::Slot;

/// The slot of a wire that has no value yet.
pub const UNWRITTEN: Slot = 0;

const WIRES_PER_PAGE: usize = 256;

/// A map from wires to slots. A page is made when a gate first uses it, so the count in a header takes no memory.
#[derive(Default)]
pub struct Slots(Vec<Option<Box<[Slot; WIRES_PER_PAGE]>>>);

impl Slots {
    pub fn get(&self, wire: usize) -> Slot {
        match self.0.get(wire / WIRES_PER_PAGE) {
            Some(Some(page)) => page[wire % WIRES_PER_PAGE],
            _ => UNWRITTEN,
        }
    }

    pub fn set(&mut self, wire: usize, slot: Slot) {
        let index = wire / WIRES_PER_PAGE;
        if index >= self.0.len() {
            self.0.resize_with(index + 1, || None);
        }
        self.0[index].get_or_insert_with(|| Box::new([UNWRITTEN; WIRES_PER_PAGE]))[wire % WIRES_PER_PAGE] = slot;
    }
}
