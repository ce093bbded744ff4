//! Montgomery multiplication of one element, on arkworks' 64-bit words.
//!
//! WebAssembly has no 64×64→128 multiplication, so operands are cut into limbs whose column sums fit 64 bits.
//! The limbs span more bits than the words; shifting one operand up by the difference keeps arkworks' R.
//! `WordKernels` in `src/field/fast.rs` states what each kernel takes and gives.

use num_bigint::BigInt;

use crate::columns::{Diagonal, PIN_EVERY, indices, pairs};
use crate::{digits, emit, kernel, montgomery_factor};

struct Radix {
    words: usize,
    limbs: usize,
    width: usize,
    modulus: Vec<u64>,
    factor: u64,
}

/// A variable that adds to a column, and the most that it can hold.
type Term = (&'static str, u128);

pub fn generate(name: &str, p: &BigInt) -> String {
    let words = p.bits().div_ceil(64) as usize;
    let (limbs, width) = if words == 6 { (13, 30) } else { (9, 29) };
    let radix = Radix { words, limbs, width, modulus: digits(p, width, limbs), factor: montgomery_factor(p, width) };
    let element = format!("[u64; {words}]");
    format!(
        "#[derive(Clone, Copy)] pub struct {name};
        impl WordKernels<{words}> for {name} {{
            #[inline(always)] fn mul(a: &{element}, b: &{element}) -> {element} {}
            #[inline(always)] fn square(a: &{element}) -> {element} {}
            #[inline(always)] fn mul_add(a: [&{element}; 2], b: [&{element}; 2]) -> {element} {}
        }}",
        kernel(radix.mul()),
        kernel(radix.square()),
        kernel(radix.mul_add()),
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
            vec![("t", self.column_bound(k))]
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
            vec![("t", self.column_bound(k) << odd)]
        })
    }

    /// Emits (a₀·b₀ + a₁·b₁)/R. The two products take a SIMD lane each, and share one reduction. A lane's partial sums
    /// may wrap, but its finished column is at most [`Self::column_bound`].
    ///
    /// Limbs and sums go through memory in a fixed order, which spills less than V8's own schedule.
    fn mul_add(&self) -> String {
        let mut source = String::from("let mut pin = MaybeUninit::uninit();\n");
        for (operand, shift) in [("a", self.shift()), ("b", 0)] {
            let word = |word| format!("Pair::new({operand}[0][{word}], {operand}[1][{word}]), ");
            emit!(source, "let {operand} = [{}];", (0..self.words).map(word).collect::<String>());
            for i in 0..self.limbs {
                emit!(source, "let limb = {}.narrow() & Lanes::splat({});", self.limb(operand, i, shift), self.mask());
                emit!(source, "let mut place = MaybeUninit::uninit(); let {operand}{i} = store(limb, &mut place);");
            }
        }
        let mut diagonal = Diagonal::new(&mut source, "d", "Pair::new(0, 0)", 0);
        for k in 0..2 * self.limbs - 1 {
            diagonal.slide(&mut source, indices(k, self.limbs), |i| format!("a{i}.load().mul_low(b{i}.load())"));
            emit!(source, "let t = d;");
            for (count, (i, j)) in pairs(k, indices(k, self.limbs)).enumerate() {
                emit!(
                    source,
                    "let t = t.wrapping_add((a{i}.load() - a{j}.load()).mul_low(b{j}.load() - b{i}.load()));"
                );
                if (count + 1) % PIN_EVERY == 0 {
                    emit!(source, "store(t, &mut pin);");
                }
            }
            emit!(source, "let mut place = MaybeUninit::uninit(); let column{k} = store(t, &mut place);");
        }
        self.reduce(source, |source, k| {
            emit!(source, "let [t, u] = Pair::load(column{k});");
            vec![("t", self.column_bound(k)), ("u", self.column_bound(k))]
        })
    }

    /// Interleaves the reduction with the columns that `column` emits, each with the most that it can hold.
    ///
    /// Those bounds are followed through every sum, so the build fails if one could pass 64 bits. For a product t, the
    /// result is at least t/R and below t/R + p.
    fn reduce(&self, mut source: String, mut column: impl FnMut(&mut String, usize) -> Vec<Term>) -> String {
        let (limbs, width, mask, p) = (self.limbs, self.width, self.mask(), &self.modulus);
        let mut carry_bound = 0;
        emit!(source, "let carry = 0u64;");
        for k in 0..2 * limbs - 1 {
            let mut terms = column(&mut source, k);
            let known = indices(k, limbs).filter(|&i| i < k);
            let multiples: String = known.map(|i| format!(" + m{i} * {}", p[k - i])).collect();
            let mut bound = carry_bound + indices(k, limbs).map(|i| u128::from(mask * p[k - i])).sum::<u128>();

            // A term that would overflow the column gives its high part straight to the carry.
            let mut spilled = String::new();
            carry_bound = 0;
            let mut sum = String::from("0u64");
            while let Some((term, term_bound)) = terms.pop() {
                if bound + term_bound + u128::from(mask) < 1 << 64 {
                    sum += &format!(" + {term}");
                    bound += term_bound;
                } else {
                    sum += &format!(" + ({term} & {mask})");
                    spilled += &format!(" + ({term} >> {width})");
                    bound += u128::from(mask);
                    carry_bound += term_bound >> width;
                }
            }
            assert!(bound < 1 << 64, "column {k} overflows");
            carry_bound += bound >> width;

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
