//! The server's steps, and the work that it can do ahead of them.

use abke_exchange::ServerIdentity;
use abke_exchange::handshake::server::{self, Certified, ExpectCommit, ExpectKey, ExpectReveal, Greeted, Presented};
use abke_exchange::handshake::{Demand, Garbled, Issuers};
use abke_policy::login::Circuits;
use abke_wire::{Data, Result, Rng};

use super::{Scheme, describe_flight, describe_secrets, store};
use crate::SelectedCurve;

pub fn issuers<A: Scheme>(input: &Data) -> Result<Issuers<SelectedCurve>> {
    Issuers::new(input.get("issuers").each(|stored| store::keyring().read::<A>(stored.bytes()?))?)
}

async fn demand(issuers: Issuers<SelectedCurve>, input: &Data, circuits: &Circuits) -> Result<Demand<SelectedCurve>> {
    let audiences = input.get("audiences").optional().map(|list| list.each(|origin| origin.text().map(String::from)));
    let (policy, now) = (input.get("policy").text()?, input.get("now").integer()?);
    Demand::new(issuers, policy, circuits, audiences.transpose()?.unwrap_or_default(), now, &store::compiler()).await
}

pub async fn cost(issuers: Issuers<SelectedCurve>, input: &Data, circuits: &Circuits) -> Result<Data> {
    let demand = demand(issuers, input, circuits).await?;
    let input_bits: usize = demand.program().indices().iter().map(Vec::len).sum();
    Ok(Data::record([("inputBits", input_bits.into()), ("andGates", demand.program().and_gates().into())]))
}

pub async fn check_terms<A: Scheme>(input: &Data, circuits: &Circuits) -> Result<Data> {
    let issuers = issuers::<A>(input)?;
    if input.get("policy").optional().is_some() {
        let demand = demand(issuers, input, circuits).await?;
        server::check_offer(demand.offer())?;
        demand.warm::<A>().await?;
    }
    Ok(Data::Null)
}

pub async fn garble_ahead(
    issuers: Issuers<SelectedCurve>,
    input: &Data,
    circuits: &Circuits,
    rng: &mut Rng,
) -> Result<Data> {
    let demand = demand(issuers, input, circuits).await?;
    let has_room = store::pool_has_room(demand.program(), input.get("poolSize").index()?);
    if has_room {
        store::add_to_pool(demand.program(), Garbled::new(demand.program(), rng).await);
    }
    Ok(has_room.into())
}

pub async fn offer<A: Scheme>(input: &Data, circuits: &Circuits, rng: &mut Rng) -> Result<Data> {
    let greeted = Greeted::new(input.get("message").bytes()?, rng)?;
    let identity = input.get("identity").optional().map(|key| ServerIdentity::from_stored(key.bytes()?)).transpose()?;
    let demand = demand(issuers::<A>(input)?, input, circuits).await?;
    let policy = demand.offer().policy.as_str().into();
    let (state, flight) = greeted.offer::<A>(demand, identity.as_ref())?;
    store::put(input, state).map(|()| describe_flight(flight, Some(("policy", policy))))
}

async fn read_keys<A: Scheme>(login: &Data) -> Result<Presented<SelectedCurve>> {
    store::take::<ExpectKey<SelectedCurve>>(login)?.read_keys::<A>(login.get("message").bytes()?).await
}

async fn challenge_one<A: Scheme>(login: &Data, keys: Result<Certified<SelectedCurve>>, rng: &mut Rng) -> Result<Data> {
    let keys = keys?;
    let used = keys.issuers().map(|key| Data::record([("name", key.name().into()), ("keyId", (*key.id()).into())]));
    let used = Data::list(used);
    let garbled = match store::take_from_pool(keys.program()) {
        Some(garbled) => garbled,
        None => Garbled::new(keys.program(), rng).await,
    };
    let (state, flight) = keys.challenge::<A>(garbled).await?;
    store::put(login, state).map(|()| describe_flight(flight, Some(("issuerKeys", used))))
}

/// Answers each login with its challenge, or with `{ error }`.
pub async fn challenge<A: Scheme>(input: &Data, rng: &mut Rng) -> Result<Data> {
    let logins = input.get("logins").items()?;
    let failure = |error: abke_wire::Error| Data::record([("error", error.into())]);
    let mut answers = vec![Data::Null; logins.len()];
    let (mut places, mut presented) = (Vec::new(), Vec::new());
    for (place, login) in logins.iter().enumerate() {
        match read_keys::<A>(login).await {
            Ok(keys) => {
                places.push(place);
                presented.push(keys);
            }
            Err(error) => answers[place] = failure(error),
        }
    }
    for (place, keys) in places.into_iter().zip(server::verify(presented, rng).await) {
        answers[place] = challenge_one::<A>(&logins[place], keys, rng).await.unwrap_or_else(failure);
    }
    Ok(Data::List(answers))
}

pub fn open(input: &Data) -> Result<Data> {
    let (state, flight) = store::take::<ExpectCommit>(input)?.open(input.get("message").bytes()?)?;
    store::put(input, state).map(|()| describe_flight(flight, None))
}

pub fn accept(input: &Data) -> Result<Data> {
    let (secrets, accept) = store::take::<ExpectReveal>(input)?.accept(input.get("message").bytes()?)?;
    Ok(Data::record([("accept", accept.into()), ("secrets", describe_secrets(&secrets))]))
}
