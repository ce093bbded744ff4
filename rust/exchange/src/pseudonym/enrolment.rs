//! One person, one k. In blind issuance the holder sends K = k·G, and the issuer binds K and the subject to each other.

use abke_curves::Group;
use abke_policy::{is_hidden, nfc};
use abke_wire::{Code, Digest, Hash, Result};

use super::equal_logs;
use crate::limits::SUBJECT_BYTES;

/// G. It is in G1, beside each B: from a K in G2, a pairing would name the holder of every pseudonym.
pub(crate) fn base<G: Group>() -> G {
    G::hash(&[&[]], b"abke v2 enrolment base")[0]
}

/// K, and the commitments of the proof that K and y have one logarithm to G and e₀. The challenge hashes all three.
pub(crate) type Enrolment<G> = [G; 3];

/// What the holder's challenge must have hashed, if `response` answers it.
pub(crate) fn recover<G: Group>(
    registered: G,
    reserved: G,
    y: G,
    challenge: G::Scalar,
    response: G::Scalar,
) -> Enrolment<G> {
    let [of_base, of_reserved] = equal_logs::commitments([base(), reserved], [registered, y], challenge, response);
    [registered, of_base, of_reserved]
}

/// Whether a subject is fit to show to its holder. With an invisible character, one person could pass for two.
pub(crate) fn is_subject(subject: &str) -> bool {
    (1..=SUBJECT_BYTES.max).contains(&subject.len()) && !subject.contains(is_hidden)
}

/// A caller's subject in NFC.
pub(crate) fn subject(text: &str) -> Result<String> {
    let subject = nfc(text)?;
    SUBJECT_BYTES.check(subject.len())?;
    if !is_subject(&subject) || subject.trim_ascii() != subject {
        let message = "subject must not be empty, start or end with a space, or hold invisible characters";
        return Err(Code::InvalidArgument.error(message));
    }
    Ok(subject)
}

/// Two ledger ids, each of which must be bound to the other. They hash the issuer's name, so they outlast its keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Binding {
    /// Stands for K.
    pub holder: Digest,
    /// Stands for the person.
    pub subject: Digest,
}

impl Binding {
    pub(crate) fn new<G: Group>(issuer: &str, registered: G, subject: &str) -> Self {
        let id = |domain, named: &[u8]| Hash::new(domain).part(issuer.as_bytes()).part(named).finish();
        Self {
            holder: id("abke v2 holder binding", &G::encode(&[registered])),
            subject: id("abke v2 subject binding", subject.as_bytes()),
        }
    }
}
