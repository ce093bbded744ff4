use abke_circuit::{Builder, Integer, Sum};
use abke_wire::block_on;

use crate::{Built, inputs};

const OFFSETS: [i64; 4] = [0, -4, -11, 5];

/// Three bits from input `first` on, above `offset`.
fn number(first: usize, offset: i64) -> Integer {
    Integer::in_range(inputs(first..first + 3), offset.into(), &(offset + 7).into())
}

fn each_pair(check: impl Fn(&Integer, &Integer, &dyn Fn(u64) -> (i64, i64))) {
    for (p, q) in OFFSETS.into_iter().flat_map(|p| OFFSETS.map(|q| (p, q))) {
        check(&number(0, p), &number(3, q), &|bits| (p + (bits & 7) as i64, q + (bits >> 3) as i64));
        check(&number(0, p), &number(0, p), &|bits| (p + (bits & 7) as i64, p + (bits & 7) as i64));
        check(&number(0, p), &Integer::constant(q.into()), &|bits| (p + (bits & 7) as i64, q));
        check(&Integer::constant(p.into()), &number(0, q), &|bits| (p, q + (bits & 7) as i64));
    }
}

#[test]
fn compares_every_small_pair() {
    each_pair(|a, b, values| {
        let at_least = Built::new(6, |builder| a.at_least(b, builder));
        let equals = Built::new(6, |builder| a.equals(b, builder));
        for bits in 0..64 {
            let (x, y) = values(bits);
            assert_eq!((at_least.run(bits), equals.run(bits)), (x >= y, x == y), "{x}, {y}");
        }
    });
}

fn check_operation(apply: fn(&mut Sum, &Integer, &Integer, &mut Builder), expected: fn(i64, i64) -> i64) {
    each_pair(|a, b, values| {
        for bits in 0..64 {
            let (x, y) = values(bits);
            let is_exact = Built::new(6, |builder| {
                let mut sum = Sum::default();
                apply(&mut sum, a, b, builder);
                sum.finish(builder).equals(&Integer::constant(expected(x, y).into()), builder)
            });
            for other in 0..64 {
                let (u, v) = values(other);
                assert_eq!(is_exact.run(other), expected(u, v) == expected(x, y), "{x}, {y} against {u}, {v}");
            }
        }
    });
}

#[test]
fn adds_subtracts_and_multiplies_every_small_pair() {
    check_operation(|sum, a, b, builder| [a, b].into_iter().for_each(|term| sum.add(term, builder)), |x, y| x + y);
    check_operation(
        |sum, a, b, builder| {
            sum.add(a, builder);
            sum.subtract(b, builder);
        },
        |x, y| x - y,
    );
    check_operation(|sum, a, b, builder| block_on(sum.add_product(a, b, builder)).unwrap(), |x, y| x * y);
}

#[test]
fn comparing_and_adding_take_one_and_a_bit() {
    let (a, b) = (Integer::unsigned(inputs(0..32)), Integer::unsigned(inputs(32..64)));
    assert_eq!(Built::new(64, |builder| a.at_least(&b, builder)).and_gates(), 32);
    assert_eq!(Built::new(64, |builder| a.equals(&b, builder)).and_gates(), 31);
    assert_eq!(Built::new(64, |builder| a.at_least(&Integer::constant(12_345.into()), builder)).and_gates(), 31);
    let carry = Built::new(64, |builder| {
        let mut sum = Sum::default();
        sum.add(&a, builder);
        sum.add(&b, builder);
        sum.finish(builder).at_least(&Integer::constant((1u64 << 32).into()), builder)
    });
    assert_eq!(carry.and_gates(), 32);
}
