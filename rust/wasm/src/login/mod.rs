//! The `login.*` operations. `ts/engine/operations/login.ts` is the other end.
//!
//! A `visitor` module has only what a page needs to hold an ELH credential and log in with it, and an `ibe` module the
//! same for IBE. A `login` module has issuers and servers of both schemes, and no client.

#![cfg_attr(not(feature = "login"), allow(dead_code, unused))]

mod caches;
#[cfg(any(feature = "ibe", not(feature = "login")))]
mod client;
mod describe;
mod issuance;
#[cfg(feature = "login")]
mod revocation;
#[cfg(feature = "login")]
mod server;

use abke_exchange::ase::{Elh, Ibe};
use abke_exchange::{ServerIdentity, ServerKey};
use abke_policy::login::Circuits;
use abke_wire::{Code, Data, Result, Rng};

use self::caches::LoginScheme;
use self::describe::{describe_identity, describe_server_key};
use crate::SelectedCurve;

pub async fn run(verb: &str, scheme: &str, input: &Data, rng: &mut Rng) -> Result<Data> {
    let Some(circuits) = caches::circuits(input.get("circuits")).await? else {
        return Ok(Data::record([("lacksCircuits", true.into())]));
    };
    if verb.ends_with("Blind") {
        issuance::require_blind_scheme(scheme)?;
    }
    match verb {
        #[cfg(feature = "login")]
        "createIdentity" => Ok(describe_identity(&ServerIdentity::create(rng))),
        #[cfg(feature = "login")]
        "readIdentity" => Ok(describe_identity(&ServerIdentity::from_stored(input.get("identity").bytes()?)?)),
        "outline" => abke_policy::outline(input.get("text").text()?),
        "readServerKey" => Ok(describe_server_key(&ServerKey::from_stored(input.get("key").bytes()?)?)),

        #[cfg(feature = "login")]
        "offerBlind" => issuance::offer_blind(input, rng),
        #[cfg(any(feature = "login", not(feature = "ibe")))]
        "loadHolderSecret" => issuance::load_holder_secret(input, rng),
        #[cfg(any(feature = "login", not(feature = "ibe")))]
        "readOfferBlind" => issuance::read_offer_blind(input),
        #[cfg(any(feature = "login", not(feature = "ibe")))]
        "requestBlind" => issuance::request_blind(input, rng).await,
        #[cfg(feature = "login")]
        "checkBlind" => issuance::check_blind(input).await,
        #[cfg(feature = "login")]
        "signBlind" => issuance::sign_blind(input).await,
        #[cfg(feature = "login")]
        "discardBlind" => issuance::discard_blind(input),
        #[cfg(any(feature = "login", not(feature = "ibe")))]
        "finishBlind" => issuance::finish_blind(input, rng).await,

        #[cfg(any(feature = "ibe", not(feature = "login")))]
        "load" | "hello" | "readOffer" | "decline" | "answer" | "explain" | "prove" | "reveal" | "confirm"
        | "discardClient" => client::run(verb, input, circuits, rng).await,

        #[cfg(feature = "login")]
        "open" => server::open(input),
        #[cfg(feature = "login")]
        "accept" => server::accept(input),
        #[cfg(feature = "login")]
        "discardServer" => server::discard(input),

        _ => match scheme {
            #[cfg(any(feature = "login", not(feature = "ibe")))]
            "elh" => run_in::<Elh<SelectedCurve>>(verb, input, &circuits, rng).await,
            #[cfg(any(feature = "login", feature = "ibe"))]
            "ibe" => run_in::<Ibe<SelectedCurve>>(verb, input, &circuits, rng).await,
            _ => Err(Code::Malformed.error("The data is damaged: it names a scheme that is not one for logins")),
        },
    }
}

/// The operations that depend on the scheme.
async fn run_in<A: LoginScheme>(verb: &str, input: &Data, circuits: &Circuits, rng: &mut Rng) -> Result<Data> {
    match verb {
        #[cfg(feature = "login")]
        "createIssuer" => issuance::create_issuer::<A>(input, rng).await,
        #[cfg(feature = "login")]
        "readIssuer" => issuance::read_issuer::<A>(input).await,
        "readIssuerKey" => issuance::read_issuer_key::<A>(input).await,
        #[cfg(feature = "login")]
        "issue" => issuance::issue::<A>(input, rng).await,
        "readCredential" => issuance::read_credential::<A>(input, rng).await,
        "delegate" => issuance::delegate::<A>(input, rng).await,
        #[cfg(feature = "login")]
        "writeList" => revocation::write::<A>(input),
        #[cfg(feature = "login")]
        "readList" => revocation::read::<A>(input),
        #[cfg(feature = "login")]
        "verifyList" => revocation::verify::<A>(input),

        #[cfg(feature = "login")]
        "cost" => server::cost::<A>(input, circuits).await,
        #[cfg(feature = "login")]
        "checkTerms" => server::check_terms::<A>(input, circuits).await,
        #[cfg(feature = "login")]
        "garbleAhead" => server::garble_ahead::<A>(input, circuits, rng).await,
        #[cfg(feature = "login")]
        "offer" => server::offer::<A>(input, circuits, rng).await,
        #[cfg(feature = "login")]
        "challenge" => server::challenge::<A>(input, rng).await,
        _ => Err(crate::unknown_operation(verb)),
    }
}
