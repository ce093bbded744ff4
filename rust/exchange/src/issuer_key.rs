//! An issuer's public key: its name, its schema and its verification keys.

use core::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::{Rc, Weak};

use abke_curves::{Curve, Group};
use abke_policy::login::Layout;
use abke_policy::{Schema, is_hidden, nfc};
use abke_wire::{Cache, Code, Digest, Hash, Kind, Reader, Result, Writer, open_stored, seal_stored};

use crate::ase::{Ase, MasterKey};
use crate::limits::ISSUER_NAME_BYTES;

/// Whether a name is fit to show to a visitor.
pub(crate) fn is_issuer_name(name: &str) -> bool {
    (1..=ISSUER_NAME_BYTES.max).contains(&name.len()) && !name.contains(is_hidden)
}

/// What an issuer publishes.
pub struct IssuerKey<C: Curve> {
    name: String,
    schema: Schema,
    layout: Layout,
    /// name ‖ schema, which the key id covers.
    label: Vec<u8>,
    master: MasterKey<C>,
}

impl<C: Curve> IssuerKey<C> {
    pub(crate) async fn derive<A: Ase<Curve = C>>(name: &str, schema: Schema, seed: &[u8; 32]) -> Result<Self> {
        let name = nfc(name)?;
        ISSUER_NAME_BYTES.check(name.len())?;
        if !is_issuer_name(&name) {
            return Err(Code::InvalidArgument.error("An issuer's name must not be empty or hold invisible characters"));
        }
        let layout = Layout::new(&schema, A::HAS_SERIAL)?;
        let label = Writer::collect(|writer| schema.write(writer.text(&name)));
        let master = MasterKey::derive::<A>(seed, &label, layout.bits()).await;
        Ok(Self { name, schema, layout, label, master })
    }

    fn parse<A: Ase<Curve = C>>(bytes: &[u8]) -> Result<Self> {
        let mut reader = Reader::new(bytes, "issuer's key");
        let (name, schema) = (reader.text()?.to_owned(), Schema::read(&mut reader)?);
        let label = bytes[..bytes.len() - reader.rest().len()].to_vec();
        if !is_issuer_name(&name) {
            return Err(reader.malformed("its name is invalid"));
        }
        let layout = Layout::new(&schema, A::HAS_SERIAL).map_err(|_| reader.malformed("its schema is too large"))?;
        let master = MasterKey::read::<A>(&mut reader, &label, layout.bits())?;
        reader.finish().map(|()| Self { name, schema, layout, label, master })
    }

    /// What the stored forms of an issuer, its public key and its credentials all start with.
    pub(crate) fn write<'w>(&self, writer: &'w mut Writer) -> &'w mut Writer {
        writer.bytes(&[&self.label, self.master.as_bytes()].concat())
    }

    /// The stored form.
    pub fn to_stored(&self) -> Vec<u8> {
        seal_stored(Kind::IssuerPublicKey, self.master.suite(), |writer| _ = self.write(writer))
    }

    /// The name, in NFC.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The fields of its credentials.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// Where each field's bits are.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// A hash of the suite, the name, the schema and the keys.
    pub fn id(&self) -> &Digest {
        self.master.id()
    }

    /// The verification keys.
    pub fn master(&self) -> &MasterKey<C> {
        &self.master
    }

    pub(crate) fn label(&self) -> &[u8] {
        &self.label
    }

    pub(crate) fn all_fields(&self) -> Vec<bool> {
        vec![true; self.schema.fields().len()]
    }

    /// The ledger id under which this key signs a link once. It hashes u, or the link itself if the scheme has no u.
    pub fn link_claim<A: Ase<Curve = C>>(&self, link: &Digest) -> Digest {
        let linked_by = A::element_of_link(link).map_or(link.to_vec(), |u| C::G1::encode(&[u]));
        Hash::new("abke v1 link claim").part(self.id()).part(&linked_by).finish()
    }
}

/// The issuer keys seen lately, so that what is prepared for one login serves the next.
pub struct Keyring<C: Curve> {
    recent: RefCell<Cache<Rc<IssuerKey<C>>>>,
    /// Finds a key that has left `recent` while a login holds it. Otherwise each hello would hold a copy of its own.
    alive: RefCell<BTreeMap<Digest, Weak<IssuerKey<C>>>>,
}

impl<C: Curve> Keyring<C> {
    /// A keyring whose keys will take at most `bytes` of memory.
    pub const fn new(bytes: usize) -> Self {
        Self { recent: RefCell::new(Cache::new(bytes)), alive: RefCell::new(BTreeMap::new()) }
    }

    /// Reads a stored public key. Bytes from outside must then pass [`MasterKey::check`].
    pub fn read<A: Ase<Curve = C>>(&self, stored: &[u8]) -> Result<Rc<IssuerKey<C>>> {
        let (key, reader) = self.open::<A>(stored, Kind::IssuerPublicKey)?;
        reader.finish().map(|()| key)
    }

    /// The key that a stored form starts with, and a reader of the rest.
    pub(crate) fn open<'a, A: Ase<Curve = C>>(
        &self,
        stored: &'a [u8],
        kind: Kind,
    ) -> Result<(Rc<IssuerKey<C>>, Reader<'a>)> {
        let (suite, mut reader) = open_stored(stored, kind)?;
        if suite != A::SUITE {
            return Err(reader.malformed("it names the wrong curve or scheme"));
        }
        let bytes = reader.bytes()?;
        let digest = Hash::new("abke v1 keyring").part(&suite.to_bytes()).part(bytes).finish();
        let (mut recent, mut alive) = (self.recent.borrow_mut(), self.alive.borrow_mut());
        if let Some(key) = recent.get(&digest).or_else(|| alive.get(&digest)?.upgrade()) {
            return Ok((key, reader));
        }
        let key = Rc::new(IssuerKey::parse::<A>(bytes)?);
        recent.insert(digest, key.clone(), key.master.weight() + 16 * key.label.len());
        alive.retain(|_, known| known.strong_count() > 0);
        alive.insert(digest, Rc::downgrade(&key));
        Ok((key, reader))
    }
}
