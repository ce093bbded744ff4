#![no_main]

use abke_fuzz::handshake::{Side, run, seeds};
use abke_fuzz::write_corpus;

libfuzzer_sys::fuzz_target!(init: write_corpus("server", seeds(Side::Server)), |input: &[u8]| run(Side::Server, input));
