use abke_circuit::Bristol;
use abke_wire::{Code, Data, Result, Rng, block_on};
use num_bigint::BigInt;

use crate::{Built, inputs};

/// Uses every gate. For two 2-bit inputs, the first output is (a₀ ∧ b₀, ¬(a₁ ∧ b₁), a₀ ⊕ 1), and the second is 0.
const SAMPLE: &str = "7 12\n2 2 2\n2 3 1\n\n4 2 0 1 2 3 4 5 MAND\n1 1 1 6 EQ\n2 1 4 6 7 AND\n1 1 7 8 EQW\n\
                      1 1 5 9 INV\n2 1 0 6 10 XOR\n1 1 0 11 EQ\n";

fn parse(text: &str) -> Result<Bristol> {
    block_on(Bristol::parse(text))
}

#[test]
fn runs_and_builds_every_kind_of_gate() {
    let circuit = parse(SAMPLE).unwrap();
    assert_eq!((circuit.inputs(), circuit.result_bits(), circuit.gates()), (&[2, 2][..], 3, 8));
    let bit = |index: usize| {
        Built::new(4, |builder| block_on(circuit.build(&[inputs(0..2), inputs(2..4)], builder)).unwrap()[index])
    };
    for bits in 0..16u64 {
        let (a, b) = (bits & 3, bits >> 2);
        let expected = ((a & b) ^ 2) | (!a & 1) << 2;
        assert_eq!(circuit.run(&[a.into(), b.into()]), BigInt::from(expected));
        assert_eq!((0..3).map(|index| u64::from(bit(index).run(bits)) << index).sum::<u64>(), expected);
    }
}

#[test]
fn an_untidy_file_has_the_digest_of_a_clean_one() {
    let digest = parse(SAMPLE).unwrap().digest();
    for untidy in [
        format!("\u{feff}{}", SAMPLE.replace('\n', "\r\n")),
        SAMPLE.replace('\n', "\r"),
        format!("\n \n{}", SAMPLE.replace(' ', "\t ").replace('\n', " \n\t\n")),
        SAMPLE.replace("\n\n", "\n").trim_end().to_owned(),
    ] {
        assert_eq!(parse(&untidy).unwrap().digest(), digest);
    }
    for (from, to) in [("7 AND", "7 XOR"), ("0 11 EQ", "1 11 EQ"), ("2 2 2", "2 1 3"), ("2 3 1\n", "2 2 2\n")] {
        assert_ne!(parse(&SAMPLE.replacen(from, to, 1)).unwrap().digest(), digest);
    }
}

#[test]
fn an_error_names_the_line_and_the_cause() {
    for (from, to, line, cause) in [
        (SAMPLE, "", 1, "starts with two numbers"),
        ("7 12", "7 12 3", 1, "starts with two numbers"),
        ("7 12", "8 12", 1, "counts 8 gates, but the file has 7"),
        ("7 12", "6 12", 11, "counts 6 gates, but the file has more"),
        ("7 12", "7 13", 1, "output wire 12 is never written"),
        ("7 12", "7 11", 11, "wire 11 is past the 11 wires"),
        ("2 2 2", "3 2 2", 2, "number of inputs"),
        ("2 2 2", "2 2 0", 2, "at least one bit"),
        ("2 2 2", "2 4294967295 4294967295", 2, "more than the 12 wires"),
        ("2 3 1\n", "0\n", 3, "needs outputs"),
        ("2 2 2\n2 3 1", "2 2 4", 2, "older Bristol format"),
        ("2 2 2\n2 3 1", "1 3 4", 2, "older Bristol format"),
        ("7 AND", "7 NAND", 7, "unknown gate \"NAND\""),
        ("7 AND", "7", 7, "unknown gate with no name"),
        ("4 6 7", "4 9 7", 7, "wire 9 is read before it is written"),
        ("4 6 7", "4 7 7", 7, "wire 7 is read before it is written"),
        ("4 6 7", "4 -6 7", 7, "\"-6\" is not a whole number"),
        ("4 6 7", "4 6 5", 7, "wire 5 is written twice"),
        ("4 6 7", "4 6 3", 7, "wire 3 is an input"),
        ("4 6 7", "4 7", 7, "do not match"),
        ("2 1 4 6 7", "1 1 4 7", 7, "AND cannot have 1 inputs"),
        ("4 2 0 1 2 3", "3 2 0 1 2", 5, "MAND cannot have 3 inputs"),
        ("1 6 EQ", "2 6 EQ", 6, "0 or 1"),
    ] {
        let error = parse(&SAMPLE.replacen(from, to, 1).replace('\n', "\r\n")).err().unwrap();
        assert!(error.message.starts_with(&format!("line {line}:")) && error.message.contains(cause), "{to}: {error}");
        assert_eq!((error.code, error.details), (Code::InvalidArgument, vec![("line", Data::from(line as usize))]));
    }
}

