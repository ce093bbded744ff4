//! BLS* signatures. A secret key is the seed that its scalar is drawn from.

use abke_curves::Group;
use abke_exchange::bls::{self, Signed, SigningKeys, VerifyingKeys};
use abke_wire::{Data, Reader, Result, Rng};

use super::form::join;
use super::{G1, G2};
use crate::SelectedCurve;

fn signing_key(seed: &[u8; 32]) -> SigningKeys<SelectedCurve> {
    SigningKeys::derive(seed, b"hazmat", 1)
}

pub async fn run(verb: &str, input: &Data, rng: &mut Rng) -> Result<Data> {
    match verb {
        "keygen" => {
            let seed = rng.bytes();
            let public = signing_key(&seed).verifying_keys().await;
            Ok(Data::record([("secretKey", seed.into()), ("publicKey", public.as_bytes().into())]))
        }
        "sign" => {
            let messages = G1::decode(&join::<G1>(&[input.get("message")])?)?;
            let numbered: Vec<_> = messages.into_iter().map(|message| (0, message)).collect();
            Ok(G1::encode(&signing_key(&input.get("secretKey").array()?).sign(&numbered).await?).into())
        }
        "verify" => {
            let column = |name| input.get("claims").each(|claim| Ok(claim.get(name)));
            let read = |name| G1::decode_with_identity(&join::<G1>(&column(name)?)?);
            let signed: Vec<_> = (read("message")?.into_iter().zip(read("signature")?).enumerate())
                .map(|(key, (message, signature))| Signed { key, message, signature })
                .collect();
            let keys = join::<G2>(&column("publicKey")?)?;
            let keys = VerifyingKeys::<SelectedCurve>::read(&mut Reader::new(&keys, "public key"), signed.len())?;
            let is_valid = bls::verify(&[(&keys, &signed)], rng).await?;
            if !is_valid {
                // A refusal may come before the keys are read.
                keys.check().await?;
            }
            Ok(is_valid.into())
        }
        _ => Err(crate::unknown_operation(verb)),
    }
}
