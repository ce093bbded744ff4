//! An issuer's public key: its name, its schema and its verification keys.

use core::cell::RefCell;
use core::ops::Range;
use std::collections::BTreeMap;
use std::rc::{Rc, Weak};

use abke_curves::{Curve, Group};
use abke_policy::login::Layout;
use abke_policy::{Schema, is_hidden, nfc};
use abke_wire::{Cache, Code, Digest, Hash, Kind, Preamble, Reader, Result, Writer};
use ed25519_dalek::{SigningKey, VerifyingKey};
use zeroize::Zeroizing;

use crate::Features;
use crate::ase::{Ase, MasterKey};
use crate::limits::ISSUER_NAME_BYTES;

/// Whether a name is fit to show to a visitor.
pub(crate) fn is_issuer_name(name: &str) -> bool {
    (1..=ISSUER_NAME_BYTES.max).contains(&name.len()) && !name.contains(is_hidden)
}

/// The key that signs a revocable issuer's lists.
pub(crate) fn list_signing_key(seed: &[u8; 32]) -> SigningKey {
    SigningKey::from_bytes(&Zeroizing::new(Hash::new("abke v2 list key").part(seed).finish()))
}

/// Reads what format version 2 adds to a label.
fn read_features<A: Ase>(reader: &mut Reader) -> Result<(Features, Option<VerifyingKey>)> {
    let pseudonyms = reader.bool()?;
    let list_key = reader.option(|reader| {
        let key = VerifyingKey::from_bytes(&reader.array()?).ok().filter(|key| !key.is_weak());
        key.ok_or_else(|| reader.malformed("its list key is not a usable Ed25519 key"))
    })?;
    let features = Features { pseudonyms, revocable: list_key.is_some() };
    if features == Features::default() || pseudonyms && !A::HAS_PSEUDONYMS {
        return Err(reader.malformed("its flags do not fit its version or its scheme"));
    }
    Ok((features, list_key))
}

/// What an issuer publishes.
pub struct IssuerKey<C: Curve> {
    name: String,
    schema: Schema,
    layout: Layout,
    features: Features,
    list_key: Option<VerifyingKey>,
    /// name ‖ schema, and then any features, which the key id covers.
    label: Vec<u8>,
    master: MasterKey<C>,
}

impl<C: Curve> IssuerKey<C> {
    pub(crate) async fn derive<A: Ase<Curve = C>>(
        name: &str,
        schema: Schema,
        features: Features,
        seed: &[u8; 32],
    ) -> Result<Self> {
        let name = nfc(name)?;
        ISSUER_NAME_BYTES.check(name.len())?;
        if !is_issuer_name(&name) {
            return Err(Code::InvalidArgument.error("An issuer's name must not be empty or hold invisible characters"));
        }
        if features.pseudonyms && !A::HAS_PSEUDONYMS {
            return Err(Code::InvalidArgument.error("Pseudonyms need the \"elh\" scheme. An \"ibe\" issuer has none"));
        }
        let layout = Layout::new(&schema, A::HAS_SERIAL)?;
        let list_key = features.revocable.then(|| list_signing_key(seed).verifying_key());
        let label = Writer::collect(|writer| {
            schema.write(writer.text(&name));
            if features.format_version() > 1 {
                writer.bool(features.pseudonyms).option(list_key, |writer, key| _ = writer.raw(key.as_bytes()));
            }
        });
        let master = MasterKey::derive::<A>(seed, &label, features.revocation_bits(&layout).end).await;
        Ok(Self { name, schema, layout, features, list_key, label, master })
    }

    fn parse<A: Ase<Curve = C>>(bytes: &[u8], version: u8) -> Result<Self> {
        let mut reader = Reader::new(bytes, "issuer's key");
        let (name, schema) = (reader.text()?.to_owned(), Schema::read(&mut reader)?);
        let (features, list_key) = if version > 1 { read_features::<A>(&mut reader)? } else { Default::default() };
        let label = bytes[..bytes.len() - reader.rest().len()].to_vec();
        if !is_issuer_name(&name) {
            return Err(reader.malformed("its name is invalid"));
        }
        let layout = Layout::new(&schema, A::HAS_SERIAL).map_err(|_| reader.malformed("its schema is too large"))?;
        let master = MasterKey::read::<A>(&mut reader, &label, features.revocation_bits(&layout).end)?;
        reader.finish().map(|()| Self { name, schema, layout, features, list_key, label, master })
    }

    /// The preamble of an object whose format follows this key's features.
    pub(crate) fn preamble(&self, kind: Kind) -> Preamble {
        Preamble { version: self.features.format_version(), kind, suite: self.master.suite() }
    }

    /// The stored form of an issuer, its public key or its credential. Each starts with this key.
    pub(crate) fn seal(&self, kind: Kind, write_rest: impl FnOnce(&mut Writer)) -> Vec<u8> {
        self.preamble(kind).seal(|writer| write_rest(writer.bytes(&[&self.label, self.master.as_bytes()].concat())))
    }

    /// The stored form.
    pub fn to_stored(&self) -> Vec<u8> {
        self.seal(Kind::IssuerPublicKey, |_| ())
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

    /// What it can do beyond certifying attributes.
    pub fn features(&self) -> Features {
        self.features
    }

    /// The index of y among a credential's bits.
    pub(crate) fn pseudonym_bit(&self) -> Option<usize> {
        self.features.pseudonym_bit(&self.layout)
    }

    /// The place of y among some of a credential's bits, if it is one of them.
    pub(crate) fn pseudonym_place(&self, indices: &[usize]) -> Option<usize> {
        indices.binary_search(&self.pseudonym_bit()?).ok()
    }

    /// The indices of the revocation id among a credential's bits.
    pub(crate) fn revocation_bits(&self) -> Range<usize> {
        self.features.revocation_bits(&self.layout)
    }

    pub(crate) fn list_key(&self) -> Option<&VerifyingKey> {
        self.list_key.as_ref()
    }

    /// A hash of the suite, the name, the schema, the features and the keys.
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

    /// The ledger id under which this key gives out a revocation id once.
    pub fn revocation_claim(&self, id: u32) -> Digest {
        Hash::new("abke v2 revocation claim").part(self.id()).number(id.into()).finish()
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
        let (Preamble { version, suite, .. }, mut reader) = Preamble::open(stored, kind)?;
        if suite != A::SUITE {
            return Err(reader.malformed("it names the wrong curve or scheme"));
        }
        let bytes = reader.bytes()?;
        let digest = Hash::new("abke v1 keyring").part(&[version]).part(&suite.to_bytes()).part(bytes).finish();
        let (mut recent, mut alive) = (self.recent.borrow_mut(), self.alive.borrow_mut());
        if let Some(key) = recent.get(&digest).or_else(|| alive.get(&digest)?.upgrade()) {
            return Ok((key, reader));
        }
        let key = Rc::new(IssuerKey::parse::<A>(bytes, version)?);
        recent.insert(digest, key.clone(), key.master.weight() + 16 * key.label.len());
        alive.retain(|_, known| known.strong_count() > 0);
        alive.insert(digest, Rc::downgrade(&key));
        Ok((key, reader))
    }
}
