//! Selects the one curve that a module is built for. `ABKE_CURVE` gives its name in `registry.json`.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-env-changed=ABKE_CURVE");
    let name = env::var("ABKE_CURVE").unwrap_or_else(|_| "bls12-381".into());
    let curve = name[..1].to_uppercase() + &name[1..].replace('-', "_");
    Ok(fs::write(
        Path::new(&env::var("OUT_DIR")?).join("curve.rs"),
        format!("use abke_curves::{curve} as SelectedCurve;"),
    )?)
}
