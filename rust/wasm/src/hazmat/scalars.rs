//! Integers modulo the groups' order.

use abke_curves::Scalar;
use abke_wire::{Code, Data, Result, Rng};

use super::{Zr, read_scalar};

pub fn run(verb: &str, input: &Data, rng: &mut Rng) -> Result<Data> {
    let read = |name| read_scalar(input.get(name));
    let scalar = match verb {
        "equals" => return Ok((read("a")? == read("b")?).into()),
        "largest" => -Zr::ONE,
        "random" => Zr::random(rng),
        "hash" => Zr::hash(input.get("message").bytes()?, input.get("domain").bytes()?),
        "decode" => read("a")?,
        "add" => read("a")? + read("b")?,
        "sub" => read("a")? - read("b")?,
        "mul" => read("a")? * read("b")?,
        "div" => read("a")? * inverse(read("b")?)?,
        _ => return Err(crate::unknown_operation(verb)),
    };
    Ok(scalar.to_bytes().into())
}

fn inverse(scalar: Zr) -> Result<Zr> {
    if scalar == Zr::ZERO {
        return Err(Code::InvalidArgument.error("The scalar 0 has no inverse, so nothing can be divided by it"));
    }
    Ok(scalar.invert())
}
