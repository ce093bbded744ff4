//! A stored object of any kind, without its checksum. Whatever is accepted is written back as it came.

use abke_abe::{Authority, Context, PublicKey, RetrievalKey, SecretKey, TransformKey};
use abke_curves::{Bls12_381, Bn254, Curve};
use abke_exchange::ase::{Ase, Elh, Ibe};
use abke_exchange::blind::Applicant;
use abke_exchange::pseudonym::HolderSecret;
use abke_exchange::revocation::RevocationList;
use abke_exchange::{Credential, Issuer, Keyring, ServerIdentity, ServerKey};
use abke_wire::{CurveId, Hash, Kind, Preamble, Reader, Result, SchemeId, block_on};

use crate::{accepted, encryption_fixtures, from_base64, rng, test_files};

const CHECKSUM_BYTES: usize = 16;

thread_local! {
    static CONTEXTS: (Context<Bls12_381>, Context<Bn254>) = (Context::with_every_scheme(), Context::with_every_scheme());
    static LOGIN_FIXTURES: Vec<Vec<u8>> = login_fixtures();
}

fn login_fixtures() -> Vec<Vec<u8>> {
    let from_text = |file: &Vec<u8>| {
        let lines = str::from_utf8(file).unwrap().lines();
        from_base64(&lines.filter(|line| !line.starts_with('-')).collect::<String>().into())
    };
    test_files("fixtures/login", "txt").iter().map(from_text).chain(test_files("fixtures/login", "bin")).collect()
}

pub fn seeds() -> Vec<Vec<u8>> {
    let mut all = login_fixtures();
    for fixture in encryption_fixtures() {
        all.extend(fixture["keys"].as_object().unwrap().values().map(from_base64));
    }
    all.iter_mut().for_each(|stored| stored.truncate(stored.len() - CHECKSUM_BYTES));
    all
}

pub fn run(input: &[u8]) {
    let checksum: [u8; CHECKSUM_BYTES] = Hash::new("abke v1 checksum").part(input).finish();
    let stored = &[input, &checksum].concat();
    let Some(kind) = input.get(5).copied().and_then(Kind::from_byte) else { return };
    let Some(Preamble { suite, .. }) = accepted(Preamble::read(&mut Reader::new(stored, "input"), kind)) else {
        return;
    };

    let written = CONTEXTS.with(|(bls12_381, bn254)| match suite.curve {
        CurveId::Bn254 => block_on(rewrite(bn254, kind, suite.scheme, stored)),
        // This refuses an object on a curve that is not compiled in.
        _ => block_on(rewrite(bls12_381, kind, suite.scheme, stored)),
    });
    assert!(accepted(written).is_none_or(|written| written == *stored), "an object has two encodings");
}

async fn rewrite<C: Curve>(context: &Context<C>, kind: Kind, scheme: SchemeId, stored: &[u8]) -> Result<Vec<u8>> {
    Ok(match kind {
        Kind::Authority => Authority::from_bytes(context, stored).await?.to_bytes(),
        Kind::AuthorityPublicKey => PublicKey::from_bytes(context, stored).await?.to_bytes(),
        Kind::SecretKey => SecretKey::from_bytes(context, stored, &mut rng("probe")).await?.to_bytes().await,
        Kind::TransformKey => TransformKey::from_bytes(context, stored).await?.to_bytes().await,
        Kind::RetrievalKey => RetrievalKey::from_bytes(context, stored).await?.to_bytes(),
        Kind::ServerIdentity => ServerIdentity::from_stored(stored)?.to_stored(),
        Kind::ServerKey => ServerKey::from_stored(stored)?.to_stored(),
        Kind::HolderSecret => HolderSecret::from_stored(stored)?.to_stored(),
        Kind::RevocationList => {
            let suite = if scheme == SchemeId::Ibe { Ibe::<C>::SUITE } else { Elh::<C>::SUITE };
            let list = RevocationList::from_stored(stored, suite)?;
            assert!(list.ids()?.is_sorted_by(|a, b| a < b));
            list.to_stored(suite)
        }
        Kind::IssuanceOffer | Kind::IssuanceRequest | Kind::IssuanceResponse => {
            read_issuance::<C>(kind, stored).await.map(|()| stored.to_vec())?
        }
        _ if scheme == SchemeId::Ibe => rewrite_for_logins::<Ibe<C>>(kind, stored).await?,
        _ => rewrite_for_logins::<Elh<C>>(kind, stored).await?,
    })
}

async fn rewrite_for_logins<A: Ase>(kind: Kind, stored: &[u8]) -> Result<Vec<u8>> {
    let keyring = Keyring::new(0);
    match kind {
        Kind::Issuer => {
            let issuer = Issuer::<A>::from_stored(stored, &keyring)?;
            issuer.check().await.map(|()| issuer.to_stored())
        }
        Kind::Credential => Ok(Credential::<A>::import(stored, &keyring, &mut rng("batch")).await?.to_stored().await),
        _ => Ok(keyring.read::<A>(stored)?.to_stored()),
    }
}

/// Gives a message of blind issuance to the fixtures' issuer, or to an applicant of that issuer.
async fn read_issuance<C: Curve>(kind: Kind, message: &[u8]) -> Result<()> {
    let fixture = |kind: Kind| {
        let is_wanted = |stored: &&Vec<u8>| stored[5..8] == [kind as u8, C::ID as u8, SchemeId::Elh as u8];
        LOGIN_FIXTURES.with(|all| all.iter().find(is_wanted).unwrap().clone())
    };
    let issuer = Issuer::<Elh<C>>::from_stored(&fixture(Kind::Issuer), &Keyring::new(0)).unwrap();
    match kind {
        Kind::IssuanceOffer => Applicant::new(issuer.key().clone(), message, &[0; 32], None).await.map(drop),
        Kind::IssuanceRequest => {
            issuer.check_request(message, 0).await?;
            assert!(message == fixture(kind), "a changed request is accepted");
            Ok(())
        }
        _ => {
            let offer = fixture(Kind::IssuanceOffer);
            let applicant = Applicant::new(issuer.key().clone(), &offer, &[0; 32], None).await.unwrap();
            applicant.finish(message, &mut rng("batch")).await.map(|_| panic!("another request's response is accepted"))
        }
    }
}
