//! Waters's scheme, and Agrawal and Chase's, which is Waters's with one coin shared among many rows.
//!
//! ```text
//! key      K = [α − r·b]    K′ = [r]                            K_att = r·B_att
//! header   C′ = [s]         C₁ⱼ = λⱼ·B + s_τ(j)·B_ρ(j)          C₂ₗ = [sₗ]
//! A^s   =  e(C′, K)    ·    e(Σ εⱼ·C₁ⱼ, K′)            /     ∏ₗ e(C₂ₗ, Σ_{τ(j) = l} εⱼ·K_ρ(j))
//! ```

use core::marker::PhantomData;

use abke_curves::{Curve, Group, Scalar};
use abke_policy::tree::Attribute;
use abke_wire::{Result, Rng};

use super::interface::{AbeScheme, Pick, Probe, PublicLayout, Secrets, Work, leading_factors};
use crate::access::Access;
use crate::bases::{Place, PublicBases};
use crate::points::{Points, Shape, add_each, combine, random_scalars, select, times_all};
use crate::product::{Factor, Sum};

const B: usize = 0;
const K_ATT: usize = 2;
const C_2: usize = 2;

/// Where an attribute's base B_att comes from.
pub trait Universe: 'static {
    const IS_LISTED: bool;
}

/// B_att is a hash to the curve, which ties the rows and K_att to one group.
pub struct Hashed;
/// B_att = `[b_att]` is in the public key.
pub struct Listed;

impl Universe for Hashed {
    const IS_LISTED: bool = false;
}

impl Universe for Listed {
    const IS_LISTED: bool = true;
}

/// C′ is in `S`, the C₁ⱼ are in `Rows` and the K_att in `Held`. What each is paired with is in the opposite group.
pub struct Waters<S, Rows, Held, U> {
    shares_coins: bool,
    placement: PhantomData<(S, Rows, Held, U)>,
}

impl<S, Rows, Held, U: Universe> Waters<S, Rows, Held, U> {
    /// Each row has a coin of its own: τ(j) = j.
    pub const WAT11: Self = Self { shares_coins: false, placement: PhantomData };
    /// τ(j) counts the earlier rows with j's attribute. Two such rows under one coin would give away λᵢ·B − λⱼ·B.
    pub const AC17: Self = Self { shares_coins: true, placement: PhantomData };

    fn tau(&self, access: &Access, row: usize) -> usize {
        if self.shares_coins { access.occurrences[row] } else { row }
    }

    fn coin_count(&self, access: &Access) -> usize {
        (0..access.rows.len()).map(|row| self.tau(access, row) + 1).max().unwrap_or(0)
    }

    /// B_att for each attribute, in the group `P`.
    async fn attribute_bases<C: Curve, P: Place<C>>(
        public: &PublicBases<C>,
        attributes: &[Attribute],
    ) -> Result<Vec<P::Point>> {
        if U::IS_LISTED {
            Ok(select(&P::bases(public).listed, &public.positions(attributes)?))
        } else {
            Ok(P::bases(public).standard.hash(attributes).await)
        }
    }

    /// kᵢ·B_att for each attribute, in the group `P`.
    async fn times_bases<C: Curve, P: Place<C>>(
        public: &PublicBases<C>,
        attributes: &[Attribute],
        scalars: &[C::Scalar],
    ) -> Result<Vec<P::Point>> {
        let bases = Self::attribute_bases::<C, P>(public, attributes).await?;
        Ok(P::bases(public).standard.recurring.times(&bases, scalars).await)
    }
}

impl<C: Curve, S: Place<C>, Rows: Place<C>, Held: Place<C>, U: Universe> AbeScheme<C> for Waters<S, Rows, Held, U> {
    fn public_layout(&self) -> PublicLayout {
        let listed_in = U::IS_LISTED.then_some([Rows::SIDE, Held::SIDE]);
        PublicLayout { common: 1, common_in: [Rows::SIDE, S::Opposite::SIDE], listed_in }
    }

    fn key_shape(&self, attributes: usize) -> Shape {
        vec![(S::Opposite::SIDE, 1), (Rows::Opposite::SIDE, 1), (Held::SIDE, attributes)]
    }

