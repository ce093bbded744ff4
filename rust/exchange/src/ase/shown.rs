//! A public key as a login shows it: with each signature, or with their sum.

use abke_curves::{Curve, Group};
use abke_wire::{Reader, Result, Writer, try_in_slices};

use super::{Ase, MasterKey, PublicKey};
use crate::batch;
use crate::bls::Equation;

/// How a key travels.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Form {
    /// Compressed elements, then a compressed signature for each.
    Separate,
    /// Uncompressed elements, then the uncompressed sum of their signatures.
    Summed,
}

impl Form {
    fn point_bytes<G: Group>(self) -> usize {
        if self == Self::Summed { 2 * G::BYTES } else { G::BYTES }
    }

    fn signatures(self, elements: usize) -> usize {
        if self == Self::Summed { 1 } else { elements }
    }

    /// The length of a key of so many bits.
    pub(crate) fn length<A: Ase>(self, bits: usize) -> usize {
        let elements = A::elements(bits);
        (elements + self.signatures(elements)) * self.point_bytes::<super::G1<A>>()
    }

    /// Writes a key whose signatures have yet to be multiplied by `randomiser`.
    pub(crate) async fn write<C: Curve>(self, key: &PublicKey<C>, randomiser: &C::Scalar, writer: &mut Writer) {
        let with_elements = |signatures: &[C::G1]| [&key.elements[..], signatures].concat();
        writer.raw(&match self {
            Self::Separate => C::G1::encode(&with_elements(&batch::mul_all(&key.signatures, randomiser).await)),
            Self::Summed => C::G1::encode_uncompressed(&with_elements(&[C::G1::sum(&key.signatures) * *randomiser])),
        });
    }

    /// Reads a key of the bits at `indices`, and checks each point for its curve and its subgroup.
    pub(crate) async fn read<A: Ase>(self, reader: &mut Reader<'_>, indices: &[usize]) -> Result<ShownKey<A::Curve>> {
        let (fixed, count) = (A::elements(0), A::elements(indices.len()));
        let (decode, decode_on_curve): (Decoder<super::G1<A>>, Decoder<super::G1<A>>) = match self {
            Self::Separate => (Group::decode, Group::decode_on_curve),
            Self::Summed => (Group::decode_uncompressed, Group::decode_uncompressed_on_curve),
        };
        let mut elements = self.read_points(reader, fixed, decode).await?;
        let of_bits = self.read_points(reader, count - fixed, decode_on_curve).await?;
        let combs = batch::combs::<A::Curve>(&of_bits).await?;
        elements.extend(of_bits);
        let signatures = self.read_points(reader, self.signatures(count), decode).await?;
        let messages = A::messages(indices, &elements);
        Ok(ShownKey { public: PublicKey { indices: indices.to_vec(), elements, signatures }, messages, combs })
    }

    async fn read_points<G: Group>(self, reader: &mut Reader<'_>, count: usize, decode: Decoder<G>) -> Result<Vec<G>> {
        let size = self.point_bytes::<G>();
        let bytes = reader.items(count, size)?;
        try_in_slices(count, G::SLICE, |range| decode(&bytes[range.start * size..range.end * size])).await
    }
}

type Decoder<G> = fn(&[u8]) -> Result<Vec<G>>;

/// A key whose points are all in G1. Its signatures are not yet checked.
pub struct ShownKey<C: Curve> {
    /// It has one signature for each element, or one for all.
    pub(crate) public: PublicKey<C>,
    messages: Vec<(usize, C::G1)>,
    /// What the subgroup check of the bits' elements has left for multiplying them.
    pub(crate) combs: Vec<C::Combs>,
}

impl<C: Curve> ShownKey<C> {
    /// What must hold if `master` has certified this key: one equation for each signature.
    pub(crate) fn equations<'a>(&'a self, master: &'a MasterKey<C>) -> impl Iterator<Item = Equation<'a, C>> {
        let signatures = &self.public.signatures;
        let signed = self.messages.chunks(self.messages.len() / signatures.len()).zip(signatures);
        signed.map(|(messages, &signature)| Equation { keys: &master.keys, messages, signature })
    }
}
