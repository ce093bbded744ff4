//! Whole logins from fixed seeds, held to the files in test/fixtures/login. A difference is a change of protocol.

use abke_curves::{Bls12_381, Bn254};
use abke_wire::block_on;
use serde_json::{Value, json};

use super::Site;
use crate::ase::{Ase, Elh, Ibe};
use crate::handshake::Version;
use crate::tests::{NOW, issuer, rng, statement};
use crate::{ServerIdentity, link_digest};

const ONE_ISSUER: &str = "gov.adult and gov.level between 2 and 5";
const TWO_ISSUERS: &str = "gov.adult and (gov.level >= 6 or uni.student)";

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

async fn transcript<A: Ase>(version: Version, policy: &'static str) -> Value {
    let rng = &mut rng("transcript");
    let (gov, uni) = (issuer::<A>("gov", rng).await, issuer::<A>("uni", rng).await);
    let link = Some(link_digest(&["eu", "alice", "2030"]));
    let adult = gov.issue(statement(&gov, json!({ "adult": true, "level": 5 }), link), rng).await.unwrap().into();
    let student = uni.issue(statement(&uni, json!({ "student": true }), link), rng).await.unwrap().into();

    let mut site = Site::new(version, &[&gov, &uni], policy);
    site.identity = Some(ServerIdentity::create(rng));
    site.pages = vec!["https://app.example".into()];
    let [client, _] = site.login(&[&adult, &student]).await.unwrap();
    let steps = match version {
        Version::V1 => &["hello", "offer", "key", "challenge", "commit", "open", "reveal", "accept"][..],
        Version::V2 => &["hello", "offer", "key", "challenge", "finish"],
    };
    json!({
        "now": NOW,
        "policy": site.demand().await.offer.policy,
        "keyIds": [hex(gov.key().id()), hex(uni.key().id())],
        "circuitDigest": hex(site.program().await.digest()),
        "messages": steps.iter().zip(&site.traffic).map(|(step, message)| [step.to_string(), hex(message)]).collect::<Vec<_>>(),
        "secrets": { "client": hex(&client.send), "server": hex(&client.receive), "exporter": hex(&client.exporter) },
    })
}

fn check<A: Ase>(version: Version, policy: &'static str) {
    let prefix = if version == Version::V1 { "transcript" } else { "transcript-v2" };
    let name = format!("{prefix}-{}-{}.json", A::ID.name(), A::SUITE.curve.name());
    let path = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../test/fixtures/login").join(name);
    let made = block_on(transcript::<A>(version, policy));
    if std::env::var_os("ABKE_WRITE_FIXTURES").is_some() && !path.exists() {
        std::fs::write(&path, format!("{made:#}\n")).unwrap();
    }
    let pinned: Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    for part in ["policy", "keyIds", "circuitDigest", "messages", "secrets"] {
        assert!(made[part] == pinned[part], "{part} changed");
    }
}

#[test]
fn elh() {
    for version in Version::ALL {
        check::<Elh<Bls12_381>>(version, TWO_ISSUERS);
        check::<Elh<Bn254>>(version, ONE_ISSUER);
    }
}

#[test]
fn ibe() {
    for version in Version::ALL {
        check::<Ibe<Bls12_381>>(version, ONE_ISSUER);
        check::<Ibe<Bn254>>(version, TWO_ISSUERS);
    }
}
