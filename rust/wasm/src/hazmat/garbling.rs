//! Garbling of the predicate "this Bristol circuit's first output has these bits".

use core::cell::RefCell;
use std::rc::Rc;

use abke_circuit::{Bit, Bristol, Builder};
use abke_garble::Plan;
use abke_wire::{Cache, Code, Data, Hash, Result, Rng, Writer, limits};

use super::{labels_to_data, read_label, read_label_pair};

const CACHE_BYTES: usize = 256 << 20;

struct Predicate {
    plan: Plan,
    and_gates: usize,
    /// The circuit file's input wires that are left after optimisation.
    wires: Vec<usize>,
}

thread_local! {
    static PREDICATES: RefCell<Cache<Rc<Predicate>>> = const { RefCell::new(Cache::new(CACHE_BYTES)) };
}

async fn compile(text: &str, result: &[bool]) -> Result<Predicate> {
    let bristol = Bristol::parse(text).await?;
    if result.len() > bristol.result_bits() {
        return Err(
            Code::InvalidArgument.error(format!("The circuit's result has only {} bits", bristol.result_bits()))
        );
    }
    let inputs = bristol.inputs().iter().sum();
    limits::LOGIN_INPUT_BITS.check(inputs)?;
    let mut wires = (0..inputs).map(Bit::input);
    let arguments: Vec<Vec<Bit>> = bristol.inputs().iter().map(|&width| wires.by_ref().take(width).collect()).collect();

    let mut builder = Builder::new(inputs);
    let outputs = bristol.build(&arguments, &mut builder).await?.into_iter().enumerate();
    let matches = outputs.map(|(index, bit)| if result.get(index) == Some(&true) { bit } else { !bit }).collect();
    let verdict = builder.all(matches);
    if verdict == Bit::FALSE || verdict == Bit::TRUE {
        return Err(Code::InvalidArgument.error("The circuit's result does not depend on its inputs"));
    }
    let (circuit, wires) = builder.finish(verdict).await?;
    Ok(Predicate { plan: Plan::new(&circuit), and_gates: circuit.and_gates(), wires })
}

async fn load(source: &Data) -> Result<Rc<Predicate>> {
    let name = Hash::new("abke v1 predicate").part(&Writer::collect(|writer| source.write(writer))).finish();
    if let Some(predicate) = PREDICATES.with_borrow_mut(|cache| cache.get(&name)) {
        return Ok(predicate);
    }
    let predicate = Rc::new(compile(source.get("text").text()?, &source.get("result").each(Data::bool)?).await?);
    PREDICATES.with_borrow_mut(|cache| cache.insert(name, predicate.clone(), predicate.plan.weight()));
    Ok(predicate)
}

pub async fn run(verb: &str, input: &Data, rng: &mut Rng) -> Result<Data> {
    let Predicate { plan, and_gates, wires } = &*load(input.get("source")).await?;
    Ok(match verb {
        "describe" => Data::record([("wires", Data::list(wires.iter().copied())), ("andGates", (*and_gates).into())]),
        "garble" => {
            let garbling = abke_garble::garble(plan, rng).await;
            Data::record([
                ("garbled", garbling.garbled.as_slice().into()),
                ("inputLabels", Data::list(garbling.inputs.iter().map(|pair| labels_to_data(pair)))),
                ("trueLabel", garbling.true_output.to_bytes().into()),
            ])
        }
        "evaluate" => {
            let labels = input.get("labels").each(read_label)?;
            let bits = input.get("bits").each(|bit| Ok(u8::from(bit.bool()?).into()))?;
            abke_garble::evaluate(plan, input.get("garbled").bytes()?, &labels, &bits).await?.to_bytes().into()
        }
        "verify" => {
            let inputs = input.get("inputLabels").each(read_label_pair)?;
            abke_garble::verify(plan, input.get("garbled").bytes()?, &inputs).await.map(|label| label.to_bytes()).into()
        }
        _ => return Err(crate::unknown_operation(verb)),
    })
}
