//! What a pseudonym is for.

use abke_curves::Group;
use abke_policy::{is_hidden, nfc};
use abke_wire::{Code, Digest, Hash, Reader, Result, Writer};

use crate::issuer_key::is_issuer_name;
use crate::limits::{SITE_BYTES, TOPIC_BYTES};

/// A holder has one pseudonym for each of these.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Scope {
    /// The name of the issuer whose credential carries k.
    pub issuer: String,
    /// An origin, with `https` for `wss` and `http` for `ws`.
    pub site: String,
    /// What the server has picked, and the visitor sees. Empty for a lasting account.
    pub topic: String,
}

impl Scope {
    /// Checks a server's request, and puts its text in NFC.
    pub fn new(issuer: &str, site: &str, topic: &str) -> Result<Self> {
        let scope = Self { issuer: nfc(issuer)?, site: site.to_owned(), topic: nfc(topic)? };
        scope.check().map(|()| scope)
    }

    fn check(&self) -> Result<()> {
        SITE_BYTES.check(self.site.len())?;
        TOPIC_BYTES.check(self.topic.len())?;
        if !is_issuer_name(&self.issuer) || self.site.contains(is_hidden) || self.topic.contains(is_hidden) {
            let message = "A pseudonym's topic, site and issuer must hold no invisible characters, such as line breaks";
            return Err(Code::InvalidArgument.error(message));
        }
        Ok(())
    }

    pub(crate) fn write(&self, writer: &mut Writer) {
        writer.text(&self.issuer).text(&self.site).text(&self.topic);
    }

    pub(crate) fn read(reader: &mut Reader) -> Result<Self> {
        let mut text = || reader.text().map(String::from);
        let scope = Self { issuer: text()?, site: text()?, topic: text()? };
        scope.check().map(|()| scope).map_err(|_| reader.malformed("its request for a pseudonym is not fit to show"))
    }

    /// B, which the holder multiplies by k.
    pub(crate) fn base<G: Group>(&self) -> G {
        let mut hash = Hash::new("abke v2 pseudonym scope");
        let scope: Digest =
            hash.part(self.issuer.as_bytes()).part(self.site.as_bytes()).part(self.topic.as_bytes()).finish();
        G::hash(&[&scope], b"abke v2 pseudonym base")[0]
    }
}
