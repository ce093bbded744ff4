//! Green, Hohenberger and Waters's outsourcing: a proxy does the pairings with a key that is blinded by 1/z.

use std::rc::Rc;

use abke_curves::{Curve, Scalar, Target};
use abke_wire::{Code, Digest, Error, Hash, Kind, Preamble, Result, Rng, open_stored, seal_stored};
use subtle::ConstantTimeEq;
use zeroize::Zeroizing;

use crate::bases::FixedTarget;
use crate::cache::Cached;
use crate::context::Context;
use crate::fingerprint::Fingerprint;
use crate::header::{FileKey, Header, Masked, frame, unframe};
use crate::holder::Holder;
use crate::points::{Points, Scrutiny, read_scalar, read_target, read_target_with_comb};
use crate::public_key::NEEDLESS_VERSION;
use crate::realm::{Admitted, Realm, read_schema, write_schema};
use crate::secret_key::SecretKey;
use crate::wrapping::{derive_s, mask};

impl<C: Curve> SecretKey<C> {
    /// Splits the key into a half for a proxy and a half to keep.
    pub async fn outsource(&self, rng: &mut Rng) -> (TransformKey<C>, RetrievalKey<C>) {
        let Holder { realm, values, withheld, attributes, key } = &*self.holder;
        let z = Zeroizing::new(C::Scalar::random(rng));
        let inverse = Zeroizing::new(z.invert());
        let blinded = Holder::new(realm, values.clone(), attributes.clone(), key.points.times(&inverse).await);
        let blinded = Holder { withheld: withheld.clone(), ..blinded };
        let blinded_a = FixedTarget::new(self.public.a.pow(&inverse));
        let retrieval = RetrievalKey { fingerprint: realm.fingerprint, z, blinded_a };
        (TransformKey { holder: blinded }, retrieval)
    }
}

/// A secret key with every point multiplied by 1/z.
pub struct TransformKey<C: Curve> {
    pub(crate) holder: Holder<C>,
}

impl<C: Curve> TransformKey<C> {
    /// Reads a stored form, and checks every point.
    pub async fn from_bytes(context: &Context<C>, stored: &[u8]) -> Result<Rc<Self>> {
        let parse = async {
            let (Preamble { version, suite, .. }, mut reader) = Preamble::open(stored, Kind::TransformKey)?;
            let scheme = context.scheme(suite)?;
            let fingerprint = Fingerprint { suite, digest: reader.array()? };
            let mut realm = Realm::new(fingerprint, read_schema(&mut reader)?, scheme);
            let additions = if version > 1 { reader.bytes()? } else { &[] };
            if !additions.is_empty() {
                realm = realm.with_additions(additions)?;
            }
            let holder = Holder::read(&realm, version, reader.clone()).await?;
            if holder.version(!additions.is_empty()) != version {
                return Err(reader.malformed(NEEDLESS_VERSION));
            }
            Ok(Self { holder })
        };
        context.cache.parsed(stored, parse).await
    }

    /// The stored form.
    pub async fn to_bytes(&self) -> Vec<u8> {
        let Realm { fingerprint, first_schema, .. } = &*self.holder.realm;
        let additions = self.holder.realm.additions();
        let version = self.holder.version(!additions.is_empty());
        let holder = self.holder.encode(version).await;
        Preamble { version, kind: Kind::TransformKey, suite: fingerprint.suite }.seal(|writer| {
            write_schema(writer.raw(&fingerprint.digest), first_schema.as_ref());
            if version > 1 {
                writer.bytes(&additions);
            }
            writer.raw(&holder);
        })
    }

    /// The name of a stored form, which a proxy computes for itself.
    pub fn id(stored: &[u8]) -> Digest {
        Hash::new("abke v1 transform key").part(stored).finish()
    }

    /// Its authority.
    pub fn fingerprint(&self) -> &Fingerprint {
        &self.holder.realm.fingerprint
    }

