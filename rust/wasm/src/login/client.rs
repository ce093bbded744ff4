//! The client's steps. Each takes its state from behind the handle, and puts the next one there.

use abke_exchange::ServerKey;
use abke_exchange::ase::{Elh, Ibe};
use abke_exchange::handshake::client::{ExpectAccept, ExpectChallenge, ExpectOffer, ExpectOpen, Offered};
use abke_exchange::handshake::{Flight, Refusal, Wallet};
use abke_policy::login::Circuits;
use abke_wire::{Data, Kind, Preamble, Reader, Result, Rng, SchemeId};

use super::caches::{self, LoginScheme};
use super::describe::{describe_flight, describe_secrets};
use crate::SelectedCurve;
use crate::handles::{Handles, out_of_turn};

/// What the client brings to a login. Nothing looks inside until the visitor has approved.
struct Belongings {
    elh: Wallet<Elh<SelectedCurve>>,
    #[cfg(feature = "login")]
    ibe: Wallet<Ibe<SelectedCurve>>,
    circuits: Circuits,
}

/// What the client has done last.
enum State {
    Greeted(ExpectOffer, Belongings),
    ReadOffer(Offered, Belongings),
    Declined(Refusal),
    PresentedElh(ExpectChallenge<Elh<SelectedCurve>>),
    #[cfg(feature = "login")]
    PresentedIbe(ExpectChallenge<Ibe<SelectedCurve>>),
    CommittedElh(ExpectOpen<Elh<SelectedCurve>>),
    #[cfg(feature = "login")]
    CommittedIbe(ExpectOpen<Ibe<SelectedCurve>>),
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

pub fn discard(input: &Data) -> Result<Data> {
    LOGINS.with(|logins| logins.discard(input))
}

/// Keeps the state that a transition gave, and describes the message that goes with it.
fn advance<Next>(input: &Data, (next, flight): (Next, Flight), state: impl FnOnce(Next) -> State) -> Result<Data> {
    put(input, state(next)).map(|()| describe_flight(flight, None))
}

async fn wallet<A: LoginScheme>(input: &Data, rng: &mut Rng) -> Result<Wallet<A>> {
    let mut credentials = Vec::new();
    for stored in input.get("credentials").each(Data::bytes)? {
        if Preamble::read(&mut Reader::new(stored, "Credential"), Kind::Credential)?.suite == A::SUITE {
            credentials.push(caches::credential::<A>(stored).await?);
        }
    }
    let mut wallet = Wallet::new(credentials, rng);
    if input.get("ahead").bool()? {
        wallet.unlink_ahead().await;
    }
    Ok(wallet)
}

/// The key shares come from `secret`, so that each curve's module can start the same login.
pub async fn hello(input: &Data, circuits: Circuits, rng: &mut Rng) -> Result<Data> {
    let pinned = input.get("serverKey").optional().map(|key| ServerKey::from_stored(key.bytes()?)).transpose()?;
    let belongings = Belongings {
        elh: wallet(input, rng).await?,
        #[cfg(feature = "login")]
        ibe: wallet(input, rng).await?,
        circuits,
    };
    let greeting = ExpectOffer::hello(pinned, &mut Rng::from_seed(&input.get("secret").array::<32>()?));
    advance(input, greeting, |state| State::Greeted(state, belongings))
}

pub fn read_offer(input: &Data) -> Result<Data> {
    let State::Greeted(state, belongings) = take(input)? else { return Err(out_of_turn()) };
    let (message, audience) = (input.get("message").bytes()?, input.get("audience").text()?);
    let state = state.read_offer(message, audience, input.get("now").integer()?)?;
    let offer = state.offer();
    let description = Data::record([
        ("curve", offer.suite.curve.name().into()),
        ("issuers", Data::list(offer.issuers.iter().map(|issuer| issuer.name.as_str()))),
        ("policy", offer.policy.as_str().into()),
        ("unreadable", offer.check_policy().err().into()),
    ]);
    put(input, State::ReadOffer(state, belongings)).map(|()| description)
}

fn describe_decline(state: Offered) -> Result<Data> {
    Ok(Data::record([("message", state.decline()?.into()), ("declined", true.into())]))
}

/// The visitor did not approve.
pub fn decline(input: &Data) -> Result<Data> {
    let State::ReadOffer(state, _) = take(input)? else { return Err(out_of_turn()) };
    describe_decline(state)
}

/// The visitor approved.
pub async fn answer(input: &Data) -> Result<Data> {
    let State::ReadOffer(state, belongings) = take(input)? else { return Err(out_of_turn()) };
    match state.offer().suite.scheme {
        #[cfg(feature = "login")]
        SchemeId::Ibe => answer_from(belongings.ibe, &belongings.circuits, state, input, State::PresentedIbe).await,
        // A module without IBE finds that no ELH credential fits an IBE offer, and declines as for any other.
        _ => answer_from(belongings.elh, &belongings.circuits, state, input, State::PresentedElh).await,
    }
}

async fn answer_from<A: LoginScheme>(
    wallet: Wallet<A>,
    circuits: &Circuits,
    state: Offered,
    input: &Data,
    presented: fn(ExpectChallenge<A>) -> State,
) -> Result<Data> {
    match wallet.choose(state.offer(), circuits, &caches::compiler()).await {
        Ok(selection) => advance(input, state.present(selection)?, presented),
        Err(refusal) => put(input, State::Declined(refusal)).and_then(|()| describe_decline(state)),
    }
}

pub fn explain(input: &Data) -> Result<Data> {
    let State::Declined(refusal) = take(input)? else { return Err(out_of_turn()) };
    Ok(refusal.explain().into())
}

pub async fn commit(input: &Data, rng: &mut Rng) -> Result<Data> {
    let challenge = input.get("message").bytes()?;
    match take(input)? {
        State::PresentedElh(state) => advance(input, state.commit(challenge, rng).await?, State::CommittedElh),
        #[cfg(feature = "login")]
        State::PresentedIbe(state) => advance(input, state.commit(challenge, rng).await?, State::CommittedIbe),
        _ => Err(out_of_turn()),
    }
}

pub async fn reveal(input: &Data) -> Result<Data> {
    let opening = input.get("message").bytes()?;
    let revealed = match take(input)? {
        State::CommittedElh(state) => state.reveal(opening).await?,
        #[cfg(feature = "login")]
        State::CommittedIbe(state) => state.reveal(opening).await?,
        _ => return Err(out_of_turn()),
    };
    advance(input, revealed, State::Revealed)
}

pub fn finish(input: &Data) -> Result<Data> {
    let State::Revealed(state) = take(input)? else { return Err(out_of_turn()) };
    Ok(describe_secrets(&state.finish(input.get("message").bytes()?)?))
}
