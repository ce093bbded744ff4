//! The issuer's side of a blind issuance.

use abke_curves::{Curve, Group, Scalar};
use abke_wire::{Code, Digest, Hash, Kind, Result, Rng};

use super::offer::{ParsedOffer, Terms, open_message, seal_message};
use crate::Issuer;
use crate::ase::{Ase, Elh};
use crate::batch::{self, Bases, Origin, all_equal};
use crate::pseudonym::{Binding, enrolment};

impl<C: Curve> Issuer<Elh<C>> {
    fn mac(&self, authenticated: &[u8]) -> Digest {
        Hash::new("abke v1 issuance mac").part(&*self.seed).part(self.key().id()).part(authenticated).finish()
    }

    fn offer_claim(&self, nonce: &Digest) -> Digest {
        Hash::new("abke v1 offer claim").part(self.key().id()).part(nonce).finish()
    }

    /// An offer, and the id under which it will be claimed.
    pub fn offer(&self, terms: &Terms, rng: &mut Rng) -> Result<(Vec<u8>, Digest)> {
        terms.statement.bits(self.key(), &self.key().all_fields())?;
        let nonce = rng.bytes();
        let body = terms.to_bytes(&nonce, self.key())?;
        Ok((seal_message(Kind::IssuanceOffer, self.key(), &[&body, &self.mac(&body)]), self.offer_claim(&nonce)))
    }

    /// Checks a request, cheapest test first.
    pub async fn check_request(self, request: &[u8], now: i64) -> Result<ProvenRequest<C>> {
        let key = self.key();
        let mut reader = open_message(request, Kind::IssuanceRequest, key)?;
        let offer = ParsedOffer::read(&mut reader, key)?;
        if !all_equal(&offer.mac, &self.mac(offer.authenticated)) {
            return Err(Code::PeerMisbehaved.error("The request is for other terms than this issuer offered"));
        }
        if now > offer.terms.deadline {
            return Err(Code::Expired.error("The offer has lapsed. Ask for a new one"));
        }

        let count = offer.bits.values().len();
        let bases = offer.bases(key, &reader.array()?);
        let bit_elements = batch::read_points::<C::G1>(&mut reader, count, Origin::Untrusted).await?;
        let challenge = C::Scalar::read(&mut reader)?;
        let responses = (0..count).map(|_| C::Scalar::read(&mut reader)).collect::<Result<Vec<_>>>()?;
        let registration = match key.pseudonym_place(offer.bits.indices()) {
            Some(y) => Some((y, C::G1::decode(reader.raw(C::G1::BYTES)?)?[0], C::Scalar::read(&mut reader)?)),
            None => None,
        };
        reader.finish()?;
        if !batch::are_distinct(&bit_elements) {
            return Err(Code::PeerMisbehaved.error("The request uses one key for two bits"));
        }

        // Each commitment is zⱼ·base − c·eⱼ.
        let multiples = Bases::new([bases[0], bases[1]], count).mul(offer.bits.values(), &responses).await;
        let challenged = batch::mul_all(&bit_elements, &challenge).await;
        let commitments: Vec<_> = multiples.into_iter().zip(challenged).map(|(left, right)| left - right).collect();
        let enrolment = registration.map(|(y, registered, response)| {
            enrolment::recover(registered, bit_elements[0], bit_elements[y], challenge, response)
        });
        let elements = [bases, bit_elements].concat();
        if offer.challenge(key, &elements, &commitments, enrolment) != challenge {
            return Err(Code::PeerMisbehaved.error("The request does not prove that its keys fit the offered values"));
        }

        let enrolled = enrolment.zip(offer.terms.subject.as_deref());
        Ok(ProvenRequest {
            digest: Hash::new("abke v2 issuance request").part(request).finish(),
            binding: enrolled.map(|([registered, ..], subject)| Binding::new(key.name(), registered, subject)),
            revocation_id: offer.terms.statement.revocation_id,
            offer_claim: self.offer_claim(&offer.nonce),
            in_ledger: offer.terms.in_ledger,
            link_claim: offer.terms.statement.link.map(|link| key.link_claim::<Elh<C>>(&link)),
            messages: Elh::<C>::messages(offer.bits.indices(), &elements),
            subject: offer.terms.subject,
            issuer: self,
        })
    }
}

/// A request whose proofs hold. Only [`Issuer::check_request`] makes one.
pub struct ProvenRequest<C: Curve> {
    /// A hash of the request, by which a retry is known.
    pub digest: Digest,
    /// The ids of K and of the subject.
    pub binding: Option<Binding>,
    /// Whose offer it was.
    pub subject: Option<String>,
    /// What the offer drew.
    pub revocation_id: Option<u32>,
    /// The id of the offer's nonce.
    pub offer_claim: Digest,
    /// See [`Terms::in_ledger`].
    pub in_ledger: bool,
    /// The id of the link's u.
    pub link_claim: Option<Digest>,
    messages: Vec<(usize, C::G1)>,
    issuer: Issuer<Elh<C>>,
}

impl<C: Curve> ProvenRequest<C> {
    /// The response. Call it only after the claims and the binding have succeeded: two sets of signatures under one
    /// g and h, or under one u, would let the holder mix their bits, and a second k would be a second person.
    pub async fn sign(self) -> Result<Vec<u8>> {
        let signatures = self.issuer.master_secret().0.sign(&self.messages).await?;
        Ok(seal_message(Kind::IssuanceResponse, self.issuer.key(), &[&C::G1::encode(&signatures)]))
    }
}
