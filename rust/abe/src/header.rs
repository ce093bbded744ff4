//! The header: a file key under a policy, made safe against chosen ciphertexts by Fujisaki and Okamoto's transform.
//!
//! All its coins derive from the file key m and the context, so whoever recovers m can build it again.

use abke_curves::{Curve, Scalar, Target};
use abke_policy::login::check_syntax;
use abke_wire::{Code, Digest, Error, Hash, Kind, Preamble, Reader, Result, Suite, Writer, limits};
use subtle::ConstantTimeEq;
use zeroize::Zeroizing;

use crate::access::Access;
use crate::points::{Points, Scrutiny};
use crate::product::{Factor, PairingKey};
use crate::{AuthorityId, Context, Fingerprint, PublicKey};

/// m, from which the payload's key derives.
pub type FileKey = Zeroizing<[u8; 32]>;

/// c = m ⊕ H(ctx, A^s).
pub type Masked = [u8; 32];

/// A header whose framing has been read. Nothing in it is authentic yet.
pub struct Header<'a> {
    /// The suite that it claims.
    pub suite: Suite,
    /// The authority that it names.
    pub authority: AuthorityId,
    /// What should be a canonical policy.
    pub policy: &'a str,
    pub(crate) points: &'a [u8],
    pub(crate) masked: Masked,
    bytes: &'a [u8],
}

impl<'a> Header<'a> {
    /// Splits a whole header into its fields.
    pub fn from_bytes(bytes: &'a [u8]) -> Result<Self> {
        let (suite, authority, mut reader) = unframe(bytes, Kind::Ciphertext)?;
        let policy = reader.text()?;
        limits::POLICY_BYTES.check(policy.len()).map_err(Self::damaged_policy)?;
        let points = reader.raw(reader.rest().len().saturating_sub(size_of::<Masked>()))?;
        Ok(Self { suite, authority, policy, points, masked: reader.array()?, bytes })
    }

    /// The checks that need no key: a placement that the scheme has, and a policy that is safe to show and parses.
    pub fn inspect<C: Curve>(&self, context: &Context<C>) -> Result<()> {
        context.scheme(self.suite)?;
        check_syntax(self.policy).map_err(Self::damaged_policy)
    }

    pub(crate) fn damaged_policy(error: Error) -> Error {
        error.recast(Code::Malformed, "The header's policy is damaged")
    }

    pub(crate) fn point_reader(&self) -> Reader<'a> {
        Reader::new(self.points, "header")
    }

    pub(crate) fn encoded_len(policy: &str, points: usize) -> usize {
        Preamble::BYTES + 4 + size_of::<AuthorityId>() + 4 + policy.len() + points + size_of::<Masked>()
    }

    /// The one header that wraps this file key under this policy.
    pub(crate) async fn build<C: Curve>(public: &PublicKey<C>, access: &Access, file_key: &FileKey) -> Result<Vec<u8>> {
        let ctx = public.fingerprint().bind(access.policy.text());
        let s = derive_s::<C::Scalar>(&ctx, file_key);
        let mut coins = Hash::new("abke v1 header coins").part(&ctx).part(&file_key[..]).stream();
        let shares = Zeroizing::new(access.sharing.share(*s, &mut coins).await);

        let mut writer = Writer::new();
        writer.text(access.policy.text());
        public.realm.scheme.encrypt(public, access, *s, &shares, &mut coins).await?.write(&mut writer).await;
        writer.raw(&mask(&ctx, &public.a.pow(&s), file_key)[..]);
        Ok(frame(Kind::Ciphertext, public.fingerprint(), &writer.finish()))
    }

    /// Recovers m with these pairings, and releases it only if it leads to this very header.
    ///
    /// That comparison refuses a G1 point outside the group, so none is checked for it. Whatever fails once the key
    /// has been used fails there, after the same work and with the same error.
    pub(crate) async fn open<C: Curve>(
        &self,
        public: &PublicKey<C>,
        access: &Access,
        key: &PairingKey<C>,
        factors: &[Factor<C::Scalar>],
    ) -> Result<FileKey> {
        let shape = public.realm.scheme.header_shape(access);
        let points = Points::read(&mut self.point_reader(), &shape, Scrutiny::OnCurve).await?;
        let blinding = Zeroizing::new(key.product(&points, factors).await?);
        let file_key = mask(&public.fingerprint().bind(self.policy), &*blinding, &self.masked);
        if !bool::from(Self::build(public, access, &file_key).await?.ct_eq(self.bytes)) {
            return Err(Code::Integrity.error("The file's header was changed. Get the file again from its source"));
        }
        Ok(file_key)
    }
}

pub fn derive_s<S: Scalar>(ctx: &Digest, file_key: &FileKey) -> Zeroizing<S> {
    Zeroizing::new(S::random(&mut Hash::new("abke v1 header s").part(ctx).part(&file_key[..]).stream()))
}

/// bytes ⊕ H(ctx, A^s), which turns m into c and c into m.
pub fn mask<T: Target>(ctx: &Digest, blinding: &T, bytes: &[u8; 32]) -> Zeroizing<[u8; 32]> {
    let encoded = Zeroizing::new(blinding.encode());
    let mut output = Zeroizing::new(Hash::new("abke v1 header mask").part(ctx).part(&encoded).finish::<32>());
    output.iter_mut().zip(bytes).for_each(|(pad, byte)| *pad ^= byte);
    output
}

/// `preamble ‖ length of the rest ‖ authority id ‖ fields`, for long headers and short ones.
pub fn frame(kind: Kind, fingerprint: &Fingerprint, fields: &[u8]) -> Vec<u8> {
    Writer::collect(|writer| {
        Preamble::first(kind, fingerprint.suite).write(writer);
        writer.count(size_of::<AuthorityId>() + fields.len()).raw(&fingerprint.id()).raw(fields);
    })
}

/// Reads [`frame`].
pub fn unframe(bytes: &[u8], kind: Kind) -> Result<(Suite, AuthorityId, Reader<'_>)> {
    let mut outer = Reader::new(bytes, "header");
    let suite = Preamble::read(&mut outer, kind)?.suite;
    let mut reader = Reader::new(outer.bytes()?, "header");
    outer.finish()?;
    Ok((suite, reader.array()?, reader))
}
