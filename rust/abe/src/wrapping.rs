//! Wraps a file key in a header, made safe against chosen ciphertexts by Fujisaki and Okamoto's transform.
//!
//! All of a header's coins derive from the file key m and the context, so whoever recovers m can build it again.

use abke_curves::{Curve, Scalar, Target};
use abke_wire::{Code, Digest, Hash, Kind, Result, Rng, Writer};
use subtle::ConstantTimeEq;
use zeroize::Zeroizing;

use crate::access::Access;
use crate::context::Context;
use crate::header::{Header, frame};
use crate::points::{Points, Scrutiny};
use crate::product::{Factor, PairingKey};
use crate::public_key::PublicKey;

/// The secret m that a header wraps, from which the payload's key derives.
pub type FileKey = Zeroizing<[u8; 32]>;

impl<C: Curve> PublicKey<C> {
    /// A new file key, and a header that opens to it for the keys that meet `policy`.
    pub async fn seal(
        &self,
        context: &Context<C>,
        policy: &str,
        now: i64,
        rng: &mut Rng,
    ) -> Result<(FileKey, Vec<u8>)> {
        let file_key = Zeroizing::new(rng.bytes());
        let header = self.wrap(context, policy, now, &file_key).await?;
        Ok((file_key, header))
    }

    /// A header around a file key that [`Self::seal`] made before. `now` is in seconds since 1970.
    pub async fn wrap(&self, context: &Context<C>, policy: &str, now: i64, file_key: &FileKey) -> Result<Vec<u8>> {
        self.build_header(&*self.realm.compile(context, policy, now)?, file_key).await
    }

    /// The one header that wraps this file key under this policy.
    pub(crate) async fn build_header(&self, access: &Access, file_key: &FileKey) -> Result<Vec<u8>> {
        let ctx = self.fingerprint().bind(access.policy.text());
        let s = derive_s::<C::Scalar>(&ctx, file_key);
        let mut coins = Hash::new("abke v1 header coins").part(&ctx).part(&file_key[..]).stream();
        let shares = Zeroizing::new(access.sharing.share(*s, &mut coins).await);

        let mut writer = Writer::new();
        writer.text(access.policy.text());
        self.realm.scheme.encrypt(&self.bases, access, *s, &shares, &mut coins).await?.write(&mut writer).await;
        writer.raw(&mask(&ctx, &self.a.pow(&s), file_key)[..]);
        Ok(frame(Kind::Ciphertext, self.fingerprint(), &writer.finish()))
    }

    /// Recovers m with these pairings, and releases it only if building a header from m gives this very header.
    ///
    /// A header with a G1 point outside the group fails that comparison, so the costly subgroup check is left out.
    /// Whatever is wrong once the key has been used fails there too, after the same work and with the same error.
    pub(crate) async fn open_header(
        &self,
        header: &Header<'_>,
        access: &Access,
        key: &PairingKey<C>,
        factors: &[Factor<C::Scalar>],
    ) -> Result<FileKey> {
        let shape = self.realm.scheme.header_shape(access);
        let points = Points::read(&mut header.point_reader(), &shape, Scrutiny::OnCurve).await?;
        let blinding = Zeroizing::new(key.product(&points, factors).await?);
        let file_key = mask(&self.fingerprint().bind(header.policy), &*blinding, &header.masked);
        if !bool::from(self.build_header(access, &file_key).await?.ct_eq(header.bytes)) {
            return Err(Code::Integrity.error("The file's header was changed. Get the file again from its source"));
        }
        Ok(file_key)
    }
}

/// The secret s that the header's rows share.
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
