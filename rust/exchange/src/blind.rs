//! Blind issuance for ELH. An issuer that knows any rⱼ recognises every login, by testing eⱼ = rⱼ·g. Here the holder
//! picks the rⱼ, and proves that each eⱼ is a multiple of the base that its bit dictates.
//!
//! ```text
//! issuer  offer     the statement, a nonce and a deadline, under the issuer's MAC
//! holder  request   the offer, a nonce, each eⱼ, and a Schnorr proof of each rⱼ
//! issuer  response  the signatures
//! ```
//!
//! g, h and u are hashes of both nonces, so neither side knows a relation among them.

use std::collections::BTreeSet;
use std::rc::Rc;

use abke_curves::{Curve, Group, Scalar};
use abke_wire::{Code, Digest, Hash, Kind, Reader, Result, Rng, Writer, open_stored, seal_stored};
use zeroize::Zeroizing;

use crate::ase::{Ase, Bits, Elh, ElhSecret, Key, PublicKey};
use crate::batch::{self, Bases, Origin, all_equal};
use crate::{Credential, Issuer, IssuerKey, Statement};

/// What the issuer has fixed.
pub struct Terms {
    /// What will be certified.
    pub statement: Statement,
    /// The last second at which a request is taken.
    pub deadline: i64,
    /// Whether the nonce is to be claimed in the shared ledger, or in the memory of the process that made the offer.
    /// The MAC covers this, so that an offer cannot be redeemed once in each.
    pub in_ledger: bool,
}

/// An offer that has been parsed, and not yet authenticated.
struct ParsedOffer<'a> {
    nonce: Digest,
    terms: Terms,
    bits: Bits,
    authenticated: &'a [u8],
    mac: Digest,
}

/// Opens one of the three messages, each of which starts with the issuer's key id.
fn open_message<'a, C: Curve>(stored: &'a [u8], kind: Kind, issuer: &IssuerKey<C>) -> Result<Reader<'a>> {
    let (suite, mut reader) = open_stored(stored, kind)?;
    if suite != Elh::<C>::SUITE || reader.array()? != *issuer.id() {
        return Err(Code::WrongAuthority.error(format!("This {} belongs to another issuer key", kind.name())));
    }
    Ok(reader)
}

fn seal_message<C: Curve>(kind: Kind, issuer: &IssuerKey<C>, parts: &[&[u8]]) -> Vec<u8> {
    seal_stored(kind, Elh::<C>::SUITE, |writer| _ = writer.raw(issuer.id()).raw(&parts.concat()))
}

impl<'a> ParsedOffer<'a> {
    fn read<C: Curve>(reader: &mut Reader<'a>, issuer: &IssuerKey<C>) -> Result<Self> {
        let (start, fields) = (reader.rest(), issuer.all_fields());
        let (nonce, deadline, in_ledger) = (reader.array()?, reader.u64()? as i64, reader.bool()?);
        let statement = Statement::read(reader, issuer, &fields)?;
        let bits = statement.bits(issuer, &fields)?;
        let authenticated = &start[..start.len() - reader.rest().len()];
        Ok(Self { nonce, terms: Terms { statement, deadline, in_ledger }, bits, authenticated, mac: reader.array()? })
    }

    /// The bases (g, h, u) of the credential.
    fn bases<C: Curve>(&self, issuer: &IssuerKey<C>, holder_nonce: &Digest) -> Vec<C::G1> {
        let seed = Hash::new("abke v1 issuance bases").part(issuer.id()).part(&self.nonce).part(holder_nonce).finish();
        Elh::<C>::bases(&seed, self.terms.statement.link.as_ref())
    }

