//! The points of a key or a header, and the group that each lives in.

use abke_curves::{Curve, Group, Scalar, Target};
use abke_wire::{Code, Error, Reader, Result, Rng, Writer, in_slices, pause, try_in_slices};

/// How many points are encoded between pauses. Each costs about a hundredth of a scalar multiplication.
const ENCODED_AT_ONCE: usize = 4096;

const INVALID_TARGET: &str = "it holds an invalid element of the target group";

/// One of the pairing's two source groups.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    G1,
    G2,
}

/// The group and the length of each component, in stored order.
pub type Shape = Vec<(Side, usize)>;

/// One component of a scheme, such as all the rows' C₁.
#[derive(Clone, PartialEq)]
pub enum Column<C: Curve> {
    G1(Vec<C::G1>),
    G2(Vec<C::G2>),
}

/// The components of a key or a header.
#[derive(Clone, PartialEq)]
pub struct Points<C: Curve>(pub Vec<Column<C>>);

/// How closely G1 points are examined as they are read. G2 points always get every check.
#[derive(Clone, Copy, PartialEq)]
pub enum Scrutiny {
    InGroup,
    /// Only for a header that is encrypted again, and compared, before anything is released.
    OnCurve,
}

impl Side {
    fn point_bytes<C: Curve>(self) -> usize {
        match self {
            Self::G1 => C::G1::BYTES,
            Self::G2 => C::G2::BYTES,
        }
    }
}

impl<C: Curve> Points<C> {
    pub fn encoded_len(shape: &Shape) -> usize {
        shape.iter().map(|&(side, count)| count * side.point_bytes::<C>()).sum()
    }

    /// Reads points of this shape. None may be the identity.
    pub async fn read(reader: &mut Reader<'_>, shape: &Shape, scrutiny: Scrutiny) -> Result<Self> {
        let decode_g1 = if scrutiny == Scrutiny::InGroup { C::G1::decode } else { C::G1::decode_on_curve };
        let mut columns = Vec::new();
        for &(side, count) in shape {
            columns.push(match side {
                Side::G1 => Column::G1(read_points(reader, count, decode_g1).await?),
                Side::G2 => Column::G2(read_points(reader, count, C::G2::decode).await?),
            });
        }
        Ok(Self(columns))
    }

    pub async fn write(&self, writer: &mut Writer) {
        for column in &self.0 {
            match column {
                Column::G1(points) => write_points(writer, points).await,
                Column::G2(points) => write_points(writer, points).await,
            }
        }
    }

    /// Every point times one scalar.
    pub async fn times(&self, scalar: &C::Scalar) -> Self {
        let mut columns = Vec::new();
        for column in &self.0 {
            columns.push(match column {
                Column::G1(points) => Column::G1(times_all(points, scalar).await),
                Column::G2(points) => Column::G2(times_all(points, scalar).await),
            });
        }
        Self(columns)
    }
}

impl<C: Curve> Column<C> {
    /// The points at these indices, each plus the next point of `addends`.
    pub async fn select_and_add(&self, indices: &[usize], addends: &Self) -> Result<Self> {
        Ok(match (self, addends) {
            (Self::G1(points), Self::G1(addends)) => Self::G1(add_each(&select(points, indices), addends).await),
            (Self::G2(points), Self::G2(addends)) => Self::G2(add_each(&select(points, indices), addends).await),
            _ => return Err(misplaced()),
        })
    }
}

/// A scheme has put a component in a group where it cannot be used.
pub fn misplaced() -> Error {
    Code::Internal.error("A component is in the wrong group")
}

pub fn select<T: Copy>(items: &[T], indices: &[usize]) -> Vec<T> {
    indices.iter().map(|&index| items[index]).collect()
}

pub fn random_scalars<S: Scalar>(count: usize, rng: &mut Rng) -> Vec<S> {
    (0..count).map(|_| S::random(rng)).collect()
}

/// Reads a secret scalar, which is never 0.
pub fn read_scalar<S: Scalar>(reader: &mut Reader) -> Result<S> {
    let scalar = S::from_bytes(reader.raw(S::BYTES)?).ok().filter(|scalar| !bool::from(scalar.ct_eq(&S::ZERO)));
    scalar.ok_or_else(|| reader.malformed("it holds an invalid scalar"))
}

/// Reads an element of GT other than 1, with every check.
pub fn read_target<T: Target>(reader: &mut Reader) -> Result<T> {
    T::decode(reader.raw(T::BYTES)?).map_err(|_| reader.malformed(INVALID_TARGET))
}

/// [`read_target`], for an element that is raised to a power next.
pub fn read_target_with_comb<T: Target>(reader: &mut Reader) -> Result<(T, T::Comb)> {
    T::decode_with_comb(reader.raw(T::BYTES)?).map_err(|_| reader.malformed(INVALID_TARGET))
}

pub async fn read_points<G: Group>(
    reader: &mut Reader<'_>,
    count: usize,
    decode: fn(&[u8]) -> Result<Vec<G>>,
) -> Result<Vec<G>> {
    let bytes = reader.items(count, G::BYTES)?;
    let points = try_in_slices(count, G::SLICE, |range| decode(&bytes[range.start * G::BYTES..range.end * G::BYTES]));
    points.await.map_err(|_| reader.malformed("it holds an invalid point"))
}

pub async fn write_points<G: Group>(writer: &mut Writer, points: &[G]) {
    for points in points.chunks(ENCODED_AT_ONCE) {
        writer.raw(&G::encode(points));
        pause().await;
    }
}

/// k·pᵢ for each i.
pub async fn times_all<G: Group>(points: &[G], scalar: &G::Scalar) -> Vec<G> {
    in_slices(points.len(), G::SLICE, |range| G::mul_all(&points[range], scalar)).await
}

/// kᵢ·pᵢ for each i.
pub async fn times_each<G: Group>(points: &[G], scalars: &[G::Scalar]) -> Vec<G> {
    in_slices(points.len(), G::SLICE, |range| G::mul_each(&points[range.clone()], &scalars[range])).await
}

/// pᵢ + qᵢ for each i.
pub async fn add_each<G: Group>(left: &[G], right: &[G]) -> Vec<G> {
    in_slices(left.len(), 32 * G::SLICE, |range| range.map(|index| left[index] + right[index]).collect()).await
}

/// Σ kᵢ·pᵢ.
pub async fn combine<G: Group>(points: &[G], scalars: &[G::Scalar]) -> G {
    G::sum(&in_slices(points.len(), G::SLICE, |range| vec![G::combine(&points[range.clone()], &scalars[range])]).await)
}
