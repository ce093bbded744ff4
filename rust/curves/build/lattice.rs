//! A short basis of {(a, b) : a + b·λ ≡ 0 mod r} for the cube root of unity λ = p⁴, as in GLV.

use num_bigint::{BigInt, Sign};

use crate::digits;

type Vector = [BigInt; 2];

fn dot(u: &Vector, v: &Vector) -> BigInt {
    &u[0] * &v[0] + &u[1] * &v[1]
}

/// Lagrange's reduction, which gives the shortest basis of the lattice that `u` and `v` span.
fn shorten(mut u: Vector, mut v: Vector) -> [Vector; 2] {
    loop {
        // The nearest integer to q is trunc(2q) − trunc(q).
        let multiple = dot(&u, &v) * 2_u8 / dot(&v, &v) - dot(&u, &v) / dot(&v, &v);
        u = [&u[0] - &multiple * &v[0], &u[1] - &multiple * &v[1]];
        if dot(&u, &u) >= dot(&v, &v) {
            return [u, v];
        }
        (u, v) = (v, u);
    }
}

pub fn generate(p: &BigInt, r: &BigInt) -> String {
    let lambda = p.pow(4) % r;
    let [u, v] = shorten([r.clone(), 0.into()], [-lambda, 1.into()]);
    let determinant = &u[0] * &v[1] - &u[1] * &v[0];

    let words = 2 * r.bits().div_ceil(64) as usize;

    // (k, 0) = k·(v₁/det)·u − k·(u₁/det)·v. Each vector is turned so that its coordinate is positive.
    let coordinates = [(&v[1] << (32 * words)) / &determinant, (-&u[1] << (32 * words)) / &determinant];
    let rows = coordinates.iter().zip([&u, &v]).map(|(coordinate, vector): (&BigInt, _)| {
        let sign = if coordinate.sign() == Sign::Minus { -1 } else { 1 };
        let [coordinate, a, b] = [coordinate, &vector[0], &vector[1]].map(|value| digits(&(value * sign), 32, words));
        format!("LatticeVector {{ coordinate: &{coordinate:?}, entries: [&{a:?}, &{b:?}] }}")
    });

    // A split rounds each coordinate down by less than 3/2, and making the halves odd may add 1 to it. So a half of a
    // scalar is below 3/2·(|u| + |v|) in size, and its digits need one more bit for the sign.
    assert!(r.bits() < 32 * words as u64, "a coordinate could be off by more than 1/2");
    let bits = [0, 1].map(|half| ((u[half].magnitude() + v[half].magnitude()) * 3_u8 / 2_u8).bits() + 1);
    let windows = bits[0].max(bits[1]).div_ceil(5);
    format!("pub const LATTICE: Lattice = Lattice::new([{}], {windows});", rows.collect::<Vec<_>>().join(", "))
}
