//! Every revoked id of one key, signed by that key's issuer.

use abke_curves::Curve;
use abke_wire::{Code, Digest, Hash, Kind, Reader, Result, Suite, Writer, open_stored, seal_stored};
use ed25519_dalek::{Signature, Signer};
use subtle::{Choice, ConstantTimeEq};

use super::circuit::ListCircuit;
use super::coding;
use crate::ase::Ase;
use crate::limits::{REVOCATION_LIST_BYTES, REVOKED_IDS};
use crate::{Issuer, IssuerKey};

/// The latest time that JavaScript's `Date` holds.
const LAST_MILLISECOND: u64 = 8_640_000_000_000_000;

/// When a list counts, in milliseconds since 1970.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Validity {
    /// When it was made. Of two lists, the later one counts.
    pub made: u64,
    /// The first moment at which it no longer counts.
    pub lapses: u64,
}

/// A list whose frame has been read. Nothing in it is to be believed before [`Self::is_signed_by`].
pub struct RevocationList {
    key_id: Digest,
    validity: Validity,
    count: usize,
    coded: Vec<u8>,
    signature: [u8; 64],
    ids_digest: Digest,
}

impl<A: Ase> Issuer<A> {
    /// Signs a list of strictly ascending ids.
    pub fn revocation_list(&self, ids: &[u32], validity: Validity) -> Result<RevocationList> {
        REVOKED_IDS.check(ids.len())?;
        self.sign_list(ids.len(), coding::encode(ids)?, validity)
    }

    pub(crate) fn sign_list(&self, count: usize, coded: Vec<u8>, validity: Validity) -> Result<RevocationList> {
        if !self.key().features().revocable {
            let message = "This issuer's key is not revocable. Rotate to one made with { revocable: true }";
            return Err(Code::InvalidArgument.error(message));
        }
        let mut list = RevocationList::new(*self.key().id(), validity, count, coded, [0; 64]);
        list.signature = self.list_key().sign(&list.signed_digest()).to_bytes();
        Ok(list)
    }
}

impl RevocationList {
    fn new(key_id: Digest, validity: Validity, count: usize, coded: Vec<u8>, signature: [u8; 64]) -> Self {
        let ids_digest = Hash::new("abke v2 revoked ids").number(count as u64).part(&coded).finish();
        Self { key_id, validity, count, coded, signature, ids_digest }
    }

    fn signed_digest(&self) -> Digest {
        let Validity { made, lapses } = self.validity;
        Hash::new("abke v2 revocation list")
            .part(&self.key_id)
            .number(made)
            .number(lapses)
            .part(&self.ids_digest)
            .finish()
    }

    /// Reads [`Self::to_stored`], but for the ids.
    pub fn from_stored(stored: &[u8], suite: Suite) -> Result<Self> {
        REVOCATION_LIST_BYTES.check(stored.len())?;
        let (stored_suite, mut reader) = open_stored(stored, Kind::RevocationList)?;
        if stored_suite != suite {
            return Err(reader.malformed("it names the wrong curve or scheme"));
        }
        let list = Self::read(&mut reader)?;
        reader.finish().map(|()| list)
    }

    /// The stored form, under the suite of its key.
    pub fn to_stored(&self, suite: Suite) -> Vec<u8> {
        seal_stored(Kind::RevocationList, suite, |writer| self.write(writer))
    }

    pub(crate) fn write(&self, writer: &mut Writer) {
        writer.raw(&self.key_id).u64(self.validity.made).u64(self.validity.lapses);
        writer.count(self.count).bytes(&self.coded).raw(&self.signature);
    }

    pub(crate) fn read(reader: &mut Reader) -> Result<Self> {
        let (key_id, validity) = (reader.array()?, Validity { made: reader.u64()?, lapses: reader.u64()? });
        let (count, coded) = (reader.u32()? as usize, reader.bytes()?);
        REVOKED_IDS.check(count)?;
        let list = Self::new(key_id, validity, count, coded.to_vec(), reader.array()?);
        REVOCATION_LIST_BYTES.check(list.length())?;
        if validity.made >= validity.lapses || validity.lapses > LAST_MILLISECOND {
            return Err(reader.malformed("the times of a revocation list are impossible"));
        }
        Ok(list)
    }

    /// The key whose ids these are. Under any other they mean nothing.
    pub fn key_id(&self) -> &Digest {
        &self.key_id
    }

    /// When it counts.
    pub fn validity(&self) -> Validity {
        self.validity
    }

    /// A hash of the ids alone, so that a list which is signed again keeps its circuit.
    pub(crate) fn ids_digest(&self) -> &Digest {
        &self.ids_digest
    }

    /// How many bytes it takes in an offer.
    pub fn length(&self) -> usize {
        size_of::<Digest>() + 8 + 8 + 4 + 4 + self.coded.len() + self.signature.len()
    }

    /// Whether nobody is revoked. A login then reads no bit of the id.
    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// Whether it has lapsed at `now`, in seconds since 1970.
    pub fn has_lapsed(&self, now: i64) -> bool {
        now.saturating_mul(1000) >= self.validity.lapses as i64
    }

    /// Whether this is a list of that key's, as its issuer made it.
    pub fn is_signed_by<C: Curve>(&self, issuer: &IssuerKey<C>) -> bool {
        let signature = Signature::from_bytes(&self.signature);
        self.key_id == *issuer.id()
            && issuer.list_key().is_some_and(|key| key.verify_strict(&self.signed_digest(), &signature).is_ok())
    }

    /// The ids, ascending.
    pub fn ids(&self) -> Result<Vec<u32>> {
        coding::decode(&self.coded, self.count)
    }

    /// Whether a secret id is listed. It looks at every entry, since the time of an early exit would place the id.
    pub fn contains(&self, id: u32) -> Result<bool> {
        Ok(self.ids()?.iter().fold(Choice::from(0), |found, listed| found | listed.ct_eq(&id)).into())
    }

    /// The circuit of a list that is not empty.
    pub(crate) async fn circuit(&self) -> Result<ListCircuit> {
        ListCircuit::new(&self.ids()?).await
    }
}
