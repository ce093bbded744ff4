//! Short bases of {(a₀, a₁, …) : Σ aᵢ·μⁱ ≡ 0 mod r}, by which a scalar is split into short parts.
//!
//! Points take two parts, for the cube root of unity μ = λ = p⁴, as in GLV. GT takes four, for μ = p, as in GLS.

use num_bigint::{BigInt, BigUint, Sign};

use crate::digits;

/// Our curves take at most 41. Any basis gives right results, since the digits are counted from its size.
const MOST_SWEEPS: usize = 1000;

type Vector = Vec<BigInt>;

fn dot(u: &Vector, v: &Vector) -> BigInt {
    u.iter().zip(v).map(|(a, b)| a * b).sum()
}

/// Lagrange's reduction of each pair of vectors in turn, until no vector can shorten another.
fn shorten(mut basis: Vec<Vector>) -> Vec<Vector> {
    let size = basis.len();
    for _ in 0..MOST_SWEEPS {
        let before = basis.clone();
        for (i, j) in (0..size).flat_map(|i| (0..size).map(move |j| (i, j))).filter(|(i, j)| i != j) {
            let (u, v) = (&basis[i], &basis[j]);
            // The nearest integer to q is trunc(2q) − trunc(q).
            let multiple = dot(u, v) * 2_u8 / dot(v, v) - dot(u, v) / dot(v, v);
            let shorter = u.iter().zip(v).map(|(a, b)| a - &multiple * b).collect();
            if dot(&shorter, &shorter) < dot(u, u) {
                basis[i] = shorter;
            }
        }
        if basis == before {
            break;
        }
    }
    basis
}

fn cofactor(matrix: &[Vector], row: usize, column: usize) -> BigInt {
    let mut minor = matrix.to_vec();
    minor.remove(row);
    minor.iter_mut().for_each(|vector| _ = vector.remove(column));
    if (row + column).is_multiple_of(2) { determinant(&minor) } else { -determinant(&minor) }
}

fn determinant(matrix: &[Vector]) -> BigInt {
    let expanded = |top: &Vector| top.iter().enumerate().map(|(at, entry)| entry * cofactor(matrix, 0, at)).sum();
    matrix.first().map_or(1.into(), expanded)
}

/// A lattice's constant. `spare_bits` is what its digits must hold beyond the size of a part.
fn lattice(name: &str, root: &BigInt, r: &BigInt, size: usize, spare_bits: u64) -> String {
    let vector = |index: usize| {
        let mut vector = vec![BigInt::ZERO; size];
        vector[index] = 1.into();
        vector[0] = if index == 0 { r.clone() } else { -(root.pow(index as u32) % r) };
        vector
    };
    let basis = shorten((0..size).map(vector).collect());
    let words = 2 * r.bits().div_ceil(64) as usize;

    // By Cramer's rule, (1, 0, …) takes each vector times its first cofactor, over the determinant.
    let rows = basis.iter().enumerate().map(|(row, vector)| {
        let coordinate = (cofactor(&basis, row, 0) << (32 * words)) / determinant(&basis);
        assert!(coordinate.bits() <= 32 * words as u64, "a coordinate is not below 1");
        // Each vector is turned so that its coordinate is positive.
        let sign = if coordinate.sign() == Sign::Minus { -1 } else { 1 };
        let in_words = |value: &BigInt| format!("&{:?}", digits(&(value * sign), 32, words));
        let entries = vector.iter().map(in_words).collect::<Vec<_>>().join(", ");
        let parities: Vec<_> = (0..size).map(|column| u8::from(cofactor(&basis, row, column).bit(0))).collect();
        let coordinate = in_words(&coordinate);
        format!("LatticeVector {{ coordinate: {coordinate}, parities: {parities:?}, entries: [{entries}] }}")
    });
    let rows = rows.collect::<Vec<_>>().join(", ");

    // A split rounds each coordinate down by less than 3/2, and making the parts odd may add 1 to it. So a part of a
    // scalar is below 3/2 of the sum of the sizes of its entries.
    assert!(r.bits() < 32 * words as u64, "a coordinate could be off by more than 1/2");
    let bound = |part: usize| basis.iter().map(|vector| vector[part].magnitude() * 3_u8).sum::<BigUint>() / 2_u8;
    let windows = ((0..size).map(|part| bound(part).bits()).fold(0, u64::max) + spare_bits).div_ceil(5);
    format!("pub const {name}: Lattice<{size}> = Lattice::new([{rows}], {windows});")
}

/// Points also take Booth's digits, which need a bit for the sign. GT takes only sums of ±2ⁱ, which need none.
pub fn generate(p: &BigInt, r: &BigInt) -> String {
    lattice("LATTICE", &p.pow(4), r, 2, 1) + &lattice("TARGET_LATTICE", p, r, 4, 0)
}
