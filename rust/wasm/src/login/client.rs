//! The client's steps. Each takes its state from behind the handle, and puts the next one there.

use core::any::Any;

use abke_exchange::ServerKey;
use abke_exchange::ase::Elh;
use abke_exchange::handshake::client::{ExpectAccept, ExpectChallenge, ExpectOffer, ExpectOpen, Offered};
use abke_exchange::handshake::{Refusal, Wallet};
use abke_policy::login::Circuits;
use abke_wire::{Code, Data, Kind, Preamble, Reader, Result, Rng};

use super::{OtherScheme, Scheme, describe_flight, describe_secrets, store};
use crate::SelectedCurve;

/// What the client brings to a login. Nothing looks inside until the visitor has approved.
struct Belongings {
    /// A [`Wallet`] for each scheme.
    wallets: Vec<Box<dyn Any>>,
    circuits: Circuits,
}

async fn wallet<A: Scheme>(input: &Data, rng: &mut Rng) -> Result<Box<dyn Any>> {
    let mut credentials = Vec::new();
    for stored in input.get("credentials").each(Data::bytes)? {
        if Preamble::read(&mut Reader::new(stored, "Credential"), Kind::Credential)? == A::SUITE {
            credentials.push(store::credential::<A>(stored).await?);
        }
    }
    let mut wallet = Wallet::new(credentials, rng);
    if input.get("ahead").bool()? {
        wallet.unlink_ahead().await;
    }
    Ok(Box::new(wallet))
}

/// The key shares come from `secret`, so that each curve's module can start the same login.
pub async fn hello(input: &Data, circuits: Circuits, rng: &mut Rng) -> Result<Data> {
    let pinned = input.get("serverKey").optional().map(|key| ServerKey::from_stored(key.bytes()?)).transpose()?;
    let mut wallets = vec![wallet::<Elh<SelectedCurve>>(input, rng).await?];
    if cfg!(feature = "login") {
        wallets.push(wallet::<OtherScheme>(input, rng).await?);
    }
    let (state, flight) = ExpectOffer::hello(pinned, &mut Rng::from_seed(&input.get("secret").array::<32>()?));
    store::put(input, (state, Belongings { wallets, circuits }))?;
    Ok(describe_flight(flight, None))
}

pub fn read_offer(input: &Data) -> Result<Data> {
    let (state, belongings) = store::take::<(ExpectOffer, Belongings)>(input)?;
    let (message, audience) = (input.get("message").bytes()?, input.get("audience").text()?);
    let state = state.read_offer(message, audience, input.get("now").integer()?)?;
    let offer = state.offer();
    let description = Data::record([
        ("curve", offer.suite.curve.name().into()),
        ("scheme", offer.suite.scheme.name().into()),
        ("issuers", Data::list(offer.issuers.iter().map(|issuer| issuer.name.as_str()))),
        ("policy", offer.policy.as_str().into()),
        ("unreadable", offer.check_policy().err().into()),
    ]);
    store::put(input, (state, belongings)).map(|()| description)
}

fn describe_decline(state: Offered) -> Result<Data> {
    Ok(Data::record([("message", state.decline()?.into()), ("declined", true.into())]))
}

/// The visitor did not approve.
pub fn decline(input: &Data) -> Result<Data> {
    describe_decline(store::take::<(Offered, Belongings)>(input)?.0)
}

/// The visitor approved.
pub async fn answer<A: Scheme>(input: &Data) -> Result<Data> {
    let (state, Belongings { wallets, circuits }) = store::take::<(Offered, Belongings)>(input)?;
    let wallet = wallets.into_iter().find_map(|wallet| wallet.downcast::<Wallet<A>>().ok());
    let wallet = wallet.ok_or_else(|| Code::Internal.error("A scheme has no wallet"))?;
    match wallet.choose(state.offer(), &circuits, &store::compiler()).await {
        Ok(selection) => {
            let (state, flight) = state.present(selection)?;
            store::put(input, state).map(|()| describe_flight(flight, None))
        }
        Err(refusal) => store::put(input, refusal).and_then(|()| describe_decline(state)),
    }
}

pub fn explain(input: &Data) -> Result<Data> {
    Ok(store::take::<Refusal>(input)?.explain().into())
}

pub async fn commit<A: Scheme>(input: &Data, rng: &mut Rng) -> Result<Data> {
    let (state, flight) = store::take::<ExpectChallenge<A>>(input)?.commit(input.get("message").bytes()?, rng).await?;
    store::put(input, state).map(|()| describe_flight(flight, None))
}

pub async fn reveal<A: Scheme>(input: &Data) -> Result<Data> {
    let (state, flight) = store::take::<ExpectOpen<A>>(input)?.reveal(input.get("message").bytes()?).await?;
    store::put(input, state).map(|()| describe_flight(flight, None))
}

pub fn finish(input: &Data) -> Result<Data> {
    Ok(describe_secrets(&store::take::<ExpectAccept>(input)?.finish(input.get("message").bytes()?)?))
}
