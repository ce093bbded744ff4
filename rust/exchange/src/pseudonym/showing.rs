//! N = k·B, with the proof that its k is the one in the key that a login shows.

use abke_curves::{Group, Scalar};
use abke_wire::{Digest, Hash, Reader, Result, Rng, Writer};
use zeroize::Zeroizing;

use super::equal_logs;
use super::scope::Scope;

/// What a proof is about, and is good for nothing but.
pub struct Context<'a, G> {
    /// The transcript after the offer.
    pub transcript: &'a Digest,
    /// All that the key message holds before the pseudonym.
    pub keys: &'a [u8],
    /// What the offer asked for.
    pub scope: &'a Scope,
    /// The element of the reserved bit. It is the base and not h, which is signed apart and could be scaled alone.
    pub reserved: G,
    /// k times that.
    pub y: G,
}

impl<G: Group> Context<'_, G> {
    fn challenge(&self, base: G, named: G, commitments: [G; 2]) -> G::Scalar {
        let points = G::encode([[base, named], commitments].as_flattened());
        Scalar::random(
            &mut Hash::new("abke v2 pseudonym proof").part(self.transcript).part(self.keys).part(&points).stream(),
        )
    }
}

/// N and its proof.
#[derive(Clone, Copy)]
pub struct Showing<G: Group> {
    named: G,
    challenge: G::Scalar,
    response: G::Scalar,
}

impl<G: Group> Showing<G> {
    /// The length of [`Self::write`].
    pub const BYTES: usize = G::BYTES + 2 * G::Scalar::BYTES;

    /// Proves that y and N have the one logarithm `k`.
    pub fn new(context: &Context<G>, k: &G::Scalar, rng: &mut Rng) -> Self {
        let (base, mask) = (context.scope.base(), Zeroizing::new(G::Scalar::random(rng)));
        let products = G::mul_each(&[base, context.reserved, base], &*Zeroizing::new([*k, *mask, *mask]));
        let challenge = context.challenge(base, products[0], [products[1], products[2]]);
        Self { named: products[0], challenge, response: *mask + challenge * *k }
    }

    /// Writes N, the challenge and the response.
    pub fn write(&self, writer: &mut Writer) {
        writer.raw(&G::encode(&[self.named])).raw(&self.challenge.to_bytes()).raw(&self.response.to_bytes());
    }

    /// Refuses an N outside the group: a part of small order would give one holder several pseudonyms.
    pub fn read(reader: &mut Reader) -> Result<Self> {
        let named = G::decode(reader.raw(G::BYTES)?)?[0];
        let mut scalar = || Scalar::read(reader);
        Ok(Self { named, challenge: scalar()?, response: scalar()? })
    }

    /// Whether the proof holds. A client can make it hold for any k, at the price of a reserved bit that it cannot
    /// open. So the pseudonym counts only once the login has ended well.
    pub fn holds(&self, context: &Context<G>) -> bool {
        let (base, Self { named, challenge, response }) = (context.scope.base(), *self);
        let commitments = equal_logs::commitments([context.reserved, base], [context.y, named], challenge, response);
        context.challenge(base, named, commitments) == challenge
    }

    /// What both ends call the holder.
    pub fn pseudonym(&self) -> Digest {
        Hash::new("abke v2 pseudonym").part(&G::encode(&[self.named])).finish()
    }
}

#[cfg(test)]
mod tests {
    use abke_curves::{Bls12_381, Curve};

    use super::*;

    type G1 = <Bls12_381 as Curve>::G1;
    type Fr = <Bls12_381 as Curve>::Scalar;

    /// The holder commits with t for e₀ and t′ for B. It answers z = t + c·k, and solves z·B = t′·B + c·N for N.
    #[test]
    fn an_n_chosen_after_the_challenge_fails() {
        let (k, reserved, scope) = (Fr::from(3), G1::generator(), Scope::new("gov", "https://a.example", "").unwrap());
        let context = Context { transcript: &[0; 32], keys: &[], scope: &scope, reserved, y: reserved * k };
        let holds = |mask: Fr, other_mask: Fr| {
            let base = scope.base::<G1>();
            let challenge = context.challenge(base, base * k, [reserved * mask, base * other_mask]);
            let response = mask + challenge * k;
            Showing { named: base * ((response - other_mask) * challenge.invert()), challenge, response }
                .holds(&context)
        };
        assert!(holds(5.into(), 5.into()), "with one mask, this is the honest proof");
        assert!(!holds(5.into(), 6.into()));
    }
}
