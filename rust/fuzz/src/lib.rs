//! Each module has `seeds`, which are valid inputs, and `run`, which panics if an input shows a flaw.

pub mod bristol;
pub mod handshake;
pub mod header;
pub mod policy;
pub mod schema;
pub mod stored;

use std::fs;
use std::path::{Path, PathBuf};

use abke_wire::{Code, Result, Rng};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;

/// 2030-01-01T12:00:00Z.
const NOW: i64 = 1_893_499_200;

fn path(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(relative)
}

/// Puts the seeds where `cargo fuzz run` looks for them.
pub fn write_corpus(target: &str, seeds: Vec<Vec<u8>>) {
    assert!(!seeds.is_empty());
    let folder = path("corpus").join(target);
    fs::create_dir_all(&folder).unwrap();
    for (index, seed) in seeds.iter().enumerate() {
        fs::write(folder.join(format!("seed-{index}")), seed).unwrap();
    }
}

/// The contents of each file in a folder of `test/` that has this extension, in the order of their names.
fn test_files(folder: &str, extension: &str) -> Vec<Vec<u8>> {
    let entries = fs::read_dir(path("../../test").join(folder)).unwrap();
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|found| found == extension));
    paths.sort();
    paths.iter().map(|path| fs::read(path).unwrap()).collect()
}

fn cases() -> Value {
    serde_json::from_slice(&fs::read(path("../../test/cases/policies.json")).unwrap()).unwrap()
}

/// The whole values of each case's holder.
fn holders(cases: &Value) -> impl Iterator<Item = Value> {
    cases["cases"].as_array().unwrap().iter().map(|case| {
        let mut values = cases["defaults"].as_object().unwrap().clone();
        values.extend(case["values"].as_object().cloned().unwrap_or_default());
        values.into()
    })
}

/// Those on the two curves that are compiled in. The parsers are the same for the others.
fn encryption_fixtures() -> Vec<Value> {
    let files = ["fixtures/revisions", "fixtures/encryption"].map(|folder| test_files(folder, "json")).concat();
    let fixtures = files.iter().map(|file| serde_json::from_slice::<Value>(file).unwrap());
    fixtures.filter(|fixture| !matches!(fixture["curve"].as_str(), Some("bls12-446" | "bn446" | "bn382"))).collect()
}

fn from_base64(text: &Value) -> Vec<u8> {
    BASE64_STANDARD.decode(text.as_str().unwrap()).unwrap()
}

fn rng(seed: &str) -> Rng {
    Rng::from_seed(seed.as_bytes())
}

/// Input may be refused, but never with the code that means a bug.
#[track_caller]
fn accepted<T>(result: Result<T>) -> Option<T> {
    if let Err(error) = &result {
        assert_ne!(error.code, Code::Internal, "{}", error.message);
    }
    result.ok()
}
