//! "My id is not in the list", in at most about 8,400 AND gates however long the list is.
//!
//! The id's low half is decoded into one wire for each value. For each value of the high half, the wires of its
//! revoked ids are XORed, which is free. A tree then selects among those by the high bits.

use core::ops::Range;

use abke_circuit::{Bit, Builder, Circuit};
use abke_wire::Result;

use super::ID_BITS;

const LOW_BITS: usize = ID_BITS / 2;
const IDS_IN_A_SLICE: usize = 4096;

/// True for each id that a list lacks.
pub(crate) struct ListCircuit {
    /// The gates.
    pub(crate) circuit: Circuit,
    /// Which bit of the id each input is, ascending.
    pub(crate) inputs: Vec<usize>,
}

impl ListCircuit {
    /// `ids` ascend strictly, and there is one at least.
    pub(crate) async fn new(ids: &[u32]) -> Result<Self> {
        let mut builder = Builder::new(ID_BITS);
        let is_low = decode(&mut builder, 0..LOW_BITS);
        let mut is_listed = vec![Bit::FALSE; 1 << (ID_BITS - LOW_BITS)];
        for slice in ids.chunks(IDS_IN_A_SLICE) {
            for &id in slice {
                let (high, low) = (id as usize >> LOW_BITS, id as usize % (1 << LOW_BITS));
                is_listed[high] = builder.xor(is_listed[high], is_low[low]);
            }
            builder.checkpoint().await?;
        }
        for bit in LOW_BITS..ID_BITS {
            is_listed = is_listed.chunks(2).map(|pair| builder.select(Bit::input(bit), pair[0], pair[1])).collect();
        }
        let (circuit, inputs) = builder.finish(!is_listed[0]).await?;
        Ok(Self { circuit, inputs })
    }
}

/// For each value of these bits, whether they have it. The builder drops the gates of values that no id has.
fn decode(builder: &mut Builder, bits: Range<usize>) -> Vec<Bit> {
    if bits.len() == 1 {
        return vec![!Bit::input(bits.start), Bit::input(bits.start)];
    }
    let middle = bits.start + bits.len() / 2;
    let (low, high) = (decode(builder, bits.start..middle), decode(builder, middle..bits.end));
    (0..1 << bits.len()).map(|value: usize| builder.and(low[value % low.len()], high[value / low.len()])).collect()
}
