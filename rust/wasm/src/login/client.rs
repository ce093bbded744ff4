//! The client's steps. Each takes its state from behind the handle, and puts the next one there.

use std::rc::Rc;

use abke_exchange::handshake::client::{Answer, ExpectChallenge, ExpectOffer, Offered};
use abke_exchange::handshake::v1::{ExpectAccept, ExpectOpen};
use abke_exchange::handshake::{Flight, Refusal, Version, Wallet};
use abke_exchange::pseudonym::Scope;
use abke_exchange::{Credential, ServerKey};
use abke_policy::login::Circuits;
use abke_wire::{Data, Result, Rng};

use super::caches;
use super::describe::{describe_flight, describe_secrets, read_version};
use crate::SelectedCurve;
use crate::handles::{Handles, out_of_turn};

/// A module has the client of one scheme, so that a page downloads no other.
#[cfg(not(feature = "ibe"))]
type Scheme = abke_exchange::ase::Elh<SelectedCurve>;
#[cfg(feature = "ibe")]
type Scheme = abke_exchange::ase::Ibe<SelectedCurve>;

/// What the client brings to a login. Nothing looks inside until the visitor has approved.
struct Belongings {
    wallet: Wallet<Scheme>,
    circuits: Circuits,
}

/// What the client has done last.
enum State {
    Greeted(ExpectOffer, Belongings),
    ReadOffer(Offered, Belongings),
    Declined(Refusal),
    Presented(ExpectChallenge<Scheme>),
    Committed(Box<ExpectOpen<Scheme>>),
    Revealed(ExpectAccept),
}

thread_local! {
    static LOGINS: Handles<State> = const { Handles::new() };
}

fn put(input: &Data, state: State) -> Result<()> {
    LOGINS.with(|logins| logins.put(input, state))
}

fn take(input: &Data) -> Result<State> {
    LOGINS.with(|logins| logins.take(input))
}

pub async fn run(verb: &str, input: &Data, circuits: Circuits, rng: &mut Rng) -> Result<Data> {
    match verb {
        "load" => load(input).await.map(|_| Data::Null),
        "hello" => hello(input, circuits, rng).await,
        "readOffer" => read_offer(input),
        "decline" => decline(input),
        "answer" => answer(input, rng).await,
        "explain" => explain(input),
        "prove" => prove(input, rng).await,
        "reveal" => reveal(input).await,
        "confirm" => confirm(input),
        _ => LOGINS.with(|logins| logins.discard(input)),
    }
}

/// Keeps the state that a transition gave, and describes the message that goes with it.
fn advance<Next>(input: &Data, (next, flight): (Next, Flight), state: impl FnOnce(Next) -> State) -> Result<Data> {
    put(input, state(next)).map(|()| describe_flight(flight, None))
}

/// Reads the pinned key and the credentials, which stay in their cache.
async fn load(input: &Data) -> Result<(Option<ServerKey>, Vec<Rc<Credential<Scheme>>>)> {
    let pinned = input.get("serverKey").optional().map(|key| ServerKey::from_stored(key.bytes()?)).transpose()?;
    let mut credentials = Vec::new();
    for stored in input.get("credentials").each(Data::bytes)? {
        credentials.push(caches::credential(stored).await?);
    }
    Ok((pinned, credentials))
}

/// Gives the hello of each version. The key shares come from `secret`, so that each suite's module can start the same login.
async fn hello(input: &Data, circuits: Circuits, rng: &mut Rng) -> Result<Data> {
    let (pinned, credentials) = load(input).await?;
    let mut wallet = Wallet::new(credentials, rng);
    if input.get("ahead").bool()? {
        wallet.unlink_ahead().await;
    }
    let belongings = Belongings { wallet, circuits };
    let state = ExpectOffer::new(pinned, &mut Rng::from_seed(&input.get("secret").array::<32>()?));
    let hello = |version| describe_flight(state.hello(version), Some(("version", (version as usize).into())));
    let hellos = Data::list(Version::ALL.map(hello));
    put(input, State::Greeted(state, belongings)).map(|()| hellos)
}

fn describe_scope(Scope { issuer, site, topic }: &Scope) -> Data {
    Data::record([("site", site.as_str().into()), ("topic", topic.as_str().into()), ("issuer", issuer.as_str().into())])
}

fn read_offer(input: &Data) -> Result<Data> {
    let State::Greeted(state, belongings) = take(input)? else { return Err(out_of_turn()) };
    let (message, audience) = (input.get("message").bytes()?, input.get("audience").text()?);
    let state = state.read_offer(read_version(input)?, message, audience, input.get("now").integer()?)?;
    let offer = state.offer();
    let description = Data::record([
        ("curve", offer.suite.curve.name().into()),
        ("scheme", offer.suite.scheme.name().into()),
        ("issuers", Data::list(offer.issuers.iter().map(|issuer| issuer.name.as_str()))),
        ("keyIds", Data::list(offer.issuers.iter().map(|issuer| Data::list(issuer.key_ids.iter().copied())))),
        ("policy", offer.policy.as_str().into()),
        ("audiences", Data::list(offer.audiences.iter().map(String::as_str))),
        ("pages", Data::list(offer.extensions.pages.iter().map(String::as_str))),
        ("pseudonym", offer.extensions.membership.pseudonym.as_ref().map(describe_scope).into()),
        ("unreadable", offer.check_readable().err().into()),
    ]);
    put(input, State::ReadOffer(state, belongings)).map(|()| description)
}

fn describe_decline(state: Offered) -> Result<Data> {
    Ok(Data::record([("message", state.decline()?.into()), ("declined", true.into())]))
}

/// The visitor did not approve.
fn decline(input: &Data) -> Result<Data> {
    let State::ReadOffer(state, _) = take(input)? else { return Err(out_of_turn()) };
    describe_decline(state)
}

/// The visitor approved.
async fn answer(input: &Data, rng: &mut Rng) -> Result<Data> {
    let State::ReadOffer(state, belongings) = take(input)? else { return Err(out_of_turn()) };
    match belongings.wallet.choose(state.offer(), &belongings.circuits, &caches::compiler()).await {
        Ok(selection) => advance(input, state.present(selection, rng).await?, State::Presented),
        Err(refusal) => put(input, State::Declined(refusal)).and_then(|()| describe_decline(state)),
    }
}

fn explain(input: &Data) -> Result<Data> {
    let State::Declined(refusal) = take(input)? else { return Err(out_of_turn()) };
    Ok(refusal.explain().into())
}

/// Answers the challenge. In version 2 that ends the login, and the secrets come with the message.
async fn prove(input: &Data, rng: &mut Rng) -> Result<Data> {
    let State::Presented(state) = take(input)? else { return Err(out_of_turn()) };
    match state.answer(input.get("message").bytes()?, rng).await? {
        Answer::Commit(next, flight) => advance(input, (next, flight), State::Committed),
        Answer::Finish(secrets, message) => {
            Ok(Data::record([("message", message.into()), ("secrets", describe_secrets(&secrets))]))
        }
    }
}

async fn reveal(input: &Data) -> Result<Data> {
    let State::Committed(state) = take(input)? else { return Err(out_of_turn()) };
    advance(input, state.reveal(input.get("message").bytes()?).await?, State::Revealed)
}

fn confirm(input: &Data) -> Result<Data> {
    let State::Revealed(state) = take(input)? else { return Err(out_of_turn()) };
    Ok(describe_secrets(&state.confirm(input.get("message").bytes()?)?))
}
