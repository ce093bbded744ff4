//! The paper's algorithms on bare bit vectors, from bytes to bytes, for `abke/hazmat`.
//!
//! With `bits` a `u32` and `mask` one byte (0 or 1) for each of those bits, saying which a key has:
//!
//! - master secret: `bits ‖ seed (32)`
//! - master key: `bits ‖ verification keys`
//! - public key: `bits ‖ mask ‖ elements ‖ signatures`
//! - secret key: `bits ‖ mask ‖ one byte for each value ‖ elements ‖ signatures ‖ secrets`
//! - ciphertext: `header ‖ 32 bytes for each bit of the key`
//!
//! Every point that is read is checked. These forms have no version, and are not for storage.

use abke_curves::Scalar;
use abke_garble::Label;
use abke_policy::limits::CREDENTIAL_BITS;
use abke_wire::{Code, Reader, Result, Rng, Writer};

use super::{Ase, Bits, Key, MasterKey, MasterSecret, Pads, PublicKey};
use crate::batch::Origin;

/// Both halves of a key, encoded.
pub struct KeyPair {
    /// A public key, or a master key.
    pub public: Vec<u8>,
    /// A secret key, or a master secret.
    pub secret: Vec<u8>,
}

fn read_width(reader: &mut Reader) -> Result<usize> {
    let bits = reader.u32()? as usize;
    CREDENTIAL_BITS.check(bits).map(|()| bits)
}

fn read_mask(reader: &mut Reader) -> Result<Vec<bool>> {
    (0..read_width(reader)?).map(|_| reader.bool()).collect()
}

fn wrong_width(expected: usize, what: &str) -> abke_wire::Error {
    Code::InvalidArgument.error(format!("Expected {expected} {what}"))
}

async fn read_master<A: Ase>(bytes: &[u8]) -> Result<MasterKey<A::Curve>> {
    let mut reader = Reader::new(bytes, "master key");
    let bits = read_width(&mut reader)?;
    let master = MasterKey::read::<A>(&mut reader, &bytes[..4], bits)?;
    reader.finish()?;
    master.check().await.map(|()| master)
}

async fn read_public<A: Ase>(bytes: &[u8], master: &MasterKey<A::Curve>) -> Result<PublicKey<A::Curve>> {
    let mut reader = Reader::new(bytes, "public key");
    let mask = read_mask(&mut reader)?;
    if mask.len() != master.bits() {
        return Err(wrong_width(master.bits(), "bits in the public key, as in the master key"));
    }
    let indices: Vec<_> = (0..mask.len()).filter(|&index| mask[index]).collect();
    let public = PublicKey::read::<A>(&mut reader, &indices, Origin::Untrusted).await?;
    reader.finish().map(|()| public)
}

/// A key, and how many bits its master key has.
async fn read_key<A: Ase>(bytes: &[u8]) -> Result<(Key<A>, usize)> {
    let mut reader = Reader::new(bytes, "secret key");
    let mask = read_mask(&mut reader)?;
    let values = mask.iter().map(|&held| if held { reader.bool() } else { Ok(false) }).collect::<Result<Vec<_>>>()?;
    let key = Key::read(&mut reader, &Bits::select(&values, |index| mask[index]), Origin::Untrusted).await?;
    reader.finish().map(|()| (key, mask.len()))
}

async fn write_key<A: Ase>(key: &Key<A>, width: usize) -> KeyPair {
    let mask: Vec<_> = (0..width).map(|index| u8::from(key.public.indices.binary_search(&index).is_ok())).collect();
    let mut secret = Writer::new();
    secret.bytes(&mask).raw(&key.bits.iter().map(|bit| bit.unwrap_u8()).collect::<Vec<_>>());
    key.write(&mut secret).await;
    KeyPair { public: Writer::collect(|writer| key.public.write(writer.bytes(&mask))), secret: secret.finish() }
}

