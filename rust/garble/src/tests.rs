use abke_circuit::{Circuit, Gate};
use abke_wire::block_on;

use super::*;

/// Gates read from the last `reach` wires, so a small reach makes a deep circuit and a large one a wide circuit.
fn random_circuit(inputs: usize, size: usize, reach: usize, rng: &mut Rng) -> Circuit {
    let gates = (inputs..inputs + size).map(|wires| {
        let [a, b] = [(); 2].map(|()| (wires - 1 - rng.below(wires.min(reach))) as u32);
        [Gate::And(a, b), Gate::Xor(a, b), Gate::Xor(b, a), Gate::Not(a)][rng.below(4)]
    });
    let gates = gates.collect();
    Circuit::new(inputs, gates, (inputs + size - 1 - rng.below(size.min(5) + 1)) as u32).unwrap()
}

fn plain_value(circuit: &Circuit, bits: &[usize]) -> bool {
    let mut wires = bits.to_vec();
    for gate in circuit.gates() {
        wires.push(match *gate {
            Gate::And(a, b) => wires[a as usize] & wires[b as usize],
            Gate::Xor(a, b) => wires[a as usize] ^ wires[b as usize],
            Gate::Not(a) => 1 - wires[a as usize],
        });
    }
    wires[circuit.output() as usize] == 1
}

/// The scheme as it is written down: one gate at a time, with the `blake3` crate.
fn plain_garbling(circuit: &Circuit, key: &[u8; 32], inputs: &[[Label; 2]]) -> Vec<u8> {
    let offset = inputs[0][0] ^ inputs[0][1];
    let mut zeros: Vec<Label> = inputs.iter().map(|[zero, _]| *zero).collect();
    let mut garbled = key.to_vec();
    for gate in circuit.gates() {
        let index = (garbled.len() as u32 - 32) / 16;
        let hash = |label: Label| {
            let digest = blake3::keyed_hash(key, &[&label.to_bytes()[..], &index.to_le_bytes()].concat());
            Label::from_bytes(*digest.as_bytes().first_chunk().unwrap())
        };
        zeros.push(match *gate {
            Gate::Xor(a, b) => zeros[a as usize] ^ zeros[b as usize],
            Gate::Not(a) => zeros[a as usize] ^ offset,
            Gate::And(a, b) => {
                garbled.extend(
                    (hash(zeros[a as usize]) ^ hash(zeros[a as usize] ^ offset) ^ zeros[b as usize]).to_bytes(),
                );
                hash(zeros[a as usize])
            }
        });
    }
    garbled
}

fn reaches_true_label(plan: &Plan, garbling: &Garbling, held: &[usize], claimed: &[usize]) -> bool {
    let labels: Vec<Label> = garbling.inputs.iter().zip(held).map(|(pair, &bit)| pair[bit]).collect();
    let bits: Vec<Choice> = claimed.iter().map(|&bit| (bit as u8).into()).collect();
    block_on(evaluate(plan, &garbling.garbled, &labels, &bits)).unwrap().ct_eq(&garbling.true_output).into()
}

#[test]
fn garblings_match_the_definition_and_open_only_for_true_inputs() {
    let rng = &mut Rng::from_seed(b"garble");
    let shapes = (0..120).map(|size| (size, 2 + size % 30)).chain([(5000, 40), (400_000, usize::MAX)]);
    for (size, reach) in shapes {
        let circuit = random_circuit(6, size, reach, rng);
        let plan = Plan::new(&circuit);
        let garbling = block_on(garble(&plan, rng));
        assert!(
            garbling.garbled == plain_garbling(&circuit, garbling.garbled.first_chunk().unwrap(), &garbling.inputs)
        );
        let verified = block_on(verify(&plan, &garbling.garbled, &garbling.inputs)).unwrap();
        assert_eq!(verified.to_bytes(), garbling.true_output.to_bytes());
        for _ in 0..6 {
            let bits: Vec<usize> = (0..6).map(|_| rng.below(2)).collect();
            assert_eq!(reaches_true_label(&plan, &garbling, &bits, &bits), plain_value(&circuit, &bits));
        }
    }
}

fn one_and_gate() -> (Plan, Garbling) {
    let plan = Plan::new(&Circuit::new(2, vec![Gate::And(0, 1)], 2).unwrap());
    let garbling = block_on(garble(&plan, &mut Rng::from_seed(b"and")));
    (plan, garbling)
}

#[test]
fn an_evaluator_gains_nothing_by_lying_about_its_bits() {
    let (plan, garbling) = one_and_gate();
    for held in [[0, 0], [0, 1], [1, 0]] {
        assert!(!reaches_true_label(&plan, &garbling, &held, &[1, 1]));
    }
}

#[test]
fn verification_catches_any_changed_byte_or_label() {
    let (plan, honest) = one_and_gate();
    for index in 0..honest.garbled.len() {
        let mut garbled = honest.garbled.clone();
        garbled[index] ^= 1;
        assert!(block_on(verify(&plan, &garbled, &honest.inputs)).is_none());
    }
    for index in 0..4 {
        let mut inputs = honest.inputs.clone();
        inputs.as_flattened_mut()[index] = Label::default();
        assert!(block_on(verify(&plan, &honest.garbled, &inputs)).is_none());
    }
}

#[test]
fn wrong_lengths_are_refused() {
    let (plan, honest) = one_and_gate();
    let (labels, bits) = ([Label::default(); 2], [Choice::from(0); 2]);
    let code = |garbled, labels| block_on(evaluate(&plan, garbled, labels, &bits)).err().map(|error| error.code);
    assert_eq!(code(&honest.garbled[1..], &labels), Some(Code::Malformed));
    assert_eq!(code(&honest.garbled, &labels[1..]), Some(Code::InvalidArgument));
    assert!(block_on(verify(&plan, &honest.garbled, &honest.inputs[1..])).is_none());
}
