//! The three groups and the pairing. Unlike the protocols, these take the identity.

use core::cell::RefCell;
use std::rc::Rc;

use abke_curves::{Curve, Group, Raw, Target};
use abke_wire::{Cache, Code, Data, Digest, Hash, Result};

use super::form::Form;
use super::{G1, G2, Gt, Zr, read_scalar};
use crate::SelectedCurve;

type Prepared = Rc<<SelectedCurve as Curve>::Prepared>;

/// G2 points whose lines are kept: about 4 MB.
const PREPARED_POINTS: usize = 256;

/// A longer product is taken in parts, since the lines of all its points might not fit in memory.
const PAIRS_AT_ONCE: usize = 512;

thread_local! {
    static PREPARED: RefCell<Cache<Prepared>> = const { RefCell::new(Cache::new(PREPARED_POINTS)) };
}

pub fn points<G: Group<Scalar = Zr> + Raw>(verb: &str, input: &Data, form: Form) -> Result<Data> {
    let read = |form: Form| form.read_points::<G>(&input.get("points").each(Ok)?);
    let terms = || {
        let (points, scalars) = (read(form)?, input.get("scalars").each(read_scalar)?);
        if points.len() != scalars.len() {
            return Err(Code::InvalidArgument.error("There must be as many scalars as points"));
        }
        Ok((points, scalars))
    };
    let difference = || form.read_points::<G>(&[input.get("a"), input.get("b")]).map(|both| both[0] - both[1]);
    let points = match verb {
        "encode" => return Ok(Form::Compressed.write_points(&read(form)?)),
        "equals" => return Ok(difference()?.is_identity().into()),
        "decode" => read(Form::Compressed)?,
        "generator" => vec![G::generator()],
        "sum" => vec![G::sum(&read(form)?)],
        "sub" => vec![difference()?],
        "mul" => terms().map(|(points, scalars)| G::mul_each(&points, &scalars))?,
        "combine" => terms().map(|(points, scalars)| vec![G::combine(&points, &scalars)])?,
        "hash" => G::hash(&input.get("messages").each(Data::bytes)?, input.get("domain").bytes()?),
        _ => return Err(crate::unknown_operation(verb)),
    };
    Ok(form.write_points(&points))
}

pub fn target(verb: &str, input: &Data, form: Form) -> Result<Data> {
    let read = |name| form.read_target(input.get(name));
    let value = match verb {
        "encode" => return Ok(Form::Compressed.write_target(&read("a")?)),
        "equals" => return Ok((read("a")? == read("b")?).into()),
        "isOne" => return Ok((pairing_product(input, form)? == Gt::one()).into()),
        "decode" => Form::Compressed.read_target(input.get("a"))?,
        "pairing" => pairing_product(input, form)?,
        "mul" => read("a")? * read("b")?,
        "div" => read("a")? / read("b")?,
        "pow" => read("base")?.pow(&read_scalar(input.get("exponent"))?),
        _ => return Err(crate::unknown_operation(verb)),
    };
    Ok(form.write_target(&value))
}

fn pairing_product(input: &Data, form: Form) -> Result<Gt> {
    let (left, right) = (form.read_points::<G1>(&input.get("g1").each(Ok)?)?, input.get("g2").items()?);
    let mut product = Gt::one();
    for (left, right) in left.chunks(PAIRS_AT_ONCE).zip(right.chunks(PAIRS_AT_ONCE)) {
        let right = prepare(right, form)?;
        let pairs: Vec<_> = left.iter().copied().zip(right.iter().map(|lines| &**lines)).collect();
        product = product * SelectedCurve::pairing_product(&pairs);
    }
    Ok(product)
}

/// Reads and prepares, in one batch, the points that have not been paired lately.
fn prepare(points: &[Data], form: Form) -> Result<Vec<Prepared>> {
    let name = |point: &Data| Ok(Hash::new("abke v1 prepared point").number(form as u64).part(point.bytes()?).finish());
    let names = points.iter().map(name).collect::<Result<Vec<Digest>>>()?;
    PREPARED.with_borrow_mut(|cache| {
        let mut prepared: Vec<_> = names.iter().map(|name| cache.get(name)).collect();
        let missing: Vec<usize> = (0..points.len()).filter(|&index| prepared[index].is_none()).collect();
        let decoded = form.read_points::<G2>(&missing.iter().map(|&index| &points[index]).collect::<Vec<_>>())?;
        for (index, lines) in missing.into_iter().zip(SelectedCurve::prepare(&decoded)) {
            cache.insert(names[index], prepared[index].insert(Rc::new(lines)).clone(), 1);
        }
        Ok(prepared.into_iter().flatten().collect())
    })
}
