//! Montgomery multiplication of four elements at once, on signed 28-bit limbs.
//!
//! The products and the reduction are separate kernels, so that a sum of products is reduced once.
//! `LaneKernels` in `src/lanes/quad.rs` states what each kernel takes and gives.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::BTreeSet;

use num_bigint::{BigInt, Sign};

use crate::columns::{Diagonal, PIN_EVERY, indices, pairs};
use crate::{digits, emit, kernel, lane_bounds, montgomery_factor};

pub const WIDTH: usize = 28;
/// Bits of R above p, which let values grow to many times p between multiplications.
const HEADROOM: usize = 11;

pub fn generate(name: &str, p: &BigInt) -> String {
    let limbs = (p.bits() as usize + HEADROOM).div_ceil(WIDTH);
    let word_bits = p.bits().next_multiple_of(64) as usize;
    let power_of_two = |exponent: usize| digits(&((BigInt::from(1) << exponent) % p), WIDTH, limbs);
    let reduction = Reduction::new(p, limbs);
    let lane_bounds::Bounds { most_terms, estimate_bits, reciprocal } = lane_bounds::prove(p, limbs, &reduction);
    format!(
        "impl LaneKernels for {name} {{
            type Limbs = [Lanes; {limbs}];
            type Columns = [Wide; {columns}];
            const ZERO: Self::Limbs = [Lanes::splat(0); {limbs}];
            const ONE: Self::Limbs = splat_all({one:?});
            const MODULUS: &Self::Limbs = &splat_all({modulus:?});
            const FROM_WORDS: Self::Limbs = splat_all({from_words:?});
            const TO_WORDS: Self::Limbs = splat_all({to_words:?});
            const MOST_TERMS: usize = {most_terms};
            const ESTIMATE_BITS: u32 = {estimate_bits};
            const RECIPROCAL: i32 = {reciprocal};
            #[inline(always)] fn limbs(mut limb: impl FnMut(usize) -> Lanes) -> Self::Limbs {{ [{each_limb}] }}
            #[inline(never)] fn product<'t>(a: &Self::Limbs, b: &Self::Limbs, t: &'t mut MaybeUninit<Self::Columns>)
                -> &'t mut Self::Columns {product}
            #[inline(never)] fn square<'t>(a: &Self::Limbs, t: &'t mut MaybeUninit<Self::Columns>)
                -> &'t mut Self::Columns {square}
            #[inline(never)] fn add_product(a: &Self::Limbs, b: &Self::Limbs, t: &mut Self::Columns) {add_product}
            #[inline(never)] fn reduce(t: &Self::Columns) -> Self::Limbs {reduce}
        }}",
        columns = 2 * limbs - 1,
        one = power_of_two(limbs * WIDTH),
        modulus = digits(p, WIDTH, limbs),
        from_words = power_of_two(2 * limbs * WIDTH - word_bits),
        to_words = power_of_two(word_bits),
        each_limb = (0..limbs).map(|index| format!("limb({index}), ")).collect::<String>(),
        product = kernel(initialising(product(limbs, |_| "d".into()))),
        square = kernel(initialising(square(limbs))),
        add_product = kernel(product(limbs, |k| format!("d.wrapping_add(t[{k}].load())"))),
        reduce = kernel(reduce(&reduction, limbs)),
    )
}

/// Columns that advance together, so that each limb is loaded once for all of them.
const COLUMNS_AT_ONCE: usize = 3;

