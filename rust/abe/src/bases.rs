//! The bases that a public key offers in each group, and the marker types by which a scheme names a group.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use abke_curves::{Curve, Group, Target};
use abke_policy::tree::Attribute;
use abke_wire::{Cache, Code, Hash, Result, in_slices};

use crate::points::{Column, Side};
use crate::recurring::{COMB_CACHE_BYTES, RecurringPoints};

const ATTRIBUTE_DOMAIN: &[u8] = b"abke v1 attribute point";

/// How many hashed attributes are kept: enough for those of the largest policy and the largest key together.
const HASHED_ATTRIBUTES: usize = 20_000;

/// A source group as a type, so that a scheme is written once for all its placements.
pub trait Place<C: Curve>: 'static {
    type Point: Group<Scalar = C::Scalar>;
    /// Where the component that this one is paired with lives.
    type Opposite: Place<C>;
    const SIDE: Side;

    fn bases(public: &PublicBases<C>) -> &Bases<Self::Point>;
    fn column(points: Vec<Self::Point>) -> Column<C>;
}

pub struct InG1;
pub struct InG2;

impl<C: Curve> Place<C> for InG1 {
    type Point = C::G1;
    type Opposite = InG2;
    const SIDE: Side = Side::G1;

    fn bases(public: &PublicBases<C>) -> &Bases<C::G1> {
        &public.g1
    }

    fn column(points: Vec<C::G1>) -> Column<C> {
        Column::G1(points)
    }
}

impl<C: Curve> Place<C> for InG2 {
    type Point = C::G2;
    type Opposite = InG1;
    const SIDE: Side = Side::G2;

    fn bases(public: &PublicBases<C>) -> &Bases<C::G2> {
        &public.g2
    }

    fn column(points: Vec<C::G2>) -> Column<C> {
        Column::G2(points)
    }
}

/// A base whose table is built by the first multiplication.
pub struct FixedBase<G: Group> {
    pub point: G,
    table: OnceCell<G::Table>,
}

impl<G: Group> FixedBase<G> {
    pub fn new(point: G) -> Self {
        Self { point, table: OnceCell::new() }
    }

    /// kᵢ·base for each i.
    pub async fn times(&self, scalars: &[G::Scalar]) -> Vec<G> {
        let table = || self.table.get_or_init(|| self.point.table());
        in_slices(scalars.len(), 4 * G::SLICE, |range| G::mul_table(table(), &scalars[range])).await
    }
}

/// An element of GT whose comb is kept from its first power.
pub struct FixedTarget<T: Target> {
    pub element: T,
    comb: OnceCell<T::Comb>,
}

impl<T: Target> FixedTarget<T> {
    pub fn new(element: T) -> Self {
        Self { element, comb: OnceCell::new() }
    }

    /// The element to a secret power.
    pub fn pow(&self, exponent: &T::Scalar) -> T {
        T::pow_combed(self.comb.get_or_init(|| self.element.comb()), exponent)
    }
}

/// The bases of one group that are the same for every authority.
pub struct StandardBases<G: Group> {
    pub generator: FixedBase<G>,
    /// Multiplies the points of attributes, whether hashed or listed.
    pub recurring: RecurringPoints<G>,
    hashed: RefCell<Cache<G>>,
}

impl<G: Group> StandardBases<G> {
    pub fn new() -> Rc<Self> {
        let hashed = RefCell::new(Cache::new(HASHED_ATTRIBUTES));
        let recurring = RecurringPoints::new(COMB_CACHE_BYTES);
        Rc::new(Self { generator: FixedBase::new(G::generator()), recurring, hashed })
    }

    /// H(attribute) for each.
    pub async fn hash(&self, attributes: &[Attribute]) -> Vec<G> {
        in_slices(attributes.len(), G::SLICE, |range| self.hash_slice(&attributes[range])).await
    }

    fn hash_slice(&self, attributes: &[Attribute]) -> Vec<G> {
        let name = |index: usize| Hash::new("abke v1 cached attribute").part(attributes[index].as_bytes()).finish();
        let mut cache = self.hashed.borrow_mut();
        let mut points = vec![G::identity(); attributes.len()];
        let mut unseen = Vec::new();
        for (index, point) in points.iter_mut().enumerate() {
            match cache.get(&name(index)) {
                Some(hashed) => *point = hashed,
                None => unseen.push(index),
            }
        }
        let messages: Vec<_> = unseen.iter().map(|&index| attributes[index].as_bytes()).collect();
        for (index, hashed) in unseen.into_iter().zip(G::hash(&messages, ATTRIBUTE_DOMAIN)) {
            cache.insert(name(index), hashed, 1);
            points[index] = hashed;
        }
        points
    }
}

/// A public key's bases in one group. A list is empty where the scheme has no use for it.
pub struct Bases<G: Group> {
    pub standard: Rc<StandardBases<G>>,
    /// `[b]`, and with RW13 `[b₀]`, `[b₁]` and `[b′]`.
    pub common: Vec<FixedBase<G>>,
    /// `[b_att]` for each attribute of a small universe.
    pub listed: Vec<G>,
}

impl<G: Group> Bases<G> {
    pub fn new(standard: &Rc<StandardBases<G>>, common: Vec<G>, listed: Vec<G>) -> Self {
        Self { standard: standard.clone(), common: common.into_iter().map(FixedBase::new).collect(), listed }
    }

    pub fn generator(&self) -> &FixedBase<G> {
        &self.standard.generator
    }

    pub fn common_points(&self) -> Vec<G> {
        self.common.iter().map(|base| base.point).collect()
    }
}

/// All that a scheme reads of a public key.
pub struct PublicBases<C: Curve> {
    pub g1: Bases<C::G1>,
    pub g2: Bases<C::G2>,
    /// Every attribute, in order, or none if the universe is large.
    pub universe: Vec<Attribute>,
}

impl<C: Curve> PublicBases<C> {
    /// Where each attribute is in a small universe.
    pub fn positions(&self, attributes: &[Attribute]) -> Result<Vec<usize>> {
        let unlisted = |_| Code::Internal.error("An attribute is missing from the public key");
        attributes.iter().map(|attribute| self.universe.binary_search(attribute).map_err(unlisted)).collect()
    }
}
