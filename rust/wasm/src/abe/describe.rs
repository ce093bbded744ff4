//! Keys and headers, as `ts/abe` receives them.

use abke_abe::{FileKey, Fingerprint, Header, PublicKey, RetrievalKey, SecretKey, TransformKey};
use abke_policy::Schema;
use abke_wire::Data;

use crate::SelectedCurve as C;

fn key(bytes: &[u8], fingerprint: &Fingerprint, extra: Option<(&str, Data)>) -> Data {
    let placement = fingerprint.suite.placement.name();
    let common = [("bytes", bytes.into()), ("authority", fingerprint.id().into()), ("placement", placement.into())];
    Data::record(common.into_iter().chain(extra))
}

pub fn public_key(public: &PublicKey<C>) -> Data {
    key(&public.to_bytes(), public.fingerprint(), Some(("schema", public.schema().map(Schema::to_data).into())))
}

pub async fn secret_key(secret: &SecretKey<C>) -> Data {
    Data::record([("bytes", secret.to_bytes().await.into()), ("values", secret.values().to_data())])
}

pub fn transform_key(transform: &TransformKey<C>, stored: &[u8]) -> Data {
    key(stored, transform.fingerprint(), Some(("id", TransformKey::<C>::id(stored).into())))
}

pub fn retrieval_key(retrieval: &RetrievalKey<C>) -> Data {
    key(&retrieval.to_bytes(), retrieval.fingerprint(), None)
}

pub fn wrapped(file_key: &FileKey, header: Vec<u8>) -> Data {
    Data::record([("fileKey", (**file_key).into()), ("header", header.into())])
}

pub fn header(header: &Header) -> Data {
    let placement = header.suite.placement.name();
    Data::record([
        ("policy", header.policy.into()),
        ("authority", header.authority.into()),
        ("placement", placement.into()),
    ])
}
