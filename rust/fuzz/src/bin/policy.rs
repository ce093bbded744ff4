#![no_main]

use abke_fuzz::{policy, write_corpus};

libfuzzer_sys::fuzz_target!(init: write_corpus("policy", policy::seeds()), |input: &[u8]| policy::run(input));
