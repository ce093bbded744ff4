//! Rouselakis and Waters's scheme, in which an attribute is a scalar x and nothing is hashed to the curve.
//!
//! ```text
//! key      K = [α − r·b]    K′ = [r]                  K₁ₐ = [rₐ·(xₐ·b₁ + b₀) + r·b′]    K₂ₐ = [rₐ]
//! header   C′ = [s]         C₁ⱼ = [λⱼ·b + sⱼ·b′]      C₂ⱼ = [sⱼ·(xⱼ·b₁ + b₀)]           C₃ⱼ = [sⱼ]
//! A^s   =  e(C′, K) · e(Σ εⱼ·C₁ⱼ, K′) · ∏ⱼ e(εⱼ·C₂ⱼ, K₂_ρ(j)) / e(εⱼ·C₃ⱼ, K₁_ρ(j))
//! ```

use core::marker::PhantomData;

use abke_curves::{Curve, Group, Scalar};
use abke_policy::tree::Attribute;
use abke_wire::{Hash, Rng};

use super::interface::{AbeScheme, C_1, C_PRIME, K_PRIME, Pick, Probe, PublicLayout, Secrets, Work, leading_factors};
use crate::access::Access;
use crate::bases::{Bases, Place, PublicBases};
use crate::points::{Points, Shape, add_each, random_scalars};
use crate::product::{Factor, Sum};

const B: usize = 0;
const B_0: usize = 1;
const B_1: usize = 2;
const B_PRIME: usize = 3;

const K_1: usize = 2;
const K_2: usize = 3;
const C_2: usize = 2;
const C_3: usize = 3;

/// The whole header is in `P`, and the whole key in the opposite group.
pub struct Rw13<P>(PhantomData<P>);

impl<P> Rw13<P> {
    pub const NEW: Self = Self(PhantomData);
}

fn x<S: Scalar>(attribute: &Attribute) -> S {
    S::random(&mut Hash::new("abke v1 attribute scalar").part(attribute.as_bytes()).stream())
}

/// kᵢ·xᵢ for each attribute.
fn times_x<S: Scalar>(scalars: &[S], attributes: &[Attribute]) -> Vec<S> {
    scalars.iter().zip(attributes).map(|(&k, attribute)| k * x(attribute)).collect()
}

/// kᵢ·(xᵢ·B₁ + B₀) for each attribute.
async fn attribute_multiples<G: Group>(bases: &Bases<G>, scalars: &[G::Scalar], attributes: &[Attribute]) -> Vec<G> {
    let slopes = bases.common[B_1].times(&times_x(scalars, attributes)).await;
    add_each(&slopes, &bases.common[B_0].times(scalars).await).await
}

impl<C: Curve, P: Place<C>> AbeScheme<C> for Rw13<P> {
    fn public_layout(&self) -> PublicLayout {
        PublicLayout { common: 4, common_in: [P::SIDE, P::Opposite::SIDE], listed_in: None }
    }

    fn key_shape(&self, attributes: usize) -> Shape {
        [1, 1, attributes, attributes].map(|count| (P::Opposite::SIDE, count)).into()
    }

    fn header_shape(&self, access: &Access) -> Shape {
        let rows = access.rows.len();
        [1, rows, rows, rows].map(|count| (P::SIDE, count)).into()
    }

