//! Privacy-free half-gates garbling (Zahur, Rosulek and Evans, 2015), with free XOR.
//!
//! The evaluator knows the value on every wire, so a garbling hides nothing. It gives authenticity: only inputs
//! that satisfy the circuit lead to the true output label. Each wire has labels W⁰ and W¹ = W⁰ ⊕ Δ, and AND gate i,
//! with inputs A and B, has
//!
//! ```text
//! C⁰  = H(A⁰, i)
//! row = H(A⁰, i) ⊕ H(A¹, i) ⊕ B⁰
//! C   = H(A, i) ⊕ a·(row ⊕ B)       for the evaluator, who holds A, B and the bit a
//! ```
//!
//! A garbled circuit is the key of H, then the rows in the order of their gates.

mod hash;
mod label;
mod plan;
#[cfg(test)]
mod tests;

use abke_wire::{Code, Result, Rng, pause};
use subtle::{Choice, ConstantTimeEq};
use zeroize::{Zeroize, ZeroizeOnDrop, Zeroizing};

use hash::{GateHash, KEY_BYTES};
pub use label::Label;
pub use plan::Plan;

/// What the garbler keeps and sends.
#[derive(ZeroizeOnDrop)]
pub struct Garbling {
    /// For the evaluator.
    #[zeroize(skip)]
    pub garbled: Vec<u8>,
    /// The labels for 0 and for 1 of each input.
    pub inputs: Vec<[Label; 2]>,
    /// The label that proves the circuit true.
    pub true_output: Label,
}

/// Garbles a circuit. It draws the hash key, then Δ, then each input's label for 0.
pub async fn garble(plan: &Plan, rng: &mut Rng) -> Garbling {
    let key = rng.bytes();
    let mut offset = Label::from_bytes(rng.bytes());
    let zero_labels = (0..plan.inputs()).map(|_| Label::from_bytes(rng.bytes()));
    let inputs: Vec<[Label; 2]> = zero_labels.map(|zero| [zero, zero ^ offset]).collect();
    let (garbled, true_output) = garble_with(plan, &key, offset, &inputs).await;
    offset.zeroize();
    Garbling { garbled, inputs, true_output }
}

async fn garble_with(plan: &Plan, key: &[u8; KEY_BYTES], offset: Label, inputs: &[[Label; 2]]) -> (Vec<u8>, Label) {
    let hash = GateHash::new(key);
    let mut garbled = vec![0; plan.garbled_bytes()];
    garbled[..KEY_BYTES].copy_from_slice(key);
    let rows = garbled[KEY_BYTES..].as_chunks_mut().0;

    // These are the labels for 0. The constant 1 has the true label 0, so XOR with it swaps a wire's meanings.
    let mut labels = Zeroizing::new(plan.slots(inputs.iter().map(|[zero, _]| *zero), offset));
    for step in plan.steps() {
        for gates in step.ands.chunks(2) {
            let [first, last] = [gates[0], gates[gates.len() - 1]].map(|gate| (labels[gate.a as usize], gate.row));
            let hashes = hash.four([first, (first.0 ^ offset, first.1), last, (last.0 ^ offset, last.1)]);
            for (gate, &[of_zero, of_one]) in gates.iter().zip(hashes.as_chunks().0) {
                rows[gate.row as usize] = (of_zero ^ of_one ^ labels[gate.b as usize]).to_bytes();
                labels[gate.out as usize] = of_zero;
            }
        }
        step.run_xors(&mut labels);
        if step.ends_slice {
            pause().await;
        }
    }
    (garbled, labels[plan.output_slot()] ^ offset)
}

/// The output label, from one label of each input and the bit that it stands for. No branch depends on the bits.
///
/// It fails only on wrong lengths. A dishonest garbling gives a wrong label, and [`verify`] finds that out.
pub async fn evaluate(plan: &Plan, garbled: &[u8], labels: &[Label], bits: &[Choice]) -> Result<Label> {
    let (key, rows) =
        split(plan, garbled).ok_or_else(|| Code::Malformed.error("A garbled circuit has the wrong length"))?;
    if labels.len() != plan.inputs() || bits.len() != plan.inputs() {
        return Err(Code::InvalidArgument.error(format!("The circuit takes {} labels and bits", plan.inputs())));
    }
    let hash = GateHash::new(key);
    let mut labels = Zeroizing::new(plan.slots(labels.iter().copied(), Label::default()));
    let mut bits = Zeroizing::new(plan.slots(bits.iter().map(Choice::unwrap_u8), 1));
    for step in plan.steps() {
        for gates in step.ands.chunks(4) {
            let lane = |lane: usize| gates[lane.min(gates.len() - 1)];
            let hashes = hash.four([0, 1, 2, 3].map(lane).map(|gate| (labels[gate.a as usize], gate.row)));
            for (gate, hashed) in gates.iter().zip(hashes) {
                let (a, b) = (bits[gate.a as usize], bits[gate.b as usize]);
                let correction = Label::from_bytes(rows[gate.row as usize]) ^ labels[gate.b as usize];
                labels[gate.out as usize] = hashed ^ correction.times(a.into());
                bits[gate.out as usize] = a & b;
            }
        }
        step.run_xors(&mut labels);
        step.run_xors(&mut bits);
        if step.ends_slice {
            pause().await;
        }
    }
    Ok(labels[plan.output_slot()])
}

/// The true output label, if `garbled` is the honest garbling of this circuit under these input labels.
pub async fn verify(plan: &Plan, garbled: &[u8], inputs: &[[Label; 2]]) -> Option<Label> {
    let (key, _) = split(plan, garbled)?;
    let offset = inputs.first().map(|&[zero, one]| zero ^ one)?;
    if inputs.len() != plan.inputs() || inputs.iter().any(|&[zero, one]| !bool::from(offset.ct_eq(&(zero ^ one)))) {
        return None;
    }
    let (honest, true_output) = garble_with(plan, key, offset, inputs).await;
    (honest == garbled).then_some(true_output)
}

fn split<'a>(plan: &Plan, garbled: &'a [u8]) -> Option<(&'a [u8; KEY_BYTES], &'a [[u8; Label::BYTES]])> {
    let (key, rows) = garbled.split_first_chunk().filter(|_| garbled.len() == plan.garbled_bytes())?;
    Some((key, rows.as_chunks().0))
}
