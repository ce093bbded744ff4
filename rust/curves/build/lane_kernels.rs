//! Montgomery multiplication of four elements at once, on signed 28-bit limbs.
//!
//! The product and the reduction are separate kernels, so that a sum of products is reduced once.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use num_bigint::BigInt;

use crate::columns::{Diagonal, PIN_EVERY, indices, pairs};
use crate::{digits, emit, kernel, montgomery_factor};

const WIDTH: usize = 28;
/// Bits of R above p, which let values grow to many times p between multiplications.
const HEADROOM: usize = 11;

pub fn generate(name: &str, p: &BigInt) -> String {
    let limbs = (p.bits() as usize + HEADROOM).div_ceil(WIDTH);
    let word_bits = p.bits().next_multiple_of(64) as usize;
    let power_of_two = |exponent: usize| digits(&((BigInt::from(1) << exponent) % p), WIDTH, limbs);
    format!(
        "impl LaneKernels for {name} {{
            type Limbs = [Lanes; {limbs}];
            type Columns = [Wide; {columns}];
            const ZERO: Self::Limbs = [Lanes::splat(0); {limbs}];
            const ONE: Self::Limbs = splat_all({one:?});
            const MODULUS: Self::Limbs = splat_all({modulus:?});
            const FROM_WORDS: Self::Limbs = splat_all({from_words:?});
            const TO_WORDS: Self::Limbs = splat_all({to_words:?});
            #[inline(never)] fn product(a: &Self::Limbs, b: &Self::Limbs) -> Self::Columns {product}
            #[inline(never)] fn square(a: &Self::Limbs) -> Self::Columns {square}
            #[inline(never)] fn reduce(t: &Self::Columns) -> Self::Limbs {reduce}
        }}",
        columns = 2 * limbs - 1,
        one = power_of_two(limbs * WIDTH),
        modulus = digits(p, WIDTH, limbs),
        from_words = power_of_two(2 * limbs * WIDTH - word_bits),
        to_words = power_of_two(word_bits),
        product = kernel(product(limbs)),
        square = kernel(square(limbs)),
        reduce = kernel(reduce(p, limbs)),
    )
}

/// Emits the sum of each column's pairs into `t0`, `t1`, …, which `start` declares.
/// Two columns advance together, so that each limb is loaded once for both.
fn scan_columns(
    source: &mut String,
    limbs: usize,
    mut start: impl FnMut(&mut String, usize),
    load: impl Fn(usize) -> String,
    pair: impl Fn(usize, usize) -> String,
) {
    emit!(source, "let mut pin = MaybeUninit::uninit();");
    for columns in (0..2 * limbs - 1).collect::<Vec<_>>().chunks(2) {
        columns.iter().for_each(|&k| start(source, k));
        let mut all_pairs: Vec<_> = columns.iter().flat_map(|&k| pairs(k, indices(k, limbs))).collect();
        all_pairs.sort_by_key(|&(i, j)| (i, Reverse(j)));
        let mut loaded = BTreeSet::new();
        for (count, (i, j)) in all_pairs.into_iter().enumerate() {
            for limb in [i, j].into_iter().filter(|&limb| loaded.insert(limb)) {
                emit!(source, "{}", load(limb));
            }
            emit!(source, "let t{0} = t{0}.wrapping_add({1});", i + j, pair(i, j));
            if (count / 2 + 1) % PIN_EVERY == 0 {
                emit!(source, "t{}.pin(&mut pin);", i + j);
            }
        }
    }
    emit!(source, "[{}]", (0..2 * limbs - 1).map(|k| format!("t{k}, ")).collect::<String>());
}

fn product(limbs: usize) -> String {
    let mut source = String::new();
    let mut diagonal = Diagonal::new(&mut source, "d", "Wide::splat(0)", 0);
    let start = |source: &mut String, k| {
        diagonal.slide(source, indices(k, limbs), |i| format!("a[{i}].load().mul_wide(b[{i}].load())"));
        emit!(source, "let t{k} = d;");
    };
    let load = |i| format!("let (a{i}, b{i}) = (a[{i}].load(), b[{i}].load());");
    scan_columns(&mut source, limbs, start, load, |i, j| format!("(a{i} - a{j}).mul_wide(b{j} - b{i})"));
    source
}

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

/// (t + m·p) / R, with each limb of m chosen so that its column ends in zeros.
fn reduce(modulus: &BigInt, limbs: usize) -> String {
    let p: Vec<i64> = digits(modulus, WIDTH, limbs).into_iter().map(|limb| limb as i64).collect();

    // V8 rebuilds a vector constant at every use, so the constants are loaded from a table instead.
    let table = std::cell::RefCell::new(Vec::new());
    let constant = |value: i64| {
        table.borrow_mut().push(value);
        format!("CONSTANTS[{}].load()", table.borrow().len() - 1)
    };

    // x86 has no signed 64-bit vector shift. Adding 2⁶³ makes a column unsigned, and its carry too large by 2³⁵.
    let mut source = String::from("let mut pin = MaybeUninit::uninit();\n");
    emit!(source, "let carry = Wide::splat(1 << {});", 63 - WIDTH);
    let mut diagonal = Diagonal::new(&mut source, "d", &format!("Wide::splat((1 << 63) - (1 << {}))", 63 - WIDTH), 1);
    for k in 0..2 * limbs - 1 {
        // Limb k of m is not known yet, so it and its partner, limb 0, stay out of the pairs.
        let known = indices(k, limbs).start.max(1)..limbs.min(k).max(1);
        let first = (1..limbs).contains(&k).then(|| format!("m0.mul_wide({})", constant(p[k])));
        let others = pairs(k, known.clone()).map(|(i, j)| format!("(m{i} - m{j}).mul_wide({})", constant(p[j] - p[i])));

        // The newest limb of m comes last, since it is the last to be ready.
        emit!(source, "let sum = t[{k}].load();");
        for product in first.into_iter().chain(others.collect::<Vec<_>>().into_iter().rev()) {
            emit!(source, "let sum = sum.wrapping_add({product}); sum.pin(&mut pin);");
        }
        diagonal.slide(&mut source, known, |i| format!("m{i}.mul_wide({})", constant(p[i])));
        emit!(source, "let sum = sum.wrapping_add(d).wrapping_add(carry);");
        let mask = constant((1 << WIDTH) - 1);
        if k < limbs {
            emit!(
                source,
                "let m{k} = (sum.narrow() * {}) & {mask};",
                constant(montgomery_factor(modulus, WIDTH) as i64)
            );
            emit!(source, "store(m{k}, &mut MaybeUninit::uninit());");
            emit!(source, "let sum = sum.wrapping_add(m{k}.mul_wide({}));", constant(p[0]));
        } else {
            emit!(source, "let r{0} = sum.narrow() & {mask}; store(r{0}, &mut MaybeUninit::uninit());", k - limbs);
        }
        emit!(source, "let carry = sum >> {WIDTH};");
    }
    emit!(source, "[{}carry.narrow()]", (0..limbs - 1).map(|i| format!("r{i}, ")).collect::<String>());
    let table = table.into_inner();
    format!("static CONSTANTS: [Lanes; {}] = splat_all({table:?});\n{source}", table.len())
}
