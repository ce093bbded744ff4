//! The `reference.*` operations, for tests and benchmarks. This module holds stock arkworks, and is never shipped.

use core::cell::RefCell;
use std::collections::BTreeMap;

use abke_curves::reference::{self, Workload};
use abke_wire::{CurveId, Data, Result, Rng, pause};

thread_local! {
    static WORKLOADS: RefCell<BTreeMap<usize, Workload>> = const { RefCell::new(BTreeMap::new()) };
}

pub async fn run(verb: &str, input: &Data, rng: &mut Rng) -> Result<Data> {
    let unknown = || crate::unknown_operation(verb);
    match verb {
        // Traps at the first difference.
        "compare" => reference::compare(input.get("name").text()?, &mut Rng::from_seed(input.get("seed").bytes()?)),
        "expandMessage" => {
            let (message, domain) = (input.get("message").bytes()?, input.get("domain").bytes()?);
            return Ok(reference::expand_message(message, domain, input.get("length").index()?).into());
        }
        "setUp" => {
            let curve = CurveId::from_name(input.get("curve").text()?).ok_or_else(unknown)?;
            let (operation, count) = (input.get("operation").text()?, input.get("count").index()?);
            let workload = reference::workload(curve, input.get("stock").bool()?, operation, count, rng);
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