    /// The short header: ctx, c and T = A^(s/z). A proxy never learns the file key, so it cannot build the header again
    /// and compare. It checks each point for its group instead.
    pub async fn transform(&self, context: &Context<C>, header: &Header<'_>) -> Result<Vec<u8>> {
        let realm = &self.holder.realm;
        let Admitted { stanza, access, .. } = realm.admit(context, header)?;
        let factors = self.holder.factors(&access).await?;
        let shape = realm.scheme.header_shape(&access);
        let points = Points::read(&mut stanza.point_reader(), &shape, Scrutiny::InGroup).await?;
        let t = self.holder.key.product(&points, &factors).await?;
        let fields = [&header.context(&realm.fingerprint, stanza)[..], &stanza.masked, &t.encode()].concat();
        Ok(frame(Kind::ShortCiphertext, &realm.fingerprint, &fields))
    }
}

impl<C: Curve> Cached for TransformKey<C> {
    fn weight(&self) -> usize {
        self.holder.weight()
    }
}

/// The holder's half of a split key: the blinding factor z, and A^(1/z) to check the proxy's answers with.
pub struct RetrievalKey<C: Curve> {
    fingerprint: Fingerprint,
    pub(crate) z: Zeroizing<C::Scalar>,
    pub(crate) blinded_a: FixedTarget<C::Gt>,
}

impl<C: Curve> RetrievalKey<C> {
    /// Reads a stored form.
    pub async fn from_bytes(context: &Context<C>, stored: &[u8]) -> Result<Rc<Self>> {
        let parse = async {
            let (suite, mut reader) = open_stored(stored, Kind::RetrievalKey)?;
            context.scheme(suite)?;
            let fingerprint = Fingerprint { suite, digest: reader.array()? };
            let (z, blinded_a) = (Zeroizing::new(read_scalar(&mut reader)?), read_target(&mut reader)?);
            reader.finish()?;
            Ok(Self { fingerprint, z, blinded_a: FixedTarget::new(blinded_a) })
        };
        context.cache.parsed(stored, parse).await
    }

    /// The stored form.
    pub fn to_bytes(&self) -> Vec<u8> {
        seal_stored(Kind::RetrievalKey, self.fingerprint.suite, |writer| {
            writer.raw(&self.fingerprint.digest).raw(&self.z.to_bytes()).raw(&self.blinded_a.element.encode());
        })
    }

    /// Its authority.
    pub fn fingerprint(&self) -> &Fingerprint {
        &self.fingerprint
    }

    /// The file key, from a short header. A caller that has the long header passes it, and gets that file's key only,
    /// which must be the one that the header's MAC is under.
    pub fn finish(&self, short: &[u8], own: Option<&Header<'_>>) -> Result<FileKey> {
        let (preamble, mut reader) = unframe(short, Kind::ShortCiphertext)?;
        let (suite, authority) = (preamble.suite.to_bytes(), reader.array()?);
        let (ctx, masked): (Digest, Masked) = (reader.array()?, reader.array()?);
        if let Some(own) = own {
            let stanza = own.stanza_of(&self.fingerprint)?;
            let expected = (stanza.suite, stanza.authority, own.context(&self.fingerprint, stanza), stanza.masked);
            if (suite, authority, ctx, masked) != expected {
                return Err(wrong_answer());
            }
        }
        self.fingerprint.recognise(suite, &authority)?;
        // An element of small order would give away z modulo that order, so z touches nothing before this check.
        let (t, comb) = read_target_with_comb::<C::Gt>(&mut reader)?;
        reader.finish()?;

        let file_key = mask(&ctx, &*Zeroizing::new(C::Gt::pow_combed(&comb, &self.z)), &masked);
        let s = derive_s::<C::Scalar>(&ctx, &file_key);
        if !bool::from(self.blinded_a.pow(&s).ct_eq(&t)) {
            return Err(wrong_answer());
        }
        own.map(|own| own.check_mac(&file_key)).transpose()?;
        Ok(file_key)
    }
}

impl<C: Curve> Cached for RetrievalKey<C> {
    fn weight(&self) -> usize {
        size_of::<Self>() + 256 + C::Gt::COMB_BYTES
    }
}

fn wrong_answer() -> Error {
    let causes = "the file was changed, the proxy's answer is wrong, or the retrieval key is not its transform key's";
    Code::Integrity.error(format!("The short header does not open: {causes}"))
}
