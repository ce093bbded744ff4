//! The `login.*` operations. `ts/exchange` is the other end.
//!
//! A `visitor` module has only what a page needs to hold an ELH credential and log in with it. A `login` module adds
//! issuers, servers and IBE.

#![cfg_attr(not(feature = "login"), allow(dead_code, unused))]

mod client;
mod issuance;
#[cfg(feature = "login")]
mod server;
mod store;

use abke_exchange::ase::{Ase, Elh};
use abke_exchange::handshake::Flight;
use abke_exchange::{ServerIdentity, ServerKey};
use abke_wire::{Code, Data, Result, Rng};

use crate::SelectedCurve;

#[cfg(feature = "login")]
type OtherScheme = abke_exchange::ase::Ibe<SelectedCurve>;
/// With only ELH credentials, a client answers an IBE offer as it does any that they do not fit: it declines.
#[cfg(not(feature = "login"))]
type OtherScheme = Elh<SelectedCurve>;

/// A scheme on this module's curve.
trait Scheme: Ase<Curve = SelectedCurve> {}
impl<A: Ase<Curve = SelectedCurve>> Scheme for A {}

pub async fn run(verb: &str, input: &Data, rng: &mut Rng) -> Result<Data> {
    let Some(circuits) = store::circuits(input.get("circuits")).await? else { return Ok("needs circuits".into()) };
    match verb {
        #[cfg(feature = "login")]
        "createIdentity" => Ok(describe_identity(&ServerIdentity::create(rng))),
        #[cfg(feature = "login")]
        "readIdentity" => Ok(describe_identity(&ServerIdentity::from_stored(input.get("identity").bytes()?)?)),
        "readServerKey" => Ok(describe_server_key(&ServerKey::from_stored(input.get("key").bytes()?)?)),

        #[cfg(feature = "login")]
        "offerBlind" => issuance::offer_blind(input, rng),
        "requestBlind" => issuance::request_blind(input, rng).await,
        #[cfg(feature = "login")]
        "checkBlind" => issuance::check_blind(input).await,
        #[cfg(feature = "login")]
        "signBlind" => issuance::sign_blind(input).await,
        "finishBlind" => issuance::finish_blind(input, rng).await,

        "hello" => client::hello(input, circuits, rng).await,
        "readOffer" => client::read_offer(input),
        "decline" => client::decline(input),
        "explain" => client::explain(input),
        "finish" => client::finish(input),

        #[cfg(feature = "login")]
        "open" => server::open(input),
        #[cfg(feature = "login")]
        "accept" => server::accept(input),

        "discard" => store::discard(input).map(|()| Data::Null),
        _ => match input.get("scheme").text()? {
            "elh" => run_in::<Elh<SelectedCurve>>(verb, input, &circuits, rng).await,
            "ibe" => run_in::<OtherScheme>(verb, input, &circuits, rng).await,
            _ => Err(Code::Malformed.error("The data is damaged: it names a scheme that is not one for logins")),
        },
    }
}

/// The operations that depend on the scheme.
async fn run_in<A: Scheme>(
    verb: &str,
    input: &Data,
    circuits: &abke_policy::login::Circuits,
    rng: &mut Rng,
) -> Result<Data> {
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

        "answer" => client::answer::<A>(input).await,
        "commit" => client::commit::<A>(input, rng).await,
        "reveal" => client::reveal::<A>(input).await,

        #[cfg(feature = "login")]
        "cost" => server::cost(server::issuers::<A>(input)?, input, circuits).await,
        #[cfg(feature = "login")]
        "checkTerms" => server::check_terms::<A>(input, circuits).await,
        #[cfg(feature = "login")]
        "garbleAhead" => server::garble_ahead(server::issuers::<A>(input)?, input, circuits, rng).await,
        #[cfg(feature = "login")]
        "offer" => server::offer::<A>(input, circuits, rng).await,
        #[cfg(feature = "login")]
        "challenge" => server::challenge::<A>(input, rng).await,
        _ => Err(crate::unknown_operation(verb)),
    }
}

fn describe_server_key(key: &ServerKey) -> Data {
    Data::record([("bytes", key.to_stored().into())])
}

#[cfg(feature = "login")]
fn describe_identity(identity: &ServerIdentity) -> Data {
    Data::record([("bytes", identity.to_stored().into()), ("publicKey", describe_server_key(&identity.public_key()))])
}

/// A flight's properties, and `more`.
fn describe_flight(flight: Flight, more: Option<(&str, Data)>) -> Data {
    let properties = [("message", flight.message.into()), ("maxNextBytes", flight.max_next_bytes.into())];
    Data::record(properties.into_iter().chain(more))
}

fn describe_secrets(secrets: &abke_exchange::handshake::SessionSecrets) -> Data {
    Data::record([
        ("send", secrets.send.into()),
        ("receive", secrets.receive.into()),
        ("exporter", secrets.exporter.into()),
    ])
}
