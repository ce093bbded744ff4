//! RFC 9380's maps from a field to a curve. Each finds a few candidates for x, and takes the first on the curve.

use ark_ff::{AdditiveGroup as _, Field};

use super::{Model, Point, Triple};
use crate::field::{Coordinate, invert_all};

/// For each u, the point on y² = g(x) at the first of its candidates that has one, with the sign of u.
fn first_on_curve<F: Coordinate, const N: usize>(
    elements: &[F],
    candidates: &[[F; N]],
    g: impl Fn(F) -> F,
) -> Vec<[F; 2]> {
    let mut points = vec![None; elements.len()];
    for round in 0..N {
        let open = candidates.iter().enumerate().filter(|&(index, _)| points[index].is_none());
        let open: Vec<(usize, F)> = open.map(|(index, xs)| (index, xs[round])).collect();
        let squares: Vec<F> = open.iter().map(|&(_, x)| g(x)).collect();
        for ((index, x), root) in open.into_iter().zip(F::square_roots(&squares)) {
            points[index] = root.map(|y| [x, if y.sign() == elements[index].sign() { y } else { -y }]);
        }
    }
    points.into_iter().flatten().collect()
}

/// The simplified Shallue–van de Woestijne–Ulas map (§6.6.2) to y² = x³ + ax + b, then an isogeny to our curve.
pub struct Swu<F> {
    pub a: F,
    pub b: F,
    pub z: F,
    /// The numerator and denominator of x, then of y. Constant terms come first.
    pub isogeny: [Vec<F>; 4],
}

impl<F: Coordinate> Swu<F> {
    pub fn map<M: Model<Base = F>>(&self, elements: &[F]) -> Vec<Point<M>>
    where
        F: Triple<M>,
    {
        let Self { a, b, z, .. } = *self;
        // With t = Zu², x₁ = −(b/a)(1 + 1/(t² + t)), or b/(Za) where that fails, and x₂ = t·x₁.
        let ts: Vec<F> = elements.iter().map(|u| z * u.square()).collect();
        let sums: Vec<F> = ts.iter().map(|t| t.square() + t).collect();
        let denominators: Vec<F> = sums.iter().map(|&sum| a * if sum == F::ZERO { z } else { -sum }).collect();
        let firsts = invert_all(&denominators).into_iter().zip(sums).map(|(inverse, sum)| b * (sum + F::ONE) * inverse);
        let candidates: Vec<[F; 2]> = firsts.zip(ts).map(|(x, t)| [x, t * x]).collect();
        let points = first_on_curve(elements, &candidates, |x| (x.square() + a) * x + b);
        points.into_iter().map(|point| self.apply_isogeny(point)).collect()
    }

    fn apply_isogeny<M: Model<Base = F>>(&self, [x, y]: [F; 2]) -> Point<M>
    where
        F: Triple<M>,
    {
        let evaluate =
            |polynomial: &Vec<F>| polynomial.iter().rev().fold(F::ZERO, |sum, coefficient| sum * x + coefficient);
        let [x_over, x_under, y_over, y_under] = self.isogeny.each_ref().map(evaluate);
        let z = x_under * y_under;
        if z == F::ZERO { Point::infinity() } else { Point::new(x_over * y_under, y * y_over * x_under, z) }
    }
}

/// The Shallue–van de Woestijne map (§6.6.1), with the Z that appendix H.1 finds for the curve.
pub fn svdw<M: Model>(elements: &[M::Base], z: i8) -> Vec<Point<M>> {
    let (one, z) = (M::Base::ONE, M::Base::from(z));
    let g = |x: M::Base| x.square() * x + M::B;
    let (g_of_z, slope) = (g(z), z.square().double() + z.square());
    let root = M::Base::square_roots(&[-g_of_z * slope])[0].unwrap_or_default();
    let root = if root.sign() { -root } else { root };

    let ts: Vec<M::Base> = elements.iter().map(|u| u.square() * g_of_z).collect();
    let denominators: Vec<M::Base> =
        [one.double(), slope].into_iter().chain(ts.iter().map(|t| one - t.square())).collect();
    let inverses = invert_all(&denominators);
    let (middle, factor) = (-z * inverses[0], g_of_z * inverses[1]);
    let candidates = elements.iter().zip(ts).zip(&inverses[2..]).map(|((&u, t), inverse)| {
        let offset = u * (one - t) * inverse * root;
        [middle - offset, middle + offset, z - ((one + t).square() * inverse).double().square() * factor]
    });
    first_on_curve(elements, &candidates.collect::<Vec<_>>(), g).into_iter().map(Point::from_affine).collect()
}
