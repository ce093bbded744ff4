//! A long or short header, for the fixture keys of the suite and authority that it names. Only the fixtures' own headers open.

use abke_abe::{Authority, Context, FileKey, Header, RetrievalKey, SecretKey, TransformKey};
use abke_curves::{Bls12_381, Bn254, Curve};
use abke_wire::{CurveId, Kind, Result, block_on};
use serde_json::Value;

use crate::{accepted, encryption_fixtures, from_base64};

const SUITE: core::ops::Range<usize> = 6..9;
/// Where a retrieval key has its authority's id.
const ID: core::ops::Range<usize> = 9..25;

/// One suite's stored keys, and the headers that were made for them.
struct Fixture {
    keys: [Vec<u8>; 4],
    headers: Vec<Vec<u8>>,
    file_keys: Vec<Vec<u8>>,
}

thread_local! {
    static CONTEXTS: (Context<Bls12_381>, Context<Bn254>) = (Context::with_every_scheme(), Context::with_every_scheme());
    static FIXTURES: Vec<Fixture> = encryption_fixtures().iter().map(Fixture::new).collect();
}

pub fn seeds() -> Vec<Vec<u8>> {
    FIXTURES.with(|fixtures| fixtures.iter().flat_map(|fixture| fixture.headers.clone()).collect())
}

pub fn run(input: &[u8]) {
    FIXTURES.with(|fixtures| {
        let of_suite = || fixtures.iter().filter(|fixture| fixture.keys[0].get(SUITE) == input.get(SUITE));
        let is_named = |fixture: &&Fixture| input.windows(ID.len()).take(32).any(|id| *id == fixture.keys[3][ID]);
        let fixture = of_suite().find(is_named).or_else(|| of_suite().next()).unwrap_or(&fixtures[0]);
        CONTEXTS.with(|(bls12_381, bn254)| match CurveId::from_byte(fixture.keys[0][SUITE.start]).unwrap() {
            CurveId::Bls12_381 => block_on(fixture.check(bls12_381, input)),
            CurveId::Bn254 => block_on(fixture.check(bn254, input)),
            _ => {}
        });
    });
}

impl Fixture {
    fn new(json: &Value) -> Self {
        let kinds = [Kind::Authority, Kind::SecretKey, Kind::TransformKey, Kind::RetrievalKey];
        let each = |name| json["files"].as_array().unwrap().iter().map(move |file| from_base64(&file[name]));
        let header_of =
            |file: Vec<u8>| file[..13 + u32::from_be_bytes(file[9..13].try_into().unwrap()) as usize].into();
        Self {
            keys: kinds.map(|kind| from_base64(&json["keys"][kind.name()])),
            headers: each("long").chain(each("short")).map(header_of).collect(),
            file_keys: each("fileKey").collect(),
        }
    }

    async fn check<C: Curve>(&self, context: &Context<C>, input: &[u8]) {
        let [authority, secret, transform, retrieval] = &self.keys;
        let retrieval = RetrievalKey::from_bytes(context, retrieval).await.unwrap();
        let is_original = self.headers.iter().any(|header| header == input);
        let opens = |result: Result<FileKey>| {
            let file_key = accepted(result);
            file_key.inspect(|found| assert!(self.file_keys.iter().any(|known| *known == **found))).is_some()
        };
        let Some(header) = accepted(Header::from_bytes(input)) else {
            return assert_eq!(opens(retrieval.finish(input, None)), is_original);
        };
        accepted(header.inspect(context));

        let secret = SecretKey::from_checked_bytes(context, secret).await.unwrap();
        assert_eq!(opens(secret.open(context, &header).await), is_original);
        let authority = Authority::from_checked_bytes(context, authority).await.unwrap();
        assert_eq!(opens(authority.open(context, &header).await), is_original);

        // A proxy does not see a change to a row that the key does not use, but the file key is then the right one.
        let transform = TransformKey::from_bytes(context, transform).await.unwrap();
        let short = transform.transform(context, &header).await;
        assert!(opens(short.and_then(|short| retrieval.finish(&short, Some(&header)))) || !is_original);
    }
}