/// Emits the sum of each column's pairs into `t0`, `t1`, …, which `start` declares. Each partial sum is stored in its
/// place in `t`, which pins it there: V8 would otherwise schedule the sum so late that its terms spill.
fn scan_columns(
    source: &mut String,
    limbs: usize,
    mut start: impl FnMut(&mut String, usize),
    load: impl Fn(usize) -> String,
    pair: impl Fn(usize, usize) -> String,
) {
    // SAFETY: `t` has a place for each column.
    let store = |k: usize| format!("unsafe {{ t{k}.store(t.as_mut_ptr().cast::<Wide>().add({k})) }};");
    for columns in (0..2 * limbs - 1).collect::<Vec<_>>().chunks(COLUMNS_AT_ONCE) {
        columns.iter().for_each(|&k| start(source, k));
        let pairs_of = |&k: &usize| pairs(k, indices(k, limbs));
        for k in columns.iter().filter(|k| pairs_of(k).next().is_none()) {
            emit!(source, "{}", store(*k));
        }
        let mut all_pairs: Vec<_> = columns.iter().flat_map(pairs_of).collect();
        all_pairs.sort_by_key(|&(i, j)| (i, Reverse(j)));
        let mut loaded = BTreeSet::new();
        for (i, j) in all_pairs {
            for limb in [i, j].into_iter().filter(|&limb| loaded.insert(limb)) {
                emit!(source, "{}", load(limb));
            }
            emit!(source, "let t{0} = t{0}.wrapping_add({1}); {2}", i + j, pair(i, j), store(i + j));
        }
    }
}

/// Ends a scan into a `t` that held nothing before.
fn initialising(scan: String) -> String {
    // SAFETY: the scan stores every column.
    scan + "unsafe { t.assume_init_mut() }"
}

/// Emits the columns of a·b. `first_term` gives the source of what a column starts from, in which `d` is the sum of
/// that column's diagonal products.
///
/// Each limb must be below 2³⁰ in size, so that the difference of two fits a lane. A partial sum may wrap, but each
/// finished column gains exactly Σ aᵢ·bⱼ, modulo 2⁶⁴.
fn product(limbs: usize, first_term: impl Fn(usize) -> String) -> String {
    let mut source = String::new();
    let mut diagonal = Diagonal::new(&mut source, "d", "Wide::splat(0)", 0);
    let start = |source: &mut String, k| {
        diagonal.slide(source, indices(k, limbs), |i| format!("a[{i}].load().mul_wide(b[{i}].load())"));
        emit!(source, "let t{k} = {};", first_term(k));
    };
    let load = |i| format!("let (a{i}, b{i}) = (a[{i}].load(), b[{i}].load());");
    scan_columns(&mut source, limbs, start, load, |i, j| format!("(a{i} - a{j}).mul_wide(b{j} - b{i})"));
    source
}

/// Emits the columns of a². Each limb must be below 2³⁰ in size, so that its double fits a lane. Each finished column
/// is exactly Σ aᵢ·aⱼ, modulo 2⁶⁴.
fn square(limbs: usize) -> String {
    let mut source = String::new();
    let start = |source: &mut String, k: usize| match k % 2 {
        0 => emit!(source, "let middle = a[{}].load(); let t{k} = middle.mul_wide(middle);", k / 2),
        _ => emit!(source, "let t{k} = Wide::splat(0);"),
    };
    let load = |i| format!("let a{i} = a[{i}].load();");
    scan_columns(&mut source, limbs, start, load, |i, j| format!("(a{i} + a{i}).mul_wide(a{j})"));
    source
}

/// V8 rebuilds a vector constant at every use, so a kernel loads its constants from a table instead.
#[derive(Default)]
struct Constants(RefCell<Vec<i64>>);

impl Constants {
    fn load(&self, value: i64) -> String {
        self.0.borrow_mut().push(value);
        format!("CONSTANTS[{}].load()", self.0.borrow().len() - 1)
    }

    fn declaration(self) -> String {
        let table = self.0.into_inner();
        format!("static CONSTANTS: [Lanes; {}] = splat_all({table:?});\n", table.len())
    }
}

/// Cuts `value` into limbs. The last is negative if `value` is, and the others never are.
fn signed_limbs(value: &BigInt, limbs: usize) -> Vec<i64> {
    let mut digits: Vec<i64> = digits(value, WIDTH, limbs).into_iter().map(|digit| digit as i64).collect();
    digits[limbs - 1] -= i64::from(value.sign() == Sign::Minus) << WIDTH;
    digits
}

