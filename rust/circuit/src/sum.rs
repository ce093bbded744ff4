//! Addition, subtraction and multiplication, by adding up weighted bits.

use abke_wire::Result;
use num_bigint::{BigInt, Sign};

use crate::integer::largest;
use crate::{Bit, Builder, Integer};

/// A running total in carry-save form.
///
/// Column i holds up to two bits of weight 2ⁱ. A third goes through a full adder, which leaves one and carries one,
/// so each bit that is added costs one AND, however long the sum.
#[derive(Default)]
pub struct Sum {
    columns: Vec<[Bit; 2]>,
    offset: BigInt,
    span: BigInt,
}

impl Sum {
    /// Adds `term`.
    pub fn add(&mut self, term: &Integer, builder: &mut Builder) {
        self.offset += &term.offset;
        self.span += &term.span;
        self.push_row(&term.bits, 0, false, builder);
    }

    /// Subtracts `term`, by −b = ¬b − 1 for each bit.
    pub fn subtract(&mut self, term: &Integer, builder: &mut Builder) {
        let ones = largest(&term.bits);
        self.offset -= &term.offset + &ones;
        self.span += ones;
        self.push_row(&term.bits, 0, true, builder);
    }

    /// Adds `a·b`. With offsets p and q, (p + u)(q + v) = pq + pv + qu + uv.
    pub async fn add_product(&mut self, a: &Integer, b: &Integer, builder: &mut Builder) -> Result<()> {
        let is_square = a == b;
        self.offset += &a.offset * &b.offset;
        if is_square {
            self.add_multiple(&(&a.offset + &a.offset), a, builder).await?;
        } else {
            self.add_multiple(&a.offset, b, builder).await?;
            self.add_multiple(&b.offset, a, builder).await?;
        }
        self.span += &a.span * &b.span;
        for (i, &u) in a.bits.iter().enumerate() {
            // A square has each uᵢuⱼ twice, which is once in the next column.
            for (j, &v) in b.bits.iter().enumerate().skip(if is_square { i } else { 0 }) {
                let both = builder.and(u, v);
                self.push(both, i + j + usize::from(is_square && i != j), builder);
            }
            builder.checkpoint().await?;
        }
        Ok(())
    }

    /// The total.
    pub fn finish(mut self, builder: &mut Builder) -> Integer {
        self.columns.resize(self.span.bits() as usize, [Bit::FALSE; 2]);
        let mut carry = Bit::FALSE;
        let mut bits = Vec::with_capacity(self.columns.len());
        for [a, b] in self.columns {
            let sum;
            (sum, carry) = full_adder(a, b, carry, builder);
            bits.push(sum);
        }
        Integer { bits, offset: self.offset, span: self.span }
    }

    /// Adds `factor` times the bits of `term`, without its offset.
    async fn add_multiple(&mut self, factor: &BigInt, term: &Integer, builder: &mut Builder) -> Result<()> {
        let is_negative = factor.sign() == Sign::Minus;
        if is_negative {
            let lowest = factor * largest(&term.bits);
            self.span -= &lowest;
            self.offset += lowest;
        } else {
            self.span += factor * &term.span;
        }
        if term.bits.is_empty() {
            return Ok(());
        }
        for shift in (0..factor.bits()).filter(|&shift| factor.magnitude().bit(shift)) {
            self.push_row(&term.bits, shift as usize, is_negative, builder);
            builder.checkpoint().await?;
        }
        Ok(())
    }

    fn push_row(&mut self, bits: &[Bit], shift: usize, negate: bool, builder: &mut Builder) {
        for (index, bit) in bits.iter().enumerate().filter(|(_, bit)| **bit != Bit::FALSE) {
            self.push(bit.negated_if(negate), shift + index, builder);
        }
    }

    fn push(&mut self, mut bit: Bit, mut column: usize, builder: &mut Builder) {
        while bit != Bit::FALSE {
            if column >= self.columns.len() {
                self.columns.resize(column + 1, [Bit::FALSE; 2]);
            }
            (self.columns[column], bit) = match self.columns[column] {
                [Bit::FALSE, _] => ([bit, Bit::FALSE], Bit::FALSE),
                [a, Bit::FALSE] => ([a, bit], Bit::FALSE),
                [a, b] => {
                    let (sum, carry) = full_adder(a, b, bit, builder);
                    ([sum, Bit::FALSE], carry)
                }
            };
            column += 1;
        }
    }
}

/// The sum and the carry.
fn full_adder(a: Bit, b: Bit, c: Bit, builder: &mut Builder) -> (Bit, Bit) {
    let partial = builder.xor(a, c);
    (builder.xor(partial, b), builder.majority(a, b, c))
}
