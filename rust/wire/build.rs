//! Turns `registry.json` into the enums of `src/registry.rs`.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

use serde_json::Value;

const REGISTRY: &str = "../../registry.json";

/// `wat11-iv` gives `Wat11Iv`, and `bls12-381` gives `Bls12_381`.
fn variant(name: &str) -> String {
    let word = |part: &str| {
        let (first, rest) = part.split_at(1);
        if first.parse::<u8>().is_ok() { format!("_{part}") } else { first.to_uppercase() + rest }
    };
    name.split('-').map(word).collect()
}

fn rows(table: &Value, row: impl Fn(&str, &Value) -> String) -> String {
    table.as_object().into_iter().flatten().map(|(name, entry)| row(name, entry)).collect()
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={REGISTRY}");
    let registry: Value = serde_json::from_str(&fs::read_to_string(REGISTRY)?)?;

    let mut code = String::new();
    for (table, name, doc) in [
        ("kinds", "Kind", "What a stored object is."),
        ("curves", "CurveId", "A pairing-friendly curve."),
        ("schemes", "SchemeId", "A scheme for logins, for server identities or for encryption."),
    ] {
        let variants = rows(&registry[table], |name, entry| format!("{} = {} {name:?},", variant(name), entry["id"]));
        code += &format!("numbered! {{ #[doc = {doc:?}] {name} {{ {variants} }} }}\n");
    }
    let versions = rows(&registry["kinds"], |name, entry| format!("Kind::{name} => {},", entry["version"]));
    code += &format!("fn newest_version(kind: Kind) -> u8 {{ match kind {{ {versions} }} }}\n");

    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("registry.rs"), code)?)
}
