//! The server's steps, and the work that it can do ahead of them.

use abke_exchange::ServerIdentity;
use abke_exchange::handshake::server::{self, Certified, Challenged, ExpectKey, Greeted, Presented};
use abke_exchange::handshake::v1::ExpectReveal;
use abke_exchange::handshake::{Demand, Garbled, Issuers, Membership, Terms};
use abke_exchange::pseudonym::Scope;
use abke_policy::login::Circuits;
use abke_wire::{Data, Result, Rng};

use super::caches::{self, LoginScheme};
use super::describe::{describe_flight, describe_secrets, read_version};
use crate::SelectedCurve;
use crate::handles::{Handles, out_of_turn};

/// What the server has sent last.
enum State {
    Offer(ExpectKey<SelectedCurve>),
    Challenge(Challenged),
    Opening(ExpectReveal),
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

fn issuers<A: LoginScheme>(input: &Data) -> Result<Issuers<SelectedCurve>> {
    Issuers::new(input.get("issuers").each(|stored| caches::keyring().read::<A>(stored.bytes()?))?)
}

fn scope(input: &Data) -> Result<Option<Scope>> {
    let read =
        |asked: &Data| Scope::new(asked.get("issuer").text()?, asked.get("site").text()?, asked.get("topic").text()?);
    input.get("pseudonym").optional().map(read).transpose()
}

async fn demand<A: LoginScheme>(input: &Data, circuits: &Circuits) -> Result<Demand<SelectedCurve>> {
    let origins = |name| match input.get(name).optional() {
        Some(list) => list.each(|origin| origin.text().map(String::from)),
        None => Ok(Vec::new()),
    };
    let lists = input.get("lists").each(|stored| caches::list::<A>(stored.bytes()?))?;
    let terms = Terms {
        version: read_version(input)?,
        policy: input.get("policy").text()?,
        circuits,
        audiences: origins("audiences")?,
        pages: origins("pages")?,
        membership: Membership { pseudonym: scope(input)?, lists },
        now: input.get("now").integer()?,
    };
    Demand::new(issuers::<A>(input)?, terms, &caches::compiler()).await
}

pub async fn cost<A: LoginScheme>(input: &Data, circuits: &Circuits) -> Result<Data> {
    let program = demand::<A>(input, circuits).await?.program(&caches::compiler()).await?;
    let input_bits: usize = program.indices().iter().map(Vec::len).sum();
    Ok(Data::record([("inputBits", input_bits.into()), ("andGates", program.and_gates().into())]))
}

pub async fn check_terms<A: LoginScheme>(input: &Data, circuits: &Circuits) -> Result<Data> {
    let issuers = issuers::<A>(input)?;
    scope(input)?.map(|scope| issuers.place_for(&scope)).transpose()?;
    let mut ambiguity = None;
    if input.get("policy").optional().is_some() {
        let demand = demand::<A>(input, circuits).await?;
        server::check_offer(demand.offer())?;
        demand.warm::<A>().await?;
        ambiguity = demand.ambiguity();
    }
    Ok(Data::record([("ambiguity", ambiguity.into())]))
}

pub async fn garble_ahead<A: LoginScheme>(input: &Data, circuits: &Circuits, rng: &mut Rng) -> Result<Data> {
    let program = demand::<A>(input, circuits).await?.program(&caches::compiler()).await?;
    let has_room = caches::pool_has_room(&program, input.get("poolSize").index()?);
    if has_room {
        caches::add_to_pool(&program, Garbled::new(&program, rng).await);
    }
    Ok(has_room.into())
}

pub async fn offer<A: LoginScheme>(input: &Data, circuits: &Circuits, rng: &mut Rng) -> Result<Data> {
    let greeted = Greeted::new(read_version(input)?, input.get("message").bytes()?, rng)?;
    let identity = input.get("identity").optional().map(|key| ServerIdentity::from_stored(key.bytes()?)).transpose()?;
    let demand = demand::<A>(input, circuits).await?;
    let about = [("policy", demand.offer().policy.as_str().into()), ("ambiguity", demand.ambiguity().into())];
    let (state, flight) = greeted.offer::<A>(demand, identity.as_ref())?;
    put(input, State::Offer(state)).map(|()| describe_flight(flight, about))
}

async fn read_keys<A: LoginScheme>(login: &Data) -> Result<Presented<SelectedCurve>> {
    let State::Offer(state) = take(login)? else { return Err(out_of_turn()) };
    state.read_keys::<A>(login.get("message").bytes()?).await
}

async fn challenge_one<A: LoginScheme>(
    login: &Data,
    keys: Result<Certified<SelectedCurve>>,
    rng: &mut Rng,
) -> Result<Data> {
    let keys = keys?;
    let used = keys.issuers().map(|key| Data::record([("name", key.name().into()), ("keyId", (*key.id()).into())]));
    let used = Data::list(used);
    let (state, flight) = keys.challenge::<A>(&caches::compiler(), caches::take_from_pool, rng).await?;
    put(login, State::Challenge(state)).map(|()| describe_flight(flight, Some(("issuerKeys", used))))
}

/// Answers each login with its challenge, or with `{ error }`.
pub async fn challenge<A: LoginScheme>(input: &Data, rng: &mut Rng) -> Result<Data> {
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
    let State::Challenge(Challenged::V1(state)) = take(input)? else { return Err(out_of_turn()) };
    let (state, flight) = state.open(input.get("message").bytes()?)?;
    put(input, State::Opening(state)).map(|()| describe_flight(flight, None))
}

/// Takes the client's last message. Only version 1 answers it.
pub fn accept(input: &Data) -> Result<Data> {
    let message = input.get("message").bytes()?;
    let (secrets, accept) = match take(input)? {
        State::Challenge(Challenged::V2(state)) => (state.accept(message)?, None),
        State::Opening(state) => state.accept(message).map(|(secrets, accept)| (secrets, Some(accept)))?,
        _ => return Err(out_of_turn()),
    };
    Ok(Data::record([("accept", accept.into()), ("secrets", describe_secrets(&secrets))]))
}
