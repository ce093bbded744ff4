//! Montgomery multiplication of one element, on arkworks' 64-bit words.
//!
//! WebAssembly has no 64×64→128 multiplication, so operands are cut into limbs whose column sums fit 64 bits.
//! The limbs span more bits than the words; shifting one operand up by the difference keeps arkworks' R.
//! `WordKernels` in `src/field/fast.rs` states what each kernel takes and gives.

use num_bigint::BigInt;

use crate::columns::{indices, pairs};
use crate::{digits, emit, kernel, montgomery_factor};

struct Radix {
    words: usize,
    limbs: usize,
    width: usize,
    modulus: Vec<u64>,
    factor: u64,
}

pub fn generate(name: &str, p: &BigInt) -> String {
    let words = p.bits().div_ceil(64) as usize;
    assert!(p.bits() < 64 * words as u64, "one subtraction reduces a result only if p is below R/2");
    // Four words take nine limbs either way, and narrower ones leave more room in a column.
    let width = if words == 4 { 29 } else { 30 };
    let limbs = (64 * words).div_ceil(width);
    let radix = Radix { words, limbs, width, modulus: digits(p, width, limbs), factor: montgomery_factor(p, width) };
    let element = format!("[u64; {words}]");
    format!(
        "#[derive(Clone, Copy)] pub struct {name};
        impl WordKernels<{words}> for {name} {{
            #[inline(always)] fn mul(a: &{element}, b: &{element}) -> {element} {}
            #[inline(always)] fn square(a: &{element}) -> {element} {}
        }}",
        kernel(radix.mul()),
        kernel(radix.square()),
    )
}

impl Radix {
    fn mask(&self) -> u64 {
        (1 << self.width) - 1
    }

    /// The number of bits by which the limbs together are wider than the words.
    fn shift(&self) -> usize {
        self.limbs * self.width - 64 * self.words
    }

    /// The most that column k of one product can hold.
    fn column_bound(&self, k: usize) -> u128 {
        indices(k, self.limbs).len() as u128 * u128::from(self.mask()).pow(2)
    }

    /// The source of bits `i·width ..` of `operand << shift`, whose words are `operand[0]`, `operand[1]`, ….
    fn limb(&self, operand: &str, i: usize, shift: usize) -> String {
        let Some(start) = (i * self.width).checked_sub(shift) else { return format!("({operand}[0] << {shift})") };
        let (word, bit) = (start / 64, start % 64);
        if bit + self.width > 64 && word + 1 < self.words {
            format!("(({operand}[{word}] >> {bit}) | ({operand}[{}] << {}))", word + 1, 64 - bit)
        } else {
            format!("({operand}[{word}] >> {bit})")
        }
    }

    fn unpack(&self, source: &mut String, operand: &str, shift: usize) {
        for i in 0..self.limbs {
            emit!(source, "let {operand}{i} = {} & {};", self.limb(operand, i, shift), self.mask());
        }
    }

    /// Emits a·b/R. Every limb is masked to its width, so each column is at most [`Self::column_bound`].
    fn mul(&self) -> String {
        let mut source = String::new();
        self.unpack(&mut source, "a", self.shift());
        self.unpack(&mut source, "b", 0);
        self.reduce(source, |source, k| {
            let products: String = indices(k, self.limbs).map(|i| format!(" + a{i} * b{}", k - i)).collect();
            emit!(source, "let t = 0u64{products};");
            self.column_bound(k)
        })
    }

    /// Emits a²/R. Both factors are the same limbs, so they are shifted by half of the shift. An odd shift leaves one
    /// bit over, which doubles each column and its bound.
    fn square(&self) -> String {
        let mut source = String::new();
        self.unpack(&mut source, "a", self.shift() / 2);
        let odd = self.shift() % 2;
        self.reduce(source, |source, k| {
            let cross: String = pairs(k, indices(k, self.limbs)).map(|(i, j)| format!(" + a{i} * a{j}")).collect();
            let middle = if k % 2 == 0 { format!("a{0} * a{0}", k / 2) } else { "0".into() };
            emit!(source, "let t = (2 * (0u64{cross}) + {middle}) << {odd};");
            self.column_bound(k) << odd
        })
    }

    /// Interleaves the reduction with the columns that `column` emits as `t`. It returns the most that `t` can hold.
    ///
    /// Those bounds are followed through every sum, so the build fails if one could pass 64 bits. For a product t, the
    /// result is at least t/R and below t/R + p.
    fn reduce(&self, mut source: String, mut column: impl FnMut(&mut String, usize) -> u128) -> String {
        let (limbs, width, mask, p) = (self.limbs, self.width, self.mask(), &self.modulus);
        let mut carry_bound = 0;
        emit!(source, "let carry = 0u64;");
        for k in 0..2 * limbs - 1 {
            let column_bound = column(&mut source, k);
            let known = indices(k, limbs).filter(|&i| i < k);
            let multiples: String = known.map(|i| format!(" + m{i} * {}", p[k - i])).collect();
            let mut bound = carry_bound + indices(k, limbs).map(|i| u128::from(mask * p[k - i])).sum::<u128>();

            // A column that would overflow the sum gives its high part straight to the carry.
            let fits = bound + column_bound < 1 << 64;
            let (sum, spilled) = if fits {
                ("t".into(), String::new())
            } else {
                (format!("(t & {mask})"), format!(" + (t >> {width})"))
            };
            bound += if fits { column_bound } else { mask.into() };
            assert!(bound.max(column_bound) < 1 << 64, "column {k} overflows");
            carry_bound = (bound >> width) + if fits { 0 } else { column_bound >> width };

            emit!(source, "let sum = {sum}{multiples} + carry;");
            if k < limbs {
                emit!(
                    source,
                    "let m{k} = sum.wrapping_mul({}) & {mask}; let sum = sum + m{k} * {};",
                    self.factor,
                    p[0]
                );
            } else {
                emit!(source, "let r{} = sum & {mask};", k - limbs);
            }
            emit!(source, "let carry = (sum >> {width}){spilled};");
        }
        emit!(source, "let r{} = carry;", limbs - 1);
        emit!(source, "[{}]", (0..self.words).map(|word| self.pack(word)).collect::<Vec<_>>().join(", "));
        source
    }

    /// The source of one word of the result, from its limbs.
    fn pack(&self, word: usize) -> String {
        let overlapping =
            (0..self.limbs).filter(|i| (i + 1) * self.width > 64 * word && i * self.width < 64 * (word + 1));
        let parts = overlapping.map(|i| match (i * self.width).checked_sub(64 * word) {
            Some(up) => format!("(r{i} << {up})"),
            None => format!("(r{i} >> {})", 64 * word - i * self.width),
        });
        parts.collect::<Vec<_>>().join(" | ")
    }
}