    fn issue<'a>(
        &'a self,
        public: &'a PublicBases<C>,
        secrets: &'a Secrets<C::Scalar>,
        attributes: &'a [Attribute],
        rng: &'a mut Rng,
    ) -> Work<'a, Points<C>> {
        Box::pin(async move {
            let [b, b_0, b_1, b_prime] = [B, B_0, B_1, B_PRIME].map(|index| secrets.common[index]);
            let r = C::Scalar::random(rng);
            let r_att: Vec<C::Scalar> = random_scalars(attributes.len(), rng);
            let k_1 = |(&r_att, attribute)| r_att * (x::<C::Scalar>(attribute) * b_1 + b_0) + r * b_prime;
            let k_1 = r_att.iter().zip(attributes).map(k_1).collect();

            let mut columns = Vec::new();
            for exponents in [vec![secrets.alpha - r * b], vec![r], k_1, r_att] {
                columns.push(P::Opposite::column(P::Opposite::bases(public).generator().times(&exponents).await));
            }
            Ok(Points(columns))
        })
    }

    fn blank_key<'a>(
        &'a self,
        public: &'a PublicBases<C>,
        attributes: &'a [Attribute],
        rng: &'a mut Rng,
    ) -> Work<'a, Points<C>> {
        Box::pin(async move {
            let bases = P::Opposite::bases(public);
            let r = C::Scalar::random(rng);
            // Each rₐ is renewed too. Two delegates with the same rₐ could subtract their K₁ₐ, learn the difference of
            // their r·B′, and use it to move attributes from one key to the other.
            let r_att = random_scalars(attributes.len(), rng);
            let binding = vec![bases.common[B_PRIME].point * r; attributes.len()];

            let k = vec![bases.common[B].point * -r];
            let k_prime = bases.generator().times(&[r]).await;
            let k_1 = add_each(&attribute_multiples(bases, &r_att, attributes).await, &binding).await;
            let k_2 = bases.generator().times(&r_att).await;
            Ok(Points([k, k_prime, k_1, k_2].map(P::Opposite::column).into()))
        })
    }

    fn encrypt<'a>(
        &'a self,
        public: &'a PublicBases<C>,
        access: &'a Access,
        s: C::Scalar,
        shares: &'a [C::Scalar],
        coins: &'a mut Rng,
    ) -> Work<'a, Points<C>> {
        Box::pin(async move {
            let bases = P::bases(public);
            let s_j = random_scalars(shares.len(), coins);

            let c_prime = bases.generator().times(&[s]).await;
            let c_1 = add_each(&bases.common[B].times(shares).await, &bases.common[B_PRIME].times(&s_j).await).await;
            let c_2 = attribute_multiples(bases, &s_j, &access.rows).await;
            let c_3 = bases.generator().times(&s_j).await;
            Ok(Points([c_prime, c_1, c_2, c_3].map(P::column).into()))
        })
    }

    fn factors(&self, _: &Access, picks: &[Pick<C::Scalar>]) -> Vec<Factor<C::Scalar>> {
        let mut factors = leading_factors(picks.iter().map(|pick| (pick.row, pick.weight)));
        for &Pick { row, attribute, weight } in picks {
            factors.push(Factor { header: Sum::of(C_2, [(row, weight)]), key: Sum::point(K_2, attribute) });
            factors.push(Factor { header: Sum::of(C_3, [(row, -weight)]), key: Sum::point(K_1, attribute) });
        }
        factors
    }

    /// e(\[1\], K) · e(B, K′) · e(B′, Σ cᵢ·K′) · e(B₀, Σ cᵢ·K₂ᵢ) · e(B₁, Σ cᵢ·xᵢ·K₂ᵢ) / e(\[1\], Σ cᵢ·K₁ᵢ).
    fn probe<'a>(
        &'a self,
        public: &'a PublicBases<C>,
        attributes: &'a [Attribute],
        rng: &'a mut Rng,
    ) -> Work<'a, Probe<C>> {
        Box::pin(async move {
            let c: Vec<C::Scalar> = random_scalars(attributes.len(), rng);
            let total = c.iter().fold(C::Scalar::ZERO, |total, &c| total + c);
            let header = [vec![Group::generator()], P::bases(public).common_points()].map(P::column);
            let base = |index| Sum::point(C_1, index);

            let mut factors = leading_factors([(B, C::Scalar::ONE)]);
            factors.extend([
                Factor { header: base(B_PRIME), key: Sum::of(K_PRIME, [(0, total)]) },
                Factor { header: base(B_0), key: Sum::of(K_2, c.iter().copied().enumerate()) },
                Factor { header: base(B_1), key: Sum::of(K_2, times_x(&c, attributes).into_iter().enumerate()) },
                Factor { header: Sum::point(C_PRIME, 0), key: Sum::of(K_1, c.iter().map(|&c| -c).enumerate()) },
            ]);
            Ok((Points(header.into()), factors))
        })
    }
}