    /// One Fiat-Shamir challenge for all the proofs. `elements` is (g, h, u, e₀, e₁, …).
    fn challenge<C: Curve>(&self, issuer: &IssuerKey<C>, elements: &[C::G1], commitments: &[C::G1]) -> C::Scalar {
        let mut hash = Hash::new("abke v1 issuance challenge");
        hash.part(issuer.id()).part(self.authenticated);
        C::Scalar::random(&mut hash.part(&C::G1::encode(elements)).part(&C::G1::encode(commitments)).stream())
    }
}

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
        let body = Writer::collect(|writer| {
            terms.statement.write(writer.raw(&nonce).u64(terms.deadline as u64).bool(terms.in_ledger));
        });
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
        let encodings: BTreeSet<_> = reader.clone().items(count, C::G1::BYTES)?.chunks(C::G1::BYTES).collect();
        let bit_elements = batch::read_points::<C::G1>(&mut reader, count, Origin::Untrusted).await?;
        let challenge = C::Scalar::from_bytes(&reader.array()?)?;
        let responses = (0..count).map(|_| C::Scalar::from_bytes(&reader.array()?)).collect::<Result<Vec<_>>>()?;
        reader.finish()?;
        if encodings.len() != count {
            return Err(Code::PeerMisbehaved.error("The request uses one key for two bits"));
        }

        // Each commitment is zⱼ·base − c·eⱼ.
        let multiples = Bases::new([bases[0], bases[1]], count).mul(offer.bits.values(), &responses).await;
        let challenged = batch::mul_all(&bit_elements, &challenge).await;
        let commitments: Vec<_> = multiples.into_iter().zip(challenged).map(|(left, right)| left - right).collect();
        let elements = [bases, bit_elements].concat();
        if offer.challenge(key, &elements, &commitments) != challenge {
            return Err(Code::PeerMisbehaved.error("The request does not prove that its keys fit the offered values"));
        }

        Ok(ProvenRequest {
            offer_claim: self.offer_claim(&offer.nonce),
            in_ledger: offer.terms.in_ledger,
            link_claim: offer.terms.statement.link.map(|link| key.link_claim::<Elh<C>>(&link)),
            messages: Elh::<C>::messages(offer.bits.indices(), &elements),
            issuer: self,
        })
    }
}

/// A request whose proofs hold. Only [`Issuer::check_request`] makes one.
pub struct ProvenRequest<C: Curve> {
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
    /// The response. Call it only after both claims have succeeded: two sets of signatures under one g and h, or
    /// under one u, would let the holder mix their bits.
    pub async fn sign(self) -> Result<Vec<u8>> {
        let signatures = self.issuer.master_secret().0.sign(&self.messages).await?;
        Ok(seal_message(Kind::IssuanceResponse, self.issuer.key(), &[&C::G1::encode(&signatures)]))
    }
}

/// The holder's side, which is a function of the offer and a secret seed.
pub struct Applicant<'a, C: Curve> {
    issuer: Rc<IssuerKey<C>>,
    offer: ParsedOffer<'a>,
    nonce: Digest,
    pub(crate) elements: Vec<C::G1>,
    pub(crate) secret: ElhSecret<C>,
}

impl<'a, C: Curve> Applicant<'a, C> {
    /// Reads an offer, and picks the rⱼ.
    pub async fn new(issuer: Rc<IssuerKey<C>>, offer: &'a [u8], seed: &[u8; 32]) -> Result<Self> {
        let mut coins = Hash::new("abke v1 applicant").part(seed).part(offer).stream();
        let mut reader = open_message(offer, Kind::IssuanceOffer, &issuer)?;
        let offer = ParsedOffer::read(&mut reader, &issuer)?;
        reader.finish()?;

        let nonce = coins.bytes();
        let mut elements = offer.bases(&issuer, &nonce);
        let secret = ElhSecret::random(&elements, offer.bits.values().len(), &mut coins);
        elements.extend(secret.bit_elements(offer.bits.values(), &C::Scalar::ONE).await);
        Ok(Self { issuer, offer, nonce, elements, secret })
    }

    /// What the issuer has offered to certify.
    pub fn statement(&self) -> &Statement {
        &self.offer.terms.statement
    }

    /// The request.
    pub async fn request(&self, rng: &mut Rng) -> Vec<u8> {
        self.prove(self.offer.bits.values(), rng).await
    }

    /// Schnorr proofs, each to the base of its bit: commit to kⱼ·base, and respond with zⱼ = kⱼ + c·rⱼ.
    pub(crate) async fn prove(&self, bits: &[subtle::Choice], rng: &mut Rng) -> Vec<u8> {
        let masks = Zeroizing::new(bits.iter().map(|_| C::Scalar::random(rng)).collect::<Vec<_>>());
        let commitments = self.secret.times_base(bits, &masks, &C::Scalar::ONE).await;
        let challenge = self.offer.challenge(&self.issuer, &self.elements, &commitments);
        let responses = masks.iter().zip(&*self.secret.logs).flat_map(|(&k, &r)| (k + challenge * r).to_bytes());
        let proof: Vec<_> = challenge.to_bytes().into_iter().chain(responses).collect();
        let bit_elements = C::G1::encode(&self.elements[Elh::<C>::elements(0)..]);
        let parts = [self.offer.authenticated, &self.offer.mac, &self.nonce, &bit_elements, &proof];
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
