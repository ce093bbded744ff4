//! The schemes of ABE Squared's Appendix B and of Zavattoni and others, and the placements of each.
//!
//! In all of them a key starts with K = `[α − r·b]` and K′ = `[r]`, and a header with C′ = `[s]`. A key's further
//! components have one point for each attribute. Decryption yields A^s, where A = e(g, h)^α.

mod rw13;
mod waters;

use core::pin::Pin;

use abke_curves::{Curve, Scalar};
use abke_policy::tree::Attribute;
use abke_wire::{Placement, Result, Rng, SchemeId};

use crate::PublicKey;
use crate::access::Access;
use crate::authority::Secrets;
use crate::bases::{InG1, InG2};
use crate::points::{Points, Shape, Side};
use crate::product::{Factor, Sum};
use rw13::Rw13;
use waters::{Hashed, Listed, Waters};

/// The columns that every key and header start with.
pub const K: usize = 0;
pub const K_PRIME: usize = 1;
pub const C_PRIME: usize = 0;
const C_1: usize = 1;

/// Sliced work behind a trait object.
pub type Work<'a, T> = Pin<Box<dyn Future<Output = Result<T>> + 'a>>;

/// The points of a made-up header with s = 1, and the factors that open it.
pub type Probe<C> = (Points<C>, Vec<Factor<<C as Curve>::Scalar>>);

/// One scheme in one placement.
pub trait Scheme<C: Curve> {
    fn public_layout(&self) -> PublicLayout;

    fn key_shape(&self, attributes: usize) -> Shape;

    fn header_shape(&self, access: &Access) -> Shape;

    /// A key for these attributes.
    fn issue<'a>(
        &'a self,
        public: &'a PublicKey<C>,
        secrets: &'a Secrets<C::Scalar>,
        attributes: &'a [Attribute],
        rng: &'a mut Rng,
    ) -> Work<'a, Points<C>>;

    /// A key for α = 0, which anyone can make. Added to a real key, it renews every random value in it.
    fn blank_key<'a>(
        &'a self,
        public: &'a PublicKey<C>,
        attributes: &'a [Attribute],
        rng: &'a mut Rng,
    ) -> Work<'a, Points<C>>;

    /// A header's points, given s and its share λⱼ for each row.
    fn encrypt<'a>(
        &'a self,
        public: &'a PublicKey<C>,
        access: &'a Access,
        s: C::Scalar,
        shares: &'a [C::Scalar],
        coins: &'a mut Rng,
    ) -> Work<'a, Points<C>>;

    /// The pairings whose product is A^s.
    fn factors(&self, access: &Access, picks: &[Pick<C::Scalar>]) -> Vec<Factor<C::Scalar>>;

    /// A few pairings, over a random combination of all of a key's points, that give A only if each point is right.
    fn probe<'a>(
        &'a self,
        public: &'a PublicKey<C>,
        attributes: &'a [Attribute],
        rng: &'a mut Rng,
    ) -> Work<'a, Probe<C>>;
}

/// The bases of a public key. Each is in the group where encryption uses it, and in the one where delegation does.
pub struct PublicLayout {
    /// How many bases serve all attributes.
    pub common: usize,
    pub common_in: [Side; 2],
    /// `None` for a large universe.
    pub listed_in: Option<[Side; 2]>,
}

impl PublicLayout {
    /// How many common and how many listed bases are in this group.
    pub fn counts(&self, side: Side, universe: usize) -> [usize; 2] {
        let common = if self.common_in.contains(&side) { self.common } else { 0 };
        [common, if self.listed_in.is_some_and(|sides| sides.contains(&side)) { universe } else { 0 }]
    }
}

/// A row that decryption uses.
#[derive(Clone, Copy)]
pub struct Pick<S> {
    pub row: usize,
    /// Where the row's attribute is in the key.
    pub attribute: usize,
    /// εⱼ.
    pub weight: S,
}