/// The constants of [`reduce`]: n, and the limbs of p and q.
pub struct Reduction {
    factor: i64,
    pub p: Vec<i64>,
    pub q: Vec<i64>,
}

impl Reduction {
    fn new(modulus: &BigInt, limbs: usize) -> Self {
        let factor = montgomery_factor(modulus, WIDTH) as i64;
        let factor = factor - (factor >> (WIDTH - 1) << WIDTH);
        Self { factor, p: signed_limbs(modulus, limbs), q: signed_limbs(&((modulus * factor + 1) >> WIDTH), limbs) }
    }
}

/// Emits (t + a multiple of p) / R, where the multiple is chosen to clear one low limb of t at a time.
///
/// Each limb waits for the one before, so that wait is kept short. With n = −1/p mod 2²⁸, the multiple n·p is
/// 2²⁸·q − 1. Adding m times it, where m is the low limb itself, clears that limb and adds m·q to those above
/// (Orup, 1995). The last limb takes a plain multiple of p instead, which keeps the result small.
///
/// The last limb adds between 0 and p to t/R, and all the others add between 0 and (n/2²⁸)·p. Since n is taken as a
/// signed limb, that is at most p/2 in size.
fn reduce(&Reduction { factor, ref p, ref q }: &Reduction, limbs: usize) -> String {
    let last = limbs - 1;
    let constants = Constants::default();
    let times = |operand: String, value: i64| format!("({operand}).mul_wide({})", constants.load(value));

    // x86 has no signed 64-bit vector shift. Adding 2⁶³ makes a column unsigned, and its carry too large by 2³⁵.
    let mut source = String::from("let mut pin = MaybeUninit::uninit();\n");
    emit!(source, "let carry = Wide::splat(1 << {});", 63 - WIDTH);
    let mut diagonal = Diagonal::new(&mut source, "d", &format!("Wide::splat((1 << 63) - (1 << {}))", 63 - WIDTH), 1);
    for k in 0..2 * limbs - 1 {
        // Column k takes column k − 1 of m·q. The newest limb of m and its partner stay out of the pairs.
        let c = k.saturating_sub(1);
        let paired = if c < last { 1..c.max(1) } else { indices(c, last) };
        let mut products = Vec::new();
        products.extend((c > 0).then(|| times(format!("m{}", c.saturating_sub(last)), q[c.min(last)])));
        products.extend(pairs(c, paired.clone()).rev().map(|(i, j)| times(format!("m{i} - m{j}"), q[j] - q[i])));
        products.extend((k > last).then(|| times(format!("m{last}"), p[k - last])));

        emit!(source, "let sum = t[{k}].load();");
        for (count, product) in products.iter().enumerate() {
            emit!(source, "let sum = sum.wrapping_add({product});");
            if (count + 1) % PIN_EVERY == 0 {
                emit!(source, "sum.pin(&mut pin);");
            }
        }
        diagonal.slide(&mut source, paired, |i| times(format!("m{i}"), q[i]));
        emit!(source, "let sum = sum.wrapping_add(d).wrapping_add(carry);");
        if (1..=last).contains(&k) {
            emit!(source, "sum.pin(&mut pin); let sum = sum.wrapping_add({});", times(format!("m{c}"), q[0]));
        }

        let limb = if k <= last { format!("m{k}") } else { format!("r{}", k - limbs) };
        let scale = if k == last { format!(" * {}", constants.load(factor)) } else { String::new() };
        emit!(source, "let {limb} = (sum.narrow(){scale}) & {};", constants.load((1 << WIDTH) - 1));
        emit!(source, "store({limb}, &mut MaybeUninit::uninit());");
        if k == last {
            emit!(source, "let sum = sum.wrapping_add({});", times(limb, p[0]));
        }
        emit!(source, "let carry = sum >> {WIDTH};");
    }
    emit!(source, "[{}carry.narrow()]", (0..last).map(|i| format!("r{i}, ")).collect::<String>());
    constants.declaration() + &source
}
