//! The holder's side of a blind issuance.

use std::rc::Rc;

use abke_curves::{Curve, Group, Scalar};
use abke_wire::{Code, Digest, Hash, Kind, Result, Rng};
use zeroize::Zeroizing;

use super::offer::{ParsedOffer, Terms, open_message, seal_message};
use crate::ase::{Ase, Elh, ElhSecret, Key, PublicKey};
use crate::batch::{self, Origin};
use crate::pseudonym::HolderSecret;
use crate::pseudonym::enrolment::{self, Enrolment};
use crate::{Credential, IssuerKey};

/// The holder's side, which is a function of the offer, a secret seed and any [`HolderSecret`].
pub struct Applicant<'a, C: Curve> {
    issuer: Rc<IssuerKey<C>>,
    offer: ParsedOffer<'a>,
    nonce: Digest,
    pub(crate) elements: Vec<C::G1>,
    pub(crate) secret: ElhSecret<C>,
    pub(crate) k: Option<Zeroizing<C::Scalar>>,
}

impl<'a, C: Curve> Applicant<'a, C> {
    /// Reads an offer, and picks the rⱼ.
    pub async fn new(
        issuer: Rc<IssuerKey<C>>,
        offer: &'a [u8],
        seed: &[u8; 32],
        holder: Option<&HolderSecret>,
    ) -> Result<Self> {
        let mut coins = Hash::new("abke v1 applicant").part(seed).part(offer).stream();
        let offer = ParsedOffer::open(offer, &issuer)?;
        let k = HolderSecret::k_for(holder, &issuer)?;

        let nonce = coins.bytes();
        let mut elements = offer.bases(&issuer, &nonce);
        let mut secret = ElhSecret::random(&elements, offer.bits.values().len(), &mut coins);
        elements.extend(secret.bit_elements(offer.bits.values(), &C::Scalar::ONE).await);
        if let Some((y, k)) = issuer.pseudonym_place(offer.bits.indices()).zip(k.as_ref()) {
            Elh::<C>::embed_ratio(&mut elements, &mut secret, y, k);
        }
        Ok(Self { issuer, offer, nonce, elements, secret, k })
    }

    /// What the issuer has offered.
    pub fn terms(&self) -> &Terms {
        &self.offer.terms
    }

    /// The request.
    pub async fn request(&self, rng: &mut Rng) -> Vec<u8> {
        self.prove(self.offer.bits.values(), rng).await
    }

    /// Proves each rⱼ to the base of its bit, and that K = k·G has the k of y = k·e₀.
    pub(crate) async fn prove(&self, bits: &[subtle::Choice], rng: &mut Rng) -> Vec<u8> {
        let Some(k) = &self.k else { return self.prove_with(bits, None, &|_| Vec::new(), rng).await };
        let (base, mask) = (enrolment::base(), Zeroizing::new(C::Scalar::random(rng)));
        let reserved = self.elements[Elh::<C>::elements(0)];
        let products = C::G1::mul_each(&[base, base, reserved], &*Zeroizing::new([**k, *mask, *mask]));
        let registration =
            |challenge| [&C::G1::encode(&products[..1])[..], &(*mask + **k * challenge).to_bytes()].concat();
        self.prove_with(bits, Some([products[0], products[1], products[2]]), &registration, rng).await
    }

    /// Schnorr proofs: commit to tⱼ·base, and respond with zⱼ = tⱼ + c·rⱼ. `ending` gives the rest of the request from c.
    pub(crate) async fn prove_with(
        &self,
        bits: &[subtle::Choice],
        enrolment: Option<Enrolment<C::G1>>,
        ending: &dyn Fn(C::Scalar) -> Vec<u8>,
        rng: &mut Rng,
    ) -> Vec<u8> {
        let masks = Zeroizing::new(bits.iter().map(|_| C::Scalar::random(rng)).collect::<Vec<_>>());
        let commitments = self.secret.times_base(bits, &masks, &C::Scalar::ONE).await;
        let challenge = self.offer.challenge(&self.issuer, &self.elements, &commitments, enrolment);
        let responses = masks.iter().zip(&*self.secret.logs).flat_map(|(&t, &r)| (t + challenge * r).to_bytes());
        let proof: Vec<_> = challenge.to_bytes().into_iter().chain(responses).collect();
        let bit_elements = C::G1::encode(&self.elements[Elh::<C>::elements(0)..]);
        let parts = [self.offer.authenticated, &self.offer.mac, &self.nonce, &bit_elements, &proof, &ending(challenge)];
        seal_message(Kind::IssuanceRequest, &self.issuer, &parts)
    }

    /// The credential, if every signature holds under the published key.
    pub async fn finish(self, response: &[u8], rng: &mut Rng) -> Result<Credential<Elh<C>>> {
        let Self { issuer, offer: ParsedOffer { terms, bits, .. }, elements, secret, .. } = self;
        let mut reader = open_message(response, Kind::IssuanceResponse, &issuer)?;
        let signatures = batch::read_points(&mut reader, elements.len(), Origin::Untrusted).await?;
        reader.finish()?;

        let public = PublicKey { indices: bits.indices().to_vec(), elements, signatures };
        let key = Key { public, bits: bits.values().to_vec(), secret };
        let credential = Credential { fields: issuer.all_fields(), issuer, statement: terms.statement, key };
        let wrong = |_| Code::PeerMisbehaved.error("The issuer's response does not sign this request. Start again");
        credential.verify(rng).await.map(|()| credential).map_err(wrong)
    }
}
