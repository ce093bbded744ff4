//! Attribute-selective encryption on bare bit vectors.

use abke_exchange::ase::{Ase, bare};
use abke_wire::{Data, Result, Rng};

use super::{labels_to_data, read_label_pair};

fn pair_to_data(pair: bare::KeyPair) -> Data {
    Data::record([("publicKey", pair.public.into()), ("secretKey", pair.secret.into())])
}

pub async fn run<A: Ase>(verb: &str, input: &Data, rng: &mut Rng) -> Result<Data> {
    let bytes = |name| input.get(name).bytes();
    Ok(match verb {
        "setup" => pair_to_data(bare::setup::<A>(input.get("bits").index()?, rng).await?),
        "certify" => {
            let bits = input.get("bits").each(Data::bool)?;
            pair_to_data(bare::certify::<A>(bytes("masterKey")?, bytes("masterSecret")?, &bits, rng).await?)
        }
        "verify" => bare::verify::<A>(bytes("masterKey")?, bytes("publicKey")?, rng).await?.into(),
        "encrypt" => {
            let labels = input.get("labels").each(read_label_pair)?;
            bare::encrypt::<A>(bytes("masterKey")?, bytes("publicKey")?, &labels, rng).await?.into()
        }
        "decrypt" => labels_to_data(&bare::decrypt::<A>(bytes("secretKey")?, bytes("ciphertext")?).await?),
        "unlink" => pair_to_data(bare::unlink::<A>(bytes("secretKey")?, rng).await?),
        "project" => {
            pair_to_data(bare::project::<A>(bytes("secretKey")?, &input.get("indices").each(Data::index)?).await?)
        }
        _ => return Err(crate::unknown_operation(verb)),
    })
}
