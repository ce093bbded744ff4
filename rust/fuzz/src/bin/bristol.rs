#![no_main]

use abke_fuzz::{bristol, write_corpus};

libfuzzer_sys::fuzz_target!(init: write_corpus("bristol", bristol::seeds()), |input: &[u8]| bristol::run(input));
