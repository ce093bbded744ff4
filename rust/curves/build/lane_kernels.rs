//! Montgomery multiplication of four elements at once, on signed 28-bit limbs.
//!
//! The product and the reduction are separate kernels, so that a sum of products is reduced once.

use num_bigint::BigInt;

use crate::columns::{Diagonal, indices, pairs};
use crate::{digits, emit, montgomery_factor};

const WIDTH: usize = 28;
/// Bits of R above p, which let values grow to many times p between multiplications.
const HEADROOM: usize = 11;
/// V8 schedules a long sum so late that its terms spill. A store after this many products pins it in place.
fn pin_every() -> usize {
    std::env::var("PIN").ok().and_then(|v| v.parse().ok()).unwrap_or(2)
}

pub fn generate(name: &str, p: &BigInt) -> String {
    println!("cargo::rerun-if-env-changed=PIN");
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
            #[inline(never)] fn product(a: &Self::Limbs, b: &Self::Limbs) -> Self::Columns {{ {product} }}
            #[inline(never)] fn reduce(t: &Self::Columns) -> Self::Limbs {{ {reduce} }}
        }}",
        columns = 2 * limbs - 1,
        one = power_of_two(limbs * WIDTH),
        modulus = digits(p, WIDTH, limbs),
        from_words = power_of_two(2 * limbs * WIDTH - word_bits),
        to_words = power_of_two(word_bits),
        product = product(limbs),
        reduce = reduce(p, limbs),
    )
}

fn accumulate(source: &mut String, products: impl Iterator<Item = String>) {
    for (count, product) in products.enumerate() {
        emit!(source, "let sum = sum.wrapping_add({product});");
        if (count + 1) % pin_every() == 0 {
            emit!(source, "sum.pin(&mut pin);");
        }
    }
}

fn product(limbs: usize) -> String {
    let mut source = String::from("let mut pin = MaybeUninit::uninit();\n");
    let mut diagonal = Diagonal::new(&mut source, "d", "Wide::splat(0)", 0);
    for k in 0..2 * limbs - 1 {
        diagonal.slide(&mut source, indices(k, limbs), |i| format!("a[{i}].load().mul_wide(b[{i}].load())"));
        emit!(source, "let sum = d;");
        let products = pairs(k, indices(k, limbs))
            .map(|(i, j)| format!("(a[{i}].load() - a[{j}].load()).mul_wide(b[{j}].load() - b[{i}].load())"));
        accumulate(&mut source, products);
        emit!(source, "let t{k} = sum;");
    }
    emit!(source, "[{}]", (0..2 * limbs - 1).map(|k| format!("t{k}, ")).collect::<String>());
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
        diagonal.slide(&mut source, known.clone(), |i| format!("m{i}.mul_wide({})", constant(p[i])));
        emit!(source, "let sum = d.wrapping_add(t[{k}].load());");
        let first = (1..limbs).contains(&k).then(|| format!("m0.mul_wide({})", constant(p[k])));
        let others = pairs(k, known).map(|(i, j)| format!("(m{i} - m{j}).mul_wide({})", constant(p[j] - p[i])));
        accumulate(&mut source, first.into_iter().chain(others.collect::<Vec<_>>().into_iter().rev()));
        emit!(source, "let sum = sum.wrapping_add(carry);");
        let mask = constant((1 << WIDTH) - 1);
        if k < limbs {
            emit!(
                source,
                "let m{k} = (sum.narrow() * {}) & {mask};",
                constant(montgomery_factor(modulus, WIDTH) as i64)
            );
            emit!(source, "let sum = sum.wrapping_add(m{k}.mul_wide({}));", constant(p[0]));
        } else {
            emit!(source, "let r{} = sum.narrow() & {mask};", k - limbs);
        }
        emit!(source, "let carry = sum >> {WIDTH};");
    }
    emit!(source, "[{}carry.narrow()]", (0..limbs - 1).map(|i| format!("r{i}, ")).collect::<String>());
    let table = table.into_inner();
    format!("static CONSTANTS: [Lanes; {}] = splat_all({table:?});\n{source}", table.len())
}
