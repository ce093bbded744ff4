//! One element of Fp12 = Fp4[w]/(w³ − s), spread over the lanes of three vectors.
//!
//! Each operation takes coefficients within 1.5p of zero and leaves them so, which lets any of them follow any other.

use core::array::from_fn;

use ark_ff::{Field, Fp6};

use super::quartic::{Factor, Quartic, conjugate, first_half, second_half};
use super::{Engine, Fq2, Fq12};
use crate::field::Ring;
use crate::lanes::{Batch, Quad};
use crate::simd::Lanes;

/// The coefficients of w⁰, w¹ and w².
#[derive(Clone, Copy)]
pub struct Spread<E: Engine>(pub(super) [Quartic<E>; 3]);

impl<E: Engine> Spread<E> {
    pub fn one() -> Self {
        let one = Quad::unit().permuted(|limb| limb.shuffle::<0, 4, 4, 4>(Lanes::splat(0)));
        Self([one, Quad::nought(), Quad::nought()].map(Quartic))
    }

    /// arkworks nests Fp12 as (w⁰, w², w⁴) + (w¹, w³, w⁵), and the halves of part k belong to wᵏ and wᵏ⁺³.
    #[inline(never)]
    pub fn gather(value: &Fq12<E>) -> Self {
        let (even, odd) = (&value.c0, &value.c1);
        let halves = [(&even.c0, &odd.c1), (&odd.c0, &even.c2), (&even.c1, &odd.c2)];
        Self(halves.map(|(u, v)| Quartic(Quad::gather([&u.c0, &u.c1, &v.c0, &v.c1]))))
    }

    #[inline(never)]
    pub fn scatter(&self) -> Fq12<E> {
        let halves = |[a, b, c, d]: [E::Fq; 4]| (Fq2::<E>::new(a, b), Fq2::<E>::new(c, d));
        let [(w0, w3), (w1, w4), (w2, w5)] = self.0.each_ref().map(|part| halves(part.0.scatter()));
        Fq12::<E>::new(Fp6::new(w0, w2, w4), Fp6::new(w1, w3, w5))
    }

    #[inline(never)]
    pub fn times(&self, other: &Self) -> Self {
        let (a, b) = (&self.0, &other.0);
        Self::karatsuba(|k| a[k].times(&b[k]), |j, k| a[j].plus(&a[k]).times(&b[j].plus(&b[k])))
    }

    #[inline(never)]
    pub fn squared(&self) -> Self {
        let a = &self.0;
        Self::karatsuba(|k| a[k].squared(), |j, k| a[j].plus(&a[k]).squared())
    }

    /// a·b, from each aₖ·bₖ and each (aⱼ + aₖ)(bⱼ + bₖ).
    #[inline(always)]
    fn karatsuba(of_part: impl Fn(usize) -> Quartic<E>, of_sum: impl Fn(usize, usize) -> Quartic<E>) -> Self {
        let plain = [of_part(0), of_part(1), of_part(2)];
        let crossed = |j: usize, k: usize| {
            Quartic::<E>(Quad::linear([&of_sum(j, k).0, &plain[j].0, &plain[k].0], |[sum, a, b]| sum - a - b))
        };
        Self([
            plain[0].plus(&crossed(1, 2).times_s()).shrunk(),
            crossed(0, 1).plus(&plain[2].times_s()).shrunk(),
            crossed(0, 2).plus(&plain[1]).shrunk(),
        ])
    }

    /// This times the line whose g is a + b·s, where `line` holds a and b.
    #[inline(never)]
    pub fn times_line(&self, line: &Quad<E::Fq>) -> Self {
        let (a, b) = (Factor::new(line, first_half), Factor::new(line, second_half));
        let f = &self.0;
        let times_g = |part: &Quartic<E>| Quartic::sum_of_two(part, &a, &part.times_s(), &b);
        let g = &[times_g(&f[0]), times_g(&f[1]), times_g(&f[2])];
        let (kept, moved) = if E::TWIST_MULTIPLIES { (f, g) } else { (g, f) };
        // Times w, each part moves up one place, and the last comes round with a factor s.
        Self([
            kept[0].plus(&moved[2].times_s()).shrunk(),
            kept[1].plus(&moved[0]).shrunk(),
            kept[2].plus(&moved[1]).shrunk(),
        ])
    }

    /// The power p⁶, which negates w.
    #[inline(never)]
    pub fn conjugate(&self) -> Self {
        let [a, b, c] = &self.0;
        Self([a.0.permuted(conjugate), b.0.permuted(|limb| -conjugate(limb)), c.0.permuted(conjugate)].map(Quartic))
    }

    /// The map to the power pⁿ. It conjugates each coefficient in Fp2 n times, then multiplies it by a constant. The
    /// constants are found by applying arkworks' map to the element whose coefficients are all 1.
    pub fn frobenius_map(n: usize) -> impl Fn(&Self) -> Self {
        let ones = Fp6::new(Field::ONE, Field::ONE, Field::ONE);
        let factors = Self::gather(&Fq12::<E>::new(ones, ones).frobenius_map(n));
        let factors = factors.0.each_ref().map(|part| Factor::new(&part.0, |limb| limb));
        move |value| {
            Self(from_fn(|k| {
                let part =
                    value.0[k].0.permuted(|limb| if n % 2 == 1 { limb.shuffle::<0, 5, 2, 7>(-limb) } else { limb });
                Quartic(part).halves_times(&factors[k])
            }))
        }
    }

    #[inline(never)]
    pub fn frobenius(&self, n: usize) -> Self {
        Self::frobenius_map(n)(self)
    }

    /// See [`Batch::pick`].
    #[inline(always)]
    pub fn pick<'a, const COUNT: usize>(masks: &[Lanes; COUNT], candidate: impl Fn(usize) -> &'a Self) -> Self {
        Self(core::array::from_fn(|part| Quartic(Quad::pick(masks, |index| &candidate(index).0[part].0))))
    }
}
