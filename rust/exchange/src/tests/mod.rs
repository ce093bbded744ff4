//! Tests below the handshake, and what all of the crate's tests share.

/// Runs each named `async fn<A: Ase>()` with both schemes on BLS12-381, and those after the `;` on BN254 too.
macro_rules! suites {
    ($($test:ident),* $(,)? $(; $($sampled:ident),* $(,)?)?) => {
        $(mod $test { crate::tests::suites!(@on $test, Bls12_381, elh, ibe); })*
        $($(mod $sampled {
            crate::tests::suites!(@on $sampled, Bls12_381, elh, ibe);
            crate::tests::suites!(@on $sampled, Bn254, elh_bn254, ibe_bn254);
        })*)?
    };
    (@on $test:ident, $curve:ident, $elh:ident, $ibe:ident) => {
        #[test]
        fn $elh() {
            abke_wire::block_on(super::$test::<crate::ase::Elh<abke_curves::$curve>>());
        }
        #[test]
        fn $ibe() {
            abke_wire::block_on(super::$test::<crate::ase::Ibe<abke_curves::$curve>>());
        }
    };
}
pub(crate) use suites;

mod ase;
mod blind;
mod credentials;
mod enrolment;
mod features;
mod lists;

use std::rc::Rc;

use abke_policy::Schema;
use abke_wire::{Code, Data, Digest, Hash, Result, Rng};
use serde_json::{Value, json};

use crate::ase::Ase;
use crate::pseudonym::HolderSecret;
use crate::revocation::Validity;
use crate::{Credential, Features, Issuer, Keyring, Statement};

/// 2030-01-01T12:00:00Z.
pub(crate) const NOW: i64 = 1_893_499_200;

/// (0, 2), which has order 3 on BLS12-381 and pairs to 1 with everything.
pub(crate) const ORDER_THREE: [u8; 48] = {
    let mut point = [0; 48];
    point[0] = 0x80;
    point
};

pub(crate) fn rng(seed: &str) -> Rng {
    Rng::from_seed(seed.as_bytes())
}

pub(crate) fn keyring<A: Ase>() -> Keyring<A::Curve> {
    Keyring::new(1 << 28)
}

/// An issuer of the flags `adult` and `student`, and a small number.
pub(crate) async fn issuer<A: Ase>(name: &str, rng: &mut Rng) -> Issuer<A> {
    issuer_with(name, Features::default(), rng).await
}

pub(crate) const PSEUDONYMS: Features = Features { pseudonyms: true, revocable: false };
pub(crate) const REVOCABLE: Features = Features { pseudonyms: false, revocable: true };
pub(crate) const BOTH: Features = Features { pseudonyms: true, revocable: true };

/// From a minute before [`NOW`] until a minute after.
pub(crate) const CURRENT: Validity = Validity { made: (NOW as u64 - 60) * 1000, lapses: (NOW as u64 + 60) * 1000 };

pub(crate) fn holder(name: &str) -> HolderSecret {
    HolderSecret::create(&mut rng(name))
}

pub(crate) async fn issuer_with<A: Ase>(name: &str, features: Features, rng: &mut Rng) -> Issuer<A> {
    let schema = json!({ "adult": "flag", "student": "flag", "level": { "type": "uint", "bits": 3 } });
    Issuer::create_with(name, Schema::from_data(&Data::from(&schema)).unwrap(), features, rng).await.unwrap()
}

/// `values` may leave out `level`, and may have `expires` and a revocation `id`.
pub(crate) fn statement<A: Ase>(issuer: &Issuer<A>, mut values: Value, link: Option<Digest>) -> Statement {
    let fields = values.as_object_mut().unwrap();
    fields.entry("level").or_insert(json!(0));
    let expires = Data::from(&fields.remove("expires").unwrap_or_default());
    let id = fields.remove("id").map(|id| id.as_u64().unwrap() as u32);
    let statement = Statement::new(issuer.key().schema(), &Data::from(&values), &expires, link, NOW).unwrap();
    let statement = statement.under(issuer.key(), &mut rng("revocation id"));
    Statement { revocation_id: id.or(statement.revocation_id), ..statement }
}

pub(crate) async fn issue<A: Ase>(issuer: &Issuer<A>, values: Value, rng: &mut Rng) -> Rc<Credential<A>> {
    Rc::new(issuer.issue(statement(issuer, values, None), rng).await.unwrap())
}

/// Asserts that a call failed with this code, and for the reason that these words name.
#[track_caller]
pub(crate) fn assert_fails<T>(result: Result<T>, code: Code, words: &str) {
    let Err(error) = result else { panic!("expected a failure with \"{words}\"") };
    assert!(error.code == code && error.message.contains(words), "expected \"{words}\", but got {error:?}");
}

/// A stored form after `edit`, under a checksum that is right again.
pub(crate) fn reseal(stored: &[u8], edit: impl FnOnce(&mut Vec<u8>)) -> Vec<u8> {
    let mut contents = stored[..stored.len() - 16].to_vec();
    edit(&mut contents);
    let checksum: [u8; 16] = Hash::new("abke v1 checksum").part(&contents).finish();
    [&contents[..], &checksum].concat()
}

/// Changes some bytes, cuts the end off, or adds to it. The result always differs.
pub(crate) fn damage(bytes: &mut Vec<u8>, rng: &mut Rng) {
    let at = rng.below(bytes.len());
    match rng.below(5) {
        0 => bytes.truncate(at),
        1 => bytes.insert(at, rng.bytes::<1>()[0]),
        2 => bytes[at..].iter_mut().take(8).for_each(|byte| *byte = if *byte == 0xff { 0 } else { 0xff }),
        _ => bytes[at] ^= 1 << rng.below(8),
    }
}