    fn header_shape(&self, access: &Access) -> Shape {
        vec![(S::SIDE, 1), (Rows::SIDE, access.rows.len()), (Held::Opposite::SIDE, self.coin_count(access))]
    }

    fn issue<'a>(
        &'a self,
        public: &'a PublicBases<C>,
        secrets: &'a Secrets<C::Scalar>,
        attributes: &'a [Attribute],
        rng: &'a mut Rng,
    ) -> Work<'a, Points<C>> {
        Box::pin(async move {
            let r = C::Scalar::random(rng);
            let k = S::Opposite::bases(public).generator().times(&[secrets.alpha - r * secrets.common[B]]).await;
            let k_prime = Rows::Opposite::bases(public).generator().times(&[r]).await;
            let k_att = if U::IS_LISTED {
                let exponents: Vec<_> = public.positions(attributes)?.iter().map(|&i| r * secrets.listed[i]).collect();
                Held::bases(public).generator().times(&exponents).await
            } else {
                Self::times_bases::<C, Held>(public, attributes, &vec![r; attributes.len()]).await?
            };
            Ok(Points(vec![S::Opposite::column(k), Rows::Opposite::column(k_prime), Held::column(k_att)]))
        })
    }

    fn blank_key<'a>(
        &'a self,
        public: &'a PublicBases<C>,
        attributes: &'a [Attribute],
        rng: &'a mut Rng,
    ) -> Work<'a, Points<C>> {
        Box::pin(async move {
            let r = C::Scalar::random(rng);
            let k = vec![S::Opposite::bases(public).common[B].point * -r];
            let k_prime = Rows::Opposite::bases(public).generator().times(&[r]).await;
            // With combs, later calls would show by their time which of the listed attributes this key holds.
            let k_att = times_all(&Self::attribute_bases::<C, Held>(public, attributes).await?, &r).await;
            Ok(Points(vec![S::Opposite::column(k), Rows::Opposite::column(k_prime), Held::column(k_att)]))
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
            let s_l = random_scalars(self.coin_count(access), coins);
            let s_tau: Vec<_> = (0..shares.len()).map(|row| s_l[self.tau(access, row)]).collect();
            let blinds = Self::times_bases::<C, Rows>(public, &access.rows, &s_tau).await?;

            let c_prime = S::bases(public).generator().times(&[s]).await;
            let c_1 = add_each(&Rows::bases(public).common[B].times(shares).await, &blinds).await;
            let c_2 = Held::Opposite::bases(public).generator().times(&s_l).await;
            Ok(Points(vec![S::column(c_prime), Rows::column(c_1), Held::Opposite::column(c_2)]))
        })
    }

    fn factors(&self, access: &Access, picks: &[Pick<C::Scalar>]) -> Vec<Factor<C::Scalar>> {
        let mut by_coin = vec![Vec::new(); self.coin_count(access)];
        for pick in picks {
            by_coin[self.tau(access, pick.row)].push((pick.attribute, -pick.weight));
        }
        let mut factors = leading_factors(picks.iter().map(|pick| (pick.row, pick.weight)));
        for (coin, terms) in by_coin.into_iter().enumerate().filter(|(_, terms)| !terms.is_empty()) {
            factors.push(Factor { header: Sum::point(C_2, coin), key: Sum { column: K_ATT, terms } });
        }
        factors
    }

    /// e(\[1\], K) · e(B + Σ cᵢ·Bᵢ, K′) / e(\[1\], Σ cᵢ·Kᵢ).
    fn probe<'a>(
        &'a self,
        public: &'a PublicBases<C>,
        attributes: &'a [Attribute],
        rng: &'a mut Rng,
    ) -> Work<'a, Probe<C>> {
        Box::pin(async move {
            let c = random_scalars(attributes.len(), rng);
            let blind = combine(&Self::attribute_bases::<C, Rows>(public, attributes).await?, &c).await;
            let header = Points(vec![
                S::column(vec![Group::generator()]),
                Rows::column(vec![Rows::bases(public).common[B].point + blind]),
                Held::Opposite::column(vec![Group::generator()]),
            ]);
            let mut factors = leading_factors([(0, C::Scalar::ONE)]);
            factors.push(Factor { header: Sum::point(C_2, 0), key: Sum::of(K_ATT, c.iter().map(|&c| -c).enumerate()) });
            Ok((header, factors))
        })
    }
}