/// e(C′, K) · e(Σ εⱼ·C₁ⱼ, K′), which is A^s times what the rows' own coins add.
fn leading_factors<S: Scalar>(rows: impl IntoIterator<Item = (usize, S)>) -> Vec<Factor<S>> {
    vec![
        Factor { header: Sum::point(C_PRIME, 0), key: Sum::point(K, 0) },
        Factor { header: Sum::of(C_1, rows), key: Sum::point(K_PRIME, 0) },
    ]
}

/// The operations that a placement should make fastest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    /// `"encrypt"`.
    Encrypt,
    /// `"keygen"`.
    Keygen,
    /// `"decrypt"`.
    Decrypt,
    /// `"keygen+encrypt"`.
    KeygenAndEncrypt,
    /// `"encrypt+decrypt"`.
    EncryptAndDecrypt,
}

impl Goal {
    /// The goal of that name in the API.
    pub fn from_name(name: &str) -> Option<Self> {
        Some(match name {
            "encrypt" => Self::Encrypt,
            "keygen" => Self::Keygen,
            "decrypt" => Self::Decrypt,
            "keygen+encrypt" => Self::KeygenAndEncrypt,
            "encrypt+decrypt" => Self::EncryptAndDecrypt,
            _ => return None,
        })
    }

    /// The placement that ABE Squared derives in §3.7 and §4.2.
    pub fn placement(self, scheme: SchemeId) -> Placement {
        match (scheme, self) {
            (SchemeId::Wat11IvG2, _) => Placement::Only,
            (_, Self::Keygen) => Placement::Keygen,
            (SchemeId::Ac17, Self::Decrypt | Self::KeygenAndEncrypt | Self::EncryptAndDecrypt) => Placement::Decrypt,
            _ => Placement::Encrypt,
        }
    }
}

/// Finds a scheme. A program links only the schemes of the catalogue that it names.
pub type Catalogue<C> = fn(SchemeId, Placement) -> Option<&'static dyn Scheme<C>>;

pub fn default_scheme<C: Curve>(scheme: SchemeId, placement: Placement) -> Option<&'static dyn Scheme<C>> {
    Some(match (scheme, placement) {
        (SchemeId::Ac17Lu, Placement::Encrypt) => &Waters::<InG1, InG1, InG1, Hashed>::AC17,
        (SchemeId::Ac17Lu, Placement::Keygen) => &Waters::<InG2, InG1, InG1, Hashed>::AC17,
        _ => return None,
    })
}

pub fn every_scheme<C: Curve>(scheme: SchemeId, placement: Placement) -> Option<&'static dyn Scheme<C>> {
    Some(match (scheme, placement) {
        (SchemeId::Ac17, Placement::Encrypt) => &Waters::<InG1, InG1, InG2, Listed>::AC17,
        (SchemeId::Ac17, Placement::Keygen) => &Waters::<InG2, InG2, InG1, Listed>::AC17,
        (SchemeId::Ac17, Placement::Decrypt) => &Waters::<InG1, InG1, InG1, Listed>::AC17,
        (SchemeId::Wat11I, Placement::Encrypt) => &Waters::<InG1, InG1, InG2, Listed>::WAT11,
        (SchemeId::Wat11I, Placement::Keygen) => &Waters::<InG2, InG2, InG1, Listed>::WAT11,
        (SchemeId::Wat11Iv, Placement::Encrypt) => &Waters::<InG1, InG1, InG1, Hashed>::WAT11,
        (SchemeId::Wat11Iv, Placement::Keygen) => &Waters::<InG2, InG1, InG1, Hashed>::WAT11,
        (SchemeId::Wat11IvG2, Placement::Only) => &Waters::<InG1, InG2, InG2, Hashed>::WAT11,
        (SchemeId::Rw13, Placement::Encrypt) => &Rw13::<InG1>::NEW,
        (SchemeId::Rw13, Placement::Keygen) => &Rw13::<InG2>::NEW,
        _ => return default_scheme(scheme, placement),
    })
}
