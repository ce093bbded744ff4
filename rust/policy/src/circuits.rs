//! The circuits that a login policy may call.

use std::rc::Rc;

use abke_circuit::Bristol;
use abke_wire::{Code, Data, Digest, Error, Result};

use crate::limits::NAME_BYTES;
use crate::text::shown;
use crate::unicode::nfc;

/// Bristol Fashion circuits by name. Cloning shares them.
#[derive(Clone, Default)]
pub struct Circuits(Vec<(String, Rc<Bristol>)>);

impl Circuits {
    /// An empty set of circuits.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reads a caller's `{ name: text }`, or nothing.
    pub async fn from_data(data: &Data) -> Result<Self> {
        let refusal = |_| Code::InvalidArgument.error("circuits must be an object from names to Bristol Fashion text");
        let mut circuits = Self::new();
        for (name, text) in data.optional().map_or(Ok(&[][..]), Data::properties).map_err(refusal)? {
            circuits.insert(name, Self::parse(name, text.text().map_err(refusal)?).await?)?;
        }
        Ok(circuits)
    }

    /// Reads one file, for callers that cache them. An error names the circuit, the line and the cause.
    pub async fn parse(name: &str, text: &str) -> Result<Rc<Bristol>> {
        let named = |error: Error| Error { message: format!("Circuit {}, {}", shown(name), error.message), ..error };
        Bristol::parse(text).await.map(Rc::new).map_err(named)
    }

    /// Makes a circuit callable by `name`.
    pub fn insert(&mut self, name: &str, circuit: Rc<Bristol>) -> Result<()> {
        let name = nfc(name)?;
        NAME_BYTES.check(name.len())?;
        let is_usable = !["", "distance", "point"].iter().any(|taken| name.eq_ignore_ascii_case(taken));
        match self.search(&name) {
            Err(place) if is_usable => {
                self.0.insert(place, (name, circuit));
                Ok(())
            }
            _ => Err(Code::InvalidArgument.error(format!("A circuit cannot be named {}: rename it", shown(&name)))),
        }
    }

    /// The circuit with this name, which is in NFC.
    pub fn get(&self, name: &str) -> Option<&Rc<Bristol>> {
        self.search(name).ok().map(|index| &self.0[index].1)
    }

    /// The digest of the circuit with this name, which is in NFC.
    pub fn digest(&self, name: &str) -> Option<Digest> {
        self.get(name).map(|circuit| circuit.digest())
    }

    /// Each name and its circuit, in the order of the names.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Rc<Bristol>)> {
        self.0.iter().map(|(name, circuit)| (name.as_str(), circuit))
    }

    fn search(&self, name: &str) -> core::result::Result<usize, usize> {
        self.0.binary_search_by(|(key, _)| key.as_str().cmp(name))
    }
}