#[test]
fn counts_are_held_to_the_limits() {
    let code = |counts: &str| parse(&format!("{counts}\n1 1\n1 1\n1 1 0 15999999 INV")).err().map(|error| error.code);
    assert_eq!(code("1 16000000"), None);
    assert_eq!(code("1 16000001"), Some(Code::LimitExceeded));
    assert_eq!(code("16000000 16000000"), Some(Code::InvalidArgument));
    assert_eq!(code("16000001 16000000"), Some(Code::LimitExceeded));
    assert_eq!(code("1 99999999999999999999999999"), Some(Code::LimitExceeded));
}

#[test]
fn a_header_alone_takes_no_memory() {
    let circuit = parse("0 16000000\n1 16000000\n1 16000000\n").unwrap();
    assert!(circuit.result_bits() == 16_000_000 && circuit.weight() < 100);
}

#[test]
fn wires_may_be_numbered_with_gaps() {
    let circuit = parse("2 16000000\n2 1 1\n1 1\n2 1 0 1 9000000 AND\n1 1 9000000 15999999 INV").unwrap();
    assert_eq!([0, 1].map(|b| circuit.run(&[1.into(), b.into()])), [1.into(), 0.into()]);
}

#[test]
fn a_result_may_start_among_the_inputs() {
    // The result is a₁, b₀, b₁ and a₀ ∧ b₀.
    let circuit = parse("1 5\n2 2 2\n1 4\n2 1 0 2 4 AND").unwrap();
    let bit = |index: usize| {
        Built::new(4, |builder| block_on(circuit.build(&[inputs(0..2), inputs(2..4)], builder)).unwrap()[index])
    };
    for bits in 0..16u64 {
        let expected = bits >> 1 | (bits & bits >> 2 & 1) << 3;
        assert_eq!(circuit.run(&[(bits & 3).into(), (bits >> 2).into()]), BigInt::from(expected));
        assert_eq!((0..4).map(|index| u64::from(bit(index).run(bits)) << index).sum::<u64>(), expected);
    }
}

#[test]
fn damaged_files_are_refused_or_run() {
    let mut rng = Rng::from_seed(b"damaged circuits");
    let pieces = ["0", "1", "2", "5", "11", "4294967296", " ", "\n", "", "MAND", "EQ", "é"];
    let mut accepted = 0;
    for _ in 0..20_000 {
        let mut tokens: Vec<&str> = SAMPLE.split(' ').collect();
        for _ in 0..=rng.below(3) {
            let place = rng.below(tokens.len());
            tokens[place] = pieces[rng.below(pieces.len())];
        }
        match parse(&tokens.join(" ")) {
            Ok(circuit) => accepted += usize::from(circuit.run(&[3.into(), 1.into()]).bits() <= 12),
            Err(error) => assert!(error.message.starts_with("line ")),
        }
    }
    assert!(accepted > 100);
}
