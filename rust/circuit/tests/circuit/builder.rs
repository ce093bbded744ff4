use abke_circuit::{Bit, Builder, Circuit, Gate};
use abke_wire::limits::{AND_GATES, GATES};
use abke_wire::{Code, Rng, block_on};

use crate::{Built, inputs};

#[test]
fn folds_constants_and_opposites() {
    let (mut builder, a, b) = (Builder::new(2), Bit::input(0), Bit::input(1));
    assert_eq!([Bit::TRUE, Bit::FALSE, a, !a].map(|x| builder.and(a, x)), [a, Bit::FALSE, a, Bit::FALSE]);
    assert_eq!([Bit::TRUE, Bit::FALSE, a, !a].map(|x| builder.xor(a, x)), [!a, a, Bit::FALSE, Bit::TRUE]);
    assert_eq!(builder.all(vec![a, b, !a]), Bit::FALSE);
    assert_eq!(builder.any(vec![a, b, !a]), Bit::TRUE);
    assert_eq!(builder.all(Vec::new()), Bit::TRUE);
}

#[test]
fn shares_equal_gates_as_the_table_grows() {
    let mut builder = Builder::new(100);
    let pairs = || (0..100).flat_map(|i| (0..i).map(move |j| (Bit::input(i), Bit::input(j))));
    let first: Vec<_> = pairs().map(|(a, b)| (builder.and(a, b), builder.xor(a, b))).collect();
    let again: Vec<_> = pairs().map(|(a, b)| (builder.and(b, a), !builder.xor(!b, a))).collect();
    assert_eq!(first, again);
    let different: std::collections::BTreeSet<Bit> = first.iter().flat_map(|&(and, xor)| [and, xor]).collect();
    assert_eq!(different.len(), 2 * first.len());
}

#[test]
fn drops_dead_gates_and_their_inputs() {
    let mut builder = Builder::new(4);
    builder.and(Bit::input(0), Bit::input(1));
    let output = builder.and(Bit::input(3), !Bit::input(1));
    let (circuit, inputs) = block_on(builder.finish(output)).unwrap();
    assert_eq!(inputs, [1, 3]);
    assert_eq!(circuit, Circuit::new(2, vec![Gate::Not(0), Gate::And(2, 1)], 3).unwrap());
    assert!(circuit.run(&[false, true]));
    assert!(!circuit.run(&[false, true, true]));
    assert_eq!(block_on(builder.finish(Bit::TRUE)).unwrap_err().code, Code::Internal);
}

#[test]
fn random_gates_keep_their_truth_tables() {
    let mut rng = Rng::from_seed(b"truth tables");
    for _ in 0..500 {
        let mut expected = 0;
        let built = Built::new(6, |builder| {
            let column = |index: usize| (0..64).map(|row: u64| (row >> index & 1) << row).sum::<u64>();
            let mut pool: Vec<(Bit, u64)> = (0..6).map(|index| (Bit::input(index), column(index))).collect();
            pool.push((Bit::FALSE, 0));
            for _ in 0..40 {
                let [(a, x), (b, y), (c, z)] = [(); 3].map(|()| {
                    let (bit, table) = pool[rng.below(pool.len())];
                    if rng.below(2) == 0 { (bit, table) } else { (!bit, !table) }
                });
                pool.push(match rng.below(6) {
                    0 => (builder.and(a, b), x & y),
                    1 => (builder.xor(a, b), x ^ y),
                    2 => (builder.select(a, b, c), !x & y | x & z),
                    3 => (builder.majority(a, b, c), x & y | x & z | y & z),
                    4 => (builder.all(vec![a, b, c]), x & y & z),
                    _ => (builder.any(vec![a, b, c]), x | y | z),
                });
            }
            expected = pool[pool.len() - 1].1;
            pool[pool.len() - 1].0
        });
        assert_eq!((0..64).map(|row| u64::from(built.run(row)) << row).sum::<u64>(), expected);
    }
}

fn chain(builder: &mut Builder, and_gates: usize) -> Bit {
    let bits = inputs(0..3);
    (0..and_gates).fold(bits[2], |last, index| builder.and(last, bits[index % 2]))
}

#[test]
fn the_and_limit_covers_all_circuits_of_one_builder() {
    for (extra, outcome) in [(0, Ok(())), (1, Err(Code::LimitExceeded))] {
        let mut builder = Builder::new(3);
        let first = chain(&mut builder, 10);
        block_on(builder.finish(first)).unwrap();
        let second = chain(&mut builder, AND_GATES.max - 10 + extra);
        assert_eq!(block_on(builder.finish(second)).map(|_| ()).map_err(|error| error.code), outcome);
    }
}

#[test]
fn building_stops_soon_after_the_and_limit() {
    let mut builder = Builder::new(3);
    chain(&mut builder, AND_GATES.max + 100_001);
    assert_eq!(block_on(builder.checkpoint()).unwrap_err().code, Code::LimitExceeded);
}

#[test]
fn the_gate_limit_counts_gates_that_fold() {
    let mut builder = Builder::new(1);
    for _ in 0..GATES.max {
        builder.and(Bit::input(0), Bit::TRUE);
    }
    block_on(builder.checkpoint()).unwrap();
    builder.xor(Bit::TRUE, Bit::TRUE);
    assert_eq!(block_on(builder.checkpoint()).unwrap_err().code, Code::LimitExceeded);
}

#[test]
fn a_gate_is_shared_however_long_ago_its_operand_was_made() {
    let [a, b, c] = [0, 1, 2].map(Bit::input);
    for distance in [0, 4093, 4094, 4095, 4096, 70_000] {
        let mut builder = Builder::new(3);
        let early = builder.and(a, b);
        (0..distance).fold(c, |chain, _| builder.xor(chain, a));
        let (first, second) = (builder.and(early, c), builder.xor(early, c));
        assert_ne!(first, second);
        assert_eq!((builder.and(c, early), builder.xor(c, early)), (first, second));
    }
}
