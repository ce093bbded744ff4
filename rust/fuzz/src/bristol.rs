//! A Bristol Fashion file. The circuit that is built from it computes what the file does.

use abke_circuit::{Bit, Bristol, Builder};
use abke_wire::{Rng, block_on};
use num_bigint::BigInt;

use crate::accepted;

/// The bits of an argument past these are 0.
const WIDTH: usize = 16;
const ARGUMENTS: usize = 4;

pub fn seeds() -> Vec<Vec<u8>> {
    let files = [
        "1 3\n2 1 1\n1 1\n\n2 1 0 1 2 AND\n",
        "5 8\n3 1 1 1\n1 2\n\n2 1 0 1 3 XOR\n2 1 0 1 4 AND\n2 1 2 3 5 AND\n2 1 2 3 6 XOR\n2 1 4 5 7 XOR\n",
        "\u{feff}4 9\r\n2 2 2\r\n2 2 1\r\n\r\n4 2 0 1 2 3 4 5 MAND\r\n1 1 4 6 INV\r\n1 1 5 7 EQW\r\n1 1 1 8 EQ\r\n",
    ];
    files.map(|file| block_on(Bristol::parse(file)).map(|_| file.into()).unwrap()).into()
}

pub fn run(input: &[u8]) {
    let Ok(text) = str::from_utf8(input) else { return };
    let Some(file) = accepted(block_on(Bristol::parse(text))) else { return };

    let mut rng = Rng::from_seed(input);
    let numbers = [(); ARGUMENTS].map(|()| rng.below(1 << WIDTH));
    let expected = file.run(&numbers.map(BigInt::from));

    let mut builder = Builder::new(ARGUMENTS * WIDTH);
    let wires: Vec<_> = (0..ARGUMENTS * WIDTH).map(Bit::input).collect();
    let arguments: Vec<_> = wires.chunks(WIDTH).map(<[Bit]>::to_vec).collect();
    let Some(result) = accepted(block_on(file.build(&arguments, &mut builder))) else { return };
    let matches = (0..).zip(result).map(|(index, bit)| bit.negated_if(!expected.bit(index))).collect();
    match builder.all(matches) {
        Bit::TRUE => {}
        Bit::FALSE => panic!("the built circuit never gives the file's result"),
        output => {
            let (circuit, read) = block_on(builder.finish(output)).unwrap();
            let bits: Vec<_> = read.iter().map(|wire| numbers[wire / WIDTH] >> (wire % WIDTH) & 1 == 1).collect();
            assert!(circuit.run(&bits));
        }
    }
}
