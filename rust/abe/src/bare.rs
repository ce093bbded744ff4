//! The schemes as their papers give them, for the benchmarks. No shipped module has this feature.
//!
//! Nothing here is encoded or checked, so it is not safe against chosen ciphertexts.

use std::rc::Rc;

use abke_curves::{Curve, Scalar};
use abke_wire::{Result, Rng};

use crate::access::Access;
use crate::context::Context;
use crate::points::{Points, Shape, Side};
use crate::public_key::PublicKey;
use crate::secret_key::SecretKey;

/// A policy that is compiled ahead, since the papers do not time that.
#[derive(Clone)]
pub struct BarePolicy(Rc<Access>);

/// The points that hide A^s.
pub struct BareCiphertext<C: Curve> {
    policy: BarePolicy,
    points: Points<C>,
}

impl<C: Curve> PublicKey<C> {
    /// Compiles a policy that reads no date.
    pub fn compile_bare(&self, context: &Context<C>, policy: &str) -> Result<BarePolicy> {
        self.realm.compile(context, policy, None, 0).map(BarePolicy)
    }

    /// A^s for a new s, and the points from which a key that meets the policy finds it.
    pub async fn encrypt_bare(&self, policy: &BarePolicy, rng: &mut Rng) -> Result<(C::Gt, BareCiphertext<C>)> {
        let s = C::Scalar::random(rng);
        let shares = policy.0.sharing.share(s, rng).await;
        let points = self.realm.scheme.encrypt(&self.bases, &policy.0, s, &shares, rng).await?;
        Ok((self.a.pow(&s), BareCiphertext { policy: policy.clone(), points }))
    }
}

impl<C: Curve> SecretKey<C> {
    /// A^s, by the pairings alone.
    pub async fn decrypt_bare(&self, ciphertext: &BareCiphertext<C>) -> Result<C::Gt> {
        self.holder.key.product(&ciphertext.points, &self.holder.factors(&ciphertext.policy.0).await?).await
    }

    /// How many points are in G1 and in G2: of this key, and of a ciphertext under this policy.
    pub fn count_points(&self, policy: &BarePolicy) -> [[usize; 2]; 2] {
        let scheme = self.public.realm.scheme;
        let count = |shape: Shape| {
            [Side::G1, Side::G2].map(|wanted| shape.iter().filter(|(side, _)| *side == wanted).map(|(_, n)| n).sum())
        };
        [scheme.key_shape(self.holder.attributes.len()), scheme.header_shape(&policy.0)].map(count)
    }
}
