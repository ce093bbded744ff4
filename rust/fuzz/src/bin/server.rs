#![no_main]

use abke_fuzz::handshake::{TO_SERVER, run, seeds};
use abke_fuzz::write_corpus;

libfuzzer_sys::fuzz_target!(init: write_corpus("server", seeds(TO_SERVER)), |input: &[u8]| run(TO_SERVER, input));
