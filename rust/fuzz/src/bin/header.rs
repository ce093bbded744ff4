#![no_main]

use abke_fuzz::{header, write_corpus};

libfuzzer_sys::fuzz_target!(init: write_corpus("header", header::seeds()), |input: &[u8]| header::run(input));
