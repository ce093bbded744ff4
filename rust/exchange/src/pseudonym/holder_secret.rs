//! What a holder keeps for life, so that each renewal gives the same pseudonyms.

use abke_curves::{Curve, Scalar};
use abke_wire::{Code, CurveId, Hash, Kind, Placement, Result, Rng, SchemeId, Suite, open_stored, seal_stored};
use zeroize::Zeroizing;

use crate::IssuerKey;

/// Every preamble names a curve. A secret serves all of them, and always names the first.
const SUITE: Suite = Suite { curve: CurveId::Bls12_381, scheme: SchemeId::Elh, placement: Placement::Only };

/// The seed of a holder's k at every issuer.
pub struct HolderSecret(Zeroizing<[u8; 32]>);

impl HolderSecret {
    /// A new secret.
    pub fn create(rng: &mut Rng) -> Self {
        Self(Zeroizing::new(rng.bytes()))
    }

    /// Reads [`Self::to_stored`].
    pub fn from_stored(stored: &[u8]) -> Result<Self> {
        let (suite, mut reader) = open_stored(stored, Kind::HolderSecret)?;
        if suite != SUITE {
            return Err(reader.malformed("it names the wrong curve or scheme"));
        }
        let seed = Zeroizing::new(reader.array()?);
        reader.finish().map(|()| Self(seed))
    }

    /// The stored form.
    pub fn to_stored(&self) -> Vec<u8> {
        seal_stored(Kind::HolderSecret, SUITE, |writer| _ = writer.raw(&*self.0))
    }

    /// The k that a credential under this key must carry, if it must carry one.
    pub(crate) fn k_for<C: Curve>(
        holder: Option<&Self>,
        issuer: &IssuerKey<C>,
    ) -> Result<Option<Zeroizing<C::Scalar>>> {
        let refuse = |message| Err(Code::InvalidArgument.error(message));
        match (holder, issuer.features().pseudonyms) {
            (None, true) => {
                refuse("This issuer has pseudonyms, so pass { holderSecret }, the same one at each renewal")
            }
            (Some(_), false) => refuse("This issuer's key has no pseudonyms, so leave out holderSecret"),
            _ => Ok(holder.map(|holder| holder.k::<C>(issuer.name()))),
        }
    }

    /// The k for the issuer of this name. No key is hashed, so it outlasts a rotation.
    pub(crate) fn k<C: Curve>(&self, issuer: &str) -> Zeroizing<C::Scalar> {
        let mut hash = Hash::new("abke v2 holder scalar");
        Zeroizing::new(Scalar::random(&mut hash.part(&*self.0).part(&[C::ID as u8]).part(issuer.as_bytes()).stream()))
    }
}
