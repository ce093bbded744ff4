//! The `reference.*` operations, for tests and benchmarks. This module holds stock arkworks and the bare
//! schemes, and is never shipped.

mod bare;
mod blocks;

use core::cell::RefCell;
use std::collections::BTreeMap;

use abke_curves::reference::{self, Compared, Workload};
use abke_wire::{Data, Result, Rng, pause};

use crate::SelectedCurve;

thread_local! {
    static WORKLOADS: RefCell<BTreeMap<usize, Workload>> = const { RefCell::new(BTreeMap::new()) };
}

pub async fn run(verb: &str, input: &Data, rng: &mut Rng) -> Result<Data> {
    let unknown = || crate::unknown_operation(verb);
    if let Some(step) = verb.strip_prefix("bare") {
        return bare::run(step, input, rng);
    }
    match verb {
        // Traps at the first difference.
        "compare" => SelectedCurve::compare(input.get("name").text()?, &mut Rng::from_seed(input.get("seed").bytes()?)),
        "expandMessage" => {
            let (message, domain) = (input.get("message").bytes()?, input.get("domain").bytes()?);
            return Ok(reference::expand_message(message, domain, input.get("length").index()?).into());
        }
        "setUp" | "setUpBlock" => {
            let (operation, count) = (input.get("operation").text()?, input.get("count").index()?);
            let workload = match verb {
                "setUp" => SelectedCurve::workload(input.get("stock").bool()?, operation, count, rng),
                _ => blocks::workload(operation, count, input.get("width").index()?, rng),
            };
            let (handle, workload) = (input.get("handle").index()?, workload.ok_or_else(unknown)?);
            WORKLOADS.with_borrow_mut(|workloads| workloads.insert(handle, workload));
        }
        "work" => {
            let handle = input.get("handle").index()?;
            WORKLOADS.with_borrow(|workloads| workloads.get(&handle).map(|work| work())).ok_or_else(unknown)?;
        }
        "dawdle" => {
            for _ in 0..input.get("slices").index()? {
                pause().await;
            }
        }
        "trap" => std::process::abort(),
        _ => return Err(unknown()),
    }
    Ok(Data::Null)
}
