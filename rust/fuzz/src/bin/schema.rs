#![no_main]

use abke_fuzz::{schema, write_corpus};

libfuzzer_sys::fuzz_target!(init: write_corpus("schema", schema::seeds()), |input: &[u8]| schema::run(input));
