#![no_main]

use abke_fuzz::{stored, write_corpus};

libfuzzer_sys::fuzz_target!(init: write_corpus("stored", stored::seeds()), |input: &[u8]| stored::run(input));
