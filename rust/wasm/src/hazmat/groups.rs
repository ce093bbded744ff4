//! The three groups and the pairing. Unlike the protocols, these take the identity.

use core::cell::RefCell;
use std::rc::Rc;

use abke_curves::{Curve, Group, Scalar, Target};
use abke_wire::{Cache, Code, Data, Digest, Hash, Result, Rng};

use super::{G1, G2};
use crate::SelectedCurve;

type Gt = <SelectedCurve as Curve>::Gt;
type Prepared = Rc<<SelectedCurve as Curve>::Prepared>;

/// G2 points whose lines are kept: about 4 MB.
const PREPARED_POINTS: usize = 256;

thread_local! {
    static PREPARED: RefCell<Cache<Prepared>> = const { RefCell::new(Cache::new(PREPARED_POINTS)) };
}

/// The points' bytes, joined. Each length is checked, or two wrong ones could add up to a right one.
pub fn join<G: Group>(points: &[&Data]) -> Result<Vec<u8>> {
    let mut joined = Vec::new();
    for point in points {
        if point.bytes()?.len() != G::BYTES {
            return Err(Code::Malformed.error(format!("A compressed point of this group takes {} bytes", G::BYTES)));
        }
        joined.extend(point.bytes()?);
    }
    Ok(joined)
}

fn read_points<G: Group>(list: &Data) -> Result<Vec<G>> {
    G::decode_with_identity(&join::<G>(&list.each(Ok)?)?)
}

fn read_scalar<S: Scalar>(data: &Data) -> Result<S> {
    S::from_bytes(data.bytes()?)
}

fn read_terms<G: Group>(input: &Data) -> Result<(Vec<G>, Vec<G::Scalar>)> {
    let (points, scalars) = (read_points(input.get("points"))?, input.get("scalars").each(read_scalar)?);
    if points.len() != scalars.len() {
        return Err(Code::InvalidArgument.error("There must be as many scalars as points"));
    }
    Ok((points, scalars))
}

/// Each answers with points, joined.
pub fn points<G: Group>(verb: &str, input: &Data) -> Result<Data> {
    let points = match verb {
        "generator" => vec![G::generator()],
        "sum" => vec![G::sum(&read_points(input.get("points"))?)],
        "mul" => read_terms(input).map(|(points, scalars)| G::mul_each(&points, &scalars))?,
        "combine" => read_terms(input).map(|(points, scalars)| vec![G::combine(&points, &scalars)])?,
        "hash" => G::hash(&input.get("messages").each(Data::bytes)?, input.get("domain").bytes()?),
        _ => return Err(crate::unknown_operation(verb)),
    };
    Ok(G::encode(&points).into())
}

pub fn scalars(verb: &str, rng: &mut Rng) -> Result<Data> {
    let scalar: <SelectedCurve as Curve>::Scalar = match verb {
        "largest" => -<<SelectedCurve as Curve>::Scalar>::ONE,
        "random" => Scalar::random(rng),
        _ => return Err(crate::unknown_operation(verb)),
    };
    Ok(scalar.to_bytes().into())
}

fn read_target(data: &Data) -> Result<Gt> {
    if data.bytes()? == [0; Gt::BYTES] { Ok(Gt::one()) } else { Gt::decode(data.bytes()?) }
}

pub fn target(verb: &str, input: &Data) -> Result<Data> {
    let value = match verb {
        "isOne" => return Ok((pairing_product(input)? == Gt::one()).into()),
        "pairing" => pairing_product(input)?,
        "mul" => read_target(input.get("a"))? * read_target(input.get("b"))?,
        "pow" => read_target(input.get("base"))?.pow(&read_scalar(input.get("exponent"))?),
        _ => return Err(crate::unknown_operation(verb)),
    };
    Ok(value.encode().into())
}

fn pairing_product(input: &Data) -> Result<Gt> {
    let (left, right) = (read_points::<G1>(input.get("g1"))?, prepare(input.get("g2").items()?)?);
    Ok(SelectedCurve::pairing_product(&left.into_iter().zip(right.iter().map(|lines| &**lines)).collect::<Vec<_>>()))
}

/// Checks and prepares, in one batch, the points that have not been paired lately.
fn prepare(points: &[Data]) -> Result<Vec<Prepared>> {
    let name = |point: &Data| Ok(Hash::new("abke v1 prepared point").part(point.bytes()?).finish());
    let names = points.iter().map(name).collect::<Result<Vec<Digest>>>()?;
    PREPARED.with_borrow_mut(|cache| {
        let mut prepared: Vec<_> = names.iter().map(|name| cache.get(name)).collect();
        let missing: Vec<usize> = (0..points.len()).filter(|&index| prepared[index].is_none()).collect();
        let decoded =
            G2::decode_with_identity(&join::<G2>(&missing.iter().map(|&index| &points[index]).collect::<Vec<_>>())?)?;
        for (index, lines) in missing.into_iter().zip(SelectedCurve::prepare(&decoded)) {
            cache.insert(names[index], prepared[index].insert(Rc::new(lines)).clone(), 1);
        }
        Ok(prepared.into_iter().flatten().collect())
    })
}
