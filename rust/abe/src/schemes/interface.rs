//! What each scheme provides, and what all of them share.

use core::pin::Pin;

use abke_curves::{Curve, Scalar};
use abke_policy::tree::Attribute;
use abke_wire::{Result, Rng};
use zeroize::{Zeroize, ZeroizeOnDrop};

use crate::access::Access;
use crate::bases::PublicBases;
use crate::points::{Points, Shape, Side};
use crate::product::{Factor, Sum};

/// The columns that every key and header start with.
pub const K: usize = 0;
pub const K_PRIME: usize = 1;
pub const C_PRIME: usize = 0;
pub const C_1: usize = 1;

/// What a scheme's long methods return. They may pause, and a trait object cannot have an `async fn`.
pub type Work<'a, T> = Pin<Box<dyn Future<Output = Result<T>> + 'a>>;

/// The points of a made-up header with s = 1, and the factors that open it.
pub type Probe<C> = (Points<C>, Vec<Factor<<C as Curve>::Scalar>>);

/// One scheme in one placement.
pub trait AbeScheme<C: Curve> {
    fn public_layout(&self) -> PublicLayout;

    fn key_shape(&self, attributes: usize) -> Shape;

    fn header_shape(&self, access: &Access) -> Shape;

    /// A key for these attributes.
    fn issue<'a>(
        &'a self,
        public: &'a PublicBases<C>,
        secrets: &'a Secrets<C::Scalar>,
        attributes: &'a [Attribute],
        rng: &'a mut Rng,
    ) -> Work<'a, Points<C>>;

    /// A key for α = 0, which anyone can make. Added to a real key, it renews every random value in it.
    fn blank_key<'a>(
        &'a self,
        public: &'a PublicBases<C>,
        attributes: &'a [Attribute],
        rng: &'a mut Rng,
    ) -> Work<'a, Points<C>>;

    /// A header's points, given s and its share λⱼ for each row.
    fn encrypt<'a>(
        &'a self,
        public: &'a PublicBases<C>,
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
        public: &'a PublicBases<C>,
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

/// The exponents of a public key.
#[derive(ZeroizeOnDrop)]
pub struct Secrets<S: Zeroize> {
    pub alpha: S,
    pub common: Vec<S>,
    pub listed: Vec<S>,
}

/// A row that decryption uses.
#[derive(Clone, Copy)]
pub struct Pick<S> {
    pub row: usize,
    /// Where the row's attribute is in the key.
    pub attribute: usize,
    /// εⱼ, the row's coefficient in s = Σ εⱼ·λⱼ.
    pub weight: S,
}

/// e(C′, K) · e(Σ εⱼ·C₁ⱼ, K′), with which every decryption starts. That is A^s times a term in the rows' coins, which
/// the scheme's further factors cancel.
pub fn leading_factors<S: Scalar>(rows: impl IntoIterator<Item = (usize, S)>) -> Vec<Factor<S>> {
    vec![
        Factor { header: Sum::point(C_PRIME, 0), key: Sum::point(K, 0) },
        Factor { header: Sum::of(C_1, rows), key: Sum::point(K_PRIME, 0) },
    ]
}
