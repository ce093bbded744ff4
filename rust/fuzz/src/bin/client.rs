#![no_main]

use abke_fuzz::handshake::{TO_CLIENT, run, seeds};
use abke_fuzz::write_corpus;

libfuzzer_sys::fuzz_target!(init: write_corpus("client", seeds(TO_CLIENT)), |input: &[u8]| run(TO_CLIENT, input));
