//! Keys and headers, as `ts/abe` receives them.

use abke_abe::{Authority, FileKey, Fingerprint, PublicKey, RetrievalKey, SecretKey, Stanza, TransformKey};
use abke_policy::{Policy, Schema};
use abke_wire::{Data, Result, Suite};

use crate::SelectedCurve as C;

fn key(bytes: &[u8], fingerprint: &Fingerprint, extra: Vec<(&str, Data)>) -> Data {
    let placement = fingerprint.suite.placement.name();
    let common = [("bytes", bytes.into()), ("authority", fingerprint.id().into()), ("placement", placement.into())];
    Data::record(common.into_iter().chain(extra))
}

pub fn public_key(public: &PublicKey<C>) -> Data {
    let terms = vec![
        ("schema", public.schema().map(Schema::to_data).into()),
        ("revision", i64::from(public.revision()).into()),
        ("require", public.clause().map(Policy::text).into()),
    ];
    key(&public.to_bytes(), public.fingerprint(), terms)
}

pub fn authority(authority: &Authority<C>) -> Data {
    Data::record([("bytes", authority.to_bytes().into()), ("publicKey", public_key(authority.public_key()))])
}

pub async fn secret_key(secret: &SecretKey<C>) -> Data {
    Data::record([
        ("bytes", secret.to_bytes().await.into()),
        ("values", secret.values().to_data()),
        ("withheld", secret.withheld().to_data()),
    ])
}

pub fn transform_key(transform: &TransformKey<C>, stored: &[u8]) -> Data {
    key(stored, transform.fingerprint(), vec![("id", TransformKey::<C>::id(stored).into())])
}

pub fn retrieval_key(retrieval: &RetrievalKey<C>) -> Data {
    key(&retrieval.to_bytes(), retrieval.fingerprint(), Vec::new())
}

pub fn wrapped(file_key: &FileKey, header: Vec<u8>) -> Data {
    Data::record([("fileKey", (**file_key).into()), ("header", header.into())])
}

pub fn stanza(stanza: &Stanza) -> Result<Data> {
    let Suite { curve, scheme, placement } = stanza.suite()?;
    Ok(Data::record([
        ("policy", stanza.policy.into()),
        ("authority", stanza.authority.into()),
        ("curve", curve.name().into()),
        ("scheme", scheme.name().into()),
        ("placement", placement.name().into()),
    ]))
}
