//! Wraps a file key in a header, made safe against chosen ciphertexts by Fujisaki and Okamoto's transform.
//!
//! All of a header's coins derive from the file key m and the context, so whoever recovers m can build it again.

use std::rc::Rc;

use abke_curves::{Curve, Scalar, Target};
use abke_wire::{Digest, Hash, Kind, Preamble, Result, Rng, Writer};
use subtle::ConstantTimeEq;
use zeroize::Zeroizing;

use crate::access::Access;
use crate::context::Context;
use crate::fingerprint::AuthorityId;
use crate::header::{FileKey, Header, Masked, changed, framed};
use crate::points::{Points, Scrutiny};
use crate::product::{Factor, PairingKey};
use crate::public_key::PublicKey;
use crate::realm::Admitted;
use crate::roster::{FRAME_BYTES, Recipient, Roster, listing};

/// The size of a policy under one public key.
pub struct Cost {
    /// The rows, after numbers are expanded.
    pub rows: usize,
    /// The length of a header.
    pub header_bytes: usize,
}

/// In each of these, `now` is in seconds since 1970, and the key's required clause is ANDed into `policy`.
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

    /// A header with this one recipient, around a file key that was made before.
    pub async fn wrap(&self, context: &Context<C>, policy: &str, now: i64, file_key: &FileKey) -> Result<Vec<u8>> {
        self.build_header(&*self.compile(context, policy, now)?, file_key).await
    }

    /// Checks a policy as [`Self::seal`] would, and measures it.
    pub fn cost(&self, context: &Context<C>, policy: &str, now: i64) -> Result<Cost> {
        let access = self.compile(context, policy, now)?;
        let header_bytes = match self.sole_roster(&access)? {
            Some(roster) => roster.header_bytes,
            None => FRAME_BYTES + self.first_format_len(&access),
        };
        Ok(Cost { rows: access.rows.len(), header_bytes })
    }

    /// Checks a policy, and gives this key's entry in a header's [`Roster`].
    pub fn recipient(&self, context: &Context<C>, policy: &str, now: i64) -> Result<Recipient> {
        Ok(self.recipient_under(&*self.compile(context, policy, now)?))
    }

    /// This key's part of a header with several recipients, for [`Header::assemble`].
    pub async fn stanza(
        &self,
        context: &Context<C>,
        policy: &str,
        now: i64,
        roster: &Roster,
        file_key: &FileKey,
    ) -> Result<Vec<u8>> {
        let access = self.compile(context, policy, now)?;
        self.build_stanza(&access, Some(&roster.bytes), file_key).await.map(|fields| self.with_suite(&fields))
    }

    fn compile(&self, context: &Context<C>, policy: &str, now: i64) -> Result<Rc<Access>> {
        self.realm.compile(context, policy, self.clause(), now)
    }

    /// The length of a stanza's fields in version 1: the id, the policy, the points and c.
    fn first_format_len(&self, access: &Access) -> usize {
        let points = Points::<C>::encoded_len(&self.realm.scheme.header_shape(access));
        size_of::<AuthorityId>() + 4 + access.policy.text().len() + points + size_of::<Masked>()
    }

    fn recipient_under(&self, access: &Access) -> Recipient {
        let fingerprint = self.fingerprint();
        let listing = listing(fingerprint.suite.to_bytes(), &fingerprint.id(), access.policy.text());
        // Version 2 adds the suite, a length, and the additions after their own.
        let stanza_bytes = 3 + 4 + 4 + access.additions.len() + self.first_format_len(access);
        Recipient { listing, rows: access.rows.len(), stanza_bytes }
    }

    /// The roster of a header with no other recipient. One that reads no addition has none, and stays at version 1.
    fn sole_roster(&self, access: &Access) -> Result<Option<Roster>> {
        (!access.additions.is_empty()).then(|| Roster::new(&[self.recipient_under(access)])).transpose()
    }

    fn with_suite(&self, fields: &[u8]) -> Vec<u8> {
        Writer::collect(|writer| _ = writer.raw(&self.fingerprint().suite.to_bytes()).bytes(fields))
    }

    /// The one header that wraps this file key under this policy alone.
    pub(crate) async fn build_header(&self, access: &Access, file_key: &FileKey) -> Result<Vec<u8>> {
        let roster = self.sole_roster(access)?;
        let fields = self.build_stanza(access, roster.as_ref().map(|roster| &roster.bytes[..]), file_key).await?;
        match roster {
            Some(_) => Header::assemble(&[&self.with_suite(&fields)], file_key),
            None => Ok(framed(Preamble::first(Kind::Ciphertext, self.fingerprint().suite), &fields)),
        }
    }

    /// The fields of the one stanza that wraps this file key under this policy. With no roster, they are of version 1.
    async fn build_stanza(&self, access: &Access, roster: Option<&[u8]>, file_key: &FileKey) -> Result<Vec<u8>> {
        let (fingerprint, policy) = (self.fingerprint(), access.policy.text());
        let mut writer = Writer::new();
        writer.raw(&fingerprint.id()).text(policy);
        let ctx = match roster {
            Some(roster) => {
                writer.bytes(&access.additions);
                fingerprint.bind_among(policy, &access.additions, roster)
            }
            None => fingerprint.bind(policy),
        };
        let s = derive_s::<C::Scalar>(&ctx, file_key);
        let mut coins = Hash::new("abke v1 header coins").part(&ctx).part(&file_key[..]).stream();
        let shares = Zeroizing::new(access.sharing.share(*s, &mut coins).await);

        self.realm.scheme.encrypt(&self.bases, access, *s, &shares, &mut coins).await?.write(&mut writer).await;
        writer.raw(&mask(&ctx, &self.a.pow(&s), file_key)[..]);
        Ok(writer.finish())
    }

    /// Recovers m with these pairings, and releases it only if building a stanza from m gives this very stanza and
    /// the header's MAC is under m.
    ///
    /// A stanza with a G1 point outside the group fails that comparison, so the costly subgroup check runs only after a
    /// failure, to name it. Whatever else is wrong once the key has been used fails after the same work and with one error.
    pub(crate) async fn open_header(
        &self,
        Admitted { header, stanza, access }: &Admitted<'_>,
        key: &PairingKey<C>,
        factors: &[Factor<C::Scalar>],
    ) -> Result<FileKey> {
        let shape = self.realm.scheme.header_shape(access);
        let points = Points::read(&mut stanza.point_reader(), &shape, Scrutiny::OnCurve).await?;
        let blinding = Zeroizing::new(key.product(&points, factors).await?);
        let file_key = mask(&header.context(self.fingerprint(), stanza), &*blinding, &stanza.masked);
        let is_same = bool::from(self.build_stanza(access, header.roster(), &file_key).await?.ct_eq(stanza.fields));
        if !(is_same & header.check_mac(&file_key).is_ok()) {
            // The header alone decides this, so it shows nothing of the key.
            Points::<C>::read(&mut stanza.point_reader(), &shape, Scrutiny::InGroup).await?;
            return Err(changed());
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