/// Setup: a master key and its secret, for vectors of `bits` bits.
pub async fn setup<A: Ase>(bits: usize, rng: &mut Rng) -> Result<KeyPair> {
    CREDENTIAL_BITS.check(bits)?;
    let (seed, width) = (rng.bytes(), (bits as u32).to_be_bytes());
    let master = MasterKey::derive::<A>(&seed, &width, bits).await;
    Ok(KeyPair { public: [&width, master.as_bytes()].concat(), secret: [&width[..], &seed].concat() })
}

/// GenCert: a key for a whole vector.
pub async fn certify<A: Ase>(master: &[u8], master_secret: &[u8], bits: &[bool], rng: &mut Rng) -> Result<KeyPair> {
    let master = read_master::<A>(master).await?;
    let mut reader = Reader::new(master_secret, "master secret");
    let (width, seed) = (read_width(&mut reader)?, reader.array()?);
    reader.finish()?;
    if width != master.bits() || bits.len() != width {
        return Err(wrong_width(master.bits(), "bits, as in the master key"));
    }
    let secret = MasterSecret::derive::<A>(&seed, &master_secret[..4], width);
    let key = Key::<A>::certify(&secret, &master, &Bits::select(bits, |_| true), None, rng).await?;
    Ok(write_key(&key, width).await)
}

/// Vrfy: whether the master key has certified a public key.
pub async fn verify<A: Ase>(master: &[u8], public: &[u8], rng: &mut Rng) -> Result<bool> {
    let master = read_master::<A>(master).await?;
    read_public::<A>(public, &master).await?.verify::<A>(&master, rng).await
}

/// Enc: encrypts a pair of labels for each bit that the key has. It does not verify the key.
pub async fn encrypt<A: Ase>(master: &[u8], public: &[u8], labels: &[[Label; 2]], rng: &mut Rng) -> Result<Vec<u8>> {
    let master = read_master::<A>(master).await?;
    let public = read_public::<A>(public, &master).await?;
    if labels.len() != public.indices.len() {
        return Err(wrong_width(public.indices.len(), "pairs of labels, one for each bit of the key"));
    }
    let encapsulation = A::encapsulate(&master, &public, rng).await?;
    let pads = Pads::new(&encapsulation.header, 0, 0);
    let mut ciphertext = encapsulation.header;
    for ((&index, shared), labels) in public.indices.iter().zip(&encapsulation.shared).zip(labels) {
        ciphertext.extend(pads.seal(index, shared, labels));
    }
    Ok(ciphertext)
}

/// Dec: the label that each bit selects.
pub async fn decrypt<A: Ase>(secret: &[u8], ciphertext: &[u8]) -> Result<Vec<Label>> {
    let (key, _) = read_key::<A>(secret).await?;
    let mut reader = Reader::new(ciphertext, "ciphertext");
    let header = reader.raw(A::HEADER_BYTES)?;
    let (pads, shared) = (Pads::new(header, 0, 0), A::decapsulate(&key, header).await?);
    let open =
        |place: usize| Ok(pads.open(key.public.indices[place], key.bits[place], &shared[place], &reader.array()?));
    let labels = (0..shared.len()).map(open).collect::<Result<_>>()?;
    reader.finish().map(|()| labels)
}

/// Unlink: a key for the same bits, which no verifier can link to this one.
pub async fn unlink<A: Ase>(secret: &[u8], rng: &mut Rng) -> Result<KeyPair> {
    let (key, width) = read_key::<A>(secret).await?;
    Ok(write_key(&key.unlink(&Scalar::random(rng)).await, width).await)
}

/// Project: the key of the bits at `indices`, which are in ascending order.
pub async fn project<A: Ase>(secret: &[u8], indices: &[usize]) -> Result<KeyPair> {
    let (key, width) = read_key::<A>(secret).await?;
    let projected = key.project(indices).filter(|_| indices.is_sorted_by(|a, b| a < b));
    let refusal = || Code::InvalidArgument.error("The indices must be bits of this key, in ascending order");
    Ok(write_key(&projected.ok_or_else(refusal)?, width).await)
}
