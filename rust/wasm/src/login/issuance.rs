//! Issuers and credentials.

use abke_exchange::ase::Elh;
use abke_exchange::blind::{Applicant, ProvenRequest, Terms};
use abke_exchange::{Credential, Issuer, IssuerKey, Statement, link_digest};
use abke_policy::{Schema, nfc};
use abke_wire::{Code, Data, Result, Rng};

use super::caches::{self, LoginScheme};
use crate::SelectedCurve;
use crate::handles::Handles;

type BlindScheme = Elh<SelectedCurve>;

thread_local! {
    /// Requests that have been checked, and wait for the ledger's answer.
    static PROVEN: Handles<ProvenRequest<SelectedCurve>> = const { Handles::new() };
}

fn describe_key(key: &IssuerKey<SelectedCurve>) -> Data {
    Data::record([
        ("bytes", key.to_stored().into()),
        ("name", key.name().into()),
        ("schema", key.schema().to_data()),
        ("id", (*key.id()).into()),
    ])
}

fn describe_issuer<A: LoginScheme>(issuer: &Issuer<A>) -> Data {
    Data::record([("bytes", issuer.to_stored().into()), ("publicKey", describe_key(issuer.key()))])
}

fn describe_statement(statement: &Statement, more: Vec<(&str, Data)>) -> Data {
    let properties = [
        ("values", statement.values.to_data()),
        ("expires", statement.expiry_text().into()),
        ("linked", statement.link.is_some().into()),
    ];
    Data::record(properties.into_iter().chain(more))
}

async fn describe_credential<A: LoginScheme>(credential: &Credential<A>) -> Data {
    let more = vec![
        ("bytes", credential.to_stored().await.into()),
        ("issuer", describe_key(credential.issuer())),
        ("fields", Data::list(credential.fields())),
    ];
    describe_statement(credential.statement(), more)
}

fn issuer<A: LoginScheme>(input: &Data) -> Result<Issuer<A>> {
    Issuer::from_stored(input.get("issuer").bytes()?, &caches::keyring())
}

fn statement(key: &IssuerKey<SelectedCurve>, input: &Data) -> Result<Statement> {
    let link = input.get("link").optional().map(|parts| parts.each(|part| nfc(part.text()?))).transpose()?;
    let link = link.map(|parts| link_digest(&parts.iter().map(String::as_str).collect::<Vec<_>>()));
    Statement::new(key.schema(), input.get("values"), input.get("expires"), link, input.get("now").integer()?)
}

pub async fn create_issuer<A: LoginScheme>(input: &Data, rng: &mut Rng) -> Result<Data> {
    let schema = Schema::from_data(input.get("schema"))?;
    Ok(describe_issuer(&Issuer::<A>::create(input.get("name").text()?, schema, rng).await?))
}

pub async fn read_issuer<A: LoginScheme>(input: &Data) -> Result<Data> {
    let issuer = issuer::<A>(input)?;
    issuer.check().await.map(|()| describe_issuer(&issuer))
}

pub async fn read_issuer_key<A: LoginScheme>(input: &Data) -> Result<Data> {
    let key = caches::keyring().read::<A>(input.get("key").bytes()?)?;
    key.master().check().await.map(|()| describe_key(&key))
}

pub async fn issue<A: LoginScheme>(input: &Data, rng: &mut Rng) -> Result<Data> {
    let issuer = issuer::<A>(input)?;
    let credential = issuer.issue(statement(issuer.key(), input)?, rng).await?;
    let link = credential.statement().link.map(|link| issuer.key().link_claim::<A>(&link));
    Ok(Data::record([("credential", describe_credential(&credential).await), ("link", link.into())]))
}

pub async fn read_credential<A: LoginScheme>(input: &Data, rng: &mut Rng) -> Result<Data> {
    let credential = Credential::<A>::import(input.get("credential").bytes()?, &caches::keyring(), rng).await?;
    Ok(describe_credential(&credential).await)
}

pub async fn delegate<A: LoginScheme>(input: &Data, rng: &mut Rng) -> Result<Data> {
    let parent = caches::credential::<A>(input.get("credential").bytes()?).await?;
    Ok(describe_credential(&parent.delegate(&input.get("fields").each(Data::text)?, rng).await?).await)
}

pub fn require_blind_scheme(scheme: &str) -> Result<()> {
    if scheme == "elh" {
        return Ok(());
    }
    let message = "Blind issuance is for the \"elh\" scheme. An \"ibe\" issuer cannot recognise logins, so use issue";
    Err(Code::InvalidArgument.error(message))
}

pub fn offer_blind(input: &Data, rng: &mut Rng) -> Result<Data> {
    let issuer = issuer::<BlindScheme>(input)?;
    let (deadline, in_ledger) = (input.get("deadline").integer()?, input.get("inLedger").bool()?);
    let (offer, id) = issuer.offer(&Terms { statement: statement(issuer.key(), input)?, deadline, in_ledger }, rng)?;
    Ok(Data::record([("offer", offer.into()), ("id", id.into())]))
}

async fn applicant(input: &Data) -> Result<Applicant<'_, SelectedCurve>> {
    let key = caches::keyring().read::<BlindScheme>(input.get("key").bytes()?)?;
    Applicant::new(key, input.get("offer").bytes()?, &input.get("secret").array()?).await
}

pub async fn request_blind(input: &Data, rng: &mut Rng) -> Result<Data> {
    let applicant = applicant(input).await?;
    Ok(describe_statement(applicant.statement(), vec![("request", applicant.request(rng).await.into())]))
}

pub async fn check_blind(input: &Data) -> Result<Data> {
    let (request, now) = (input.get("request").bytes()?, input.get("now").integer()?);
    let proven = issuer::<BlindScheme>(input)?.check_request(request, now).await?;
    let claims = Data::record([
        ("offer", proven.offer_claim.into()),
        ("offerInLedger", proven.in_ledger.into()),
        ("link", proven.link_claim.into()),
    ]);
    PROVEN.with(|requests| requests.put(input, proven)).map(|()| claims)
}

pub async fn sign_blind(input: &Data) -> Result<Data> {
    PROVEN.with(|requests| requests.take(input))?.sign().await.map(Data::from)
}

pub fn discard_blind(input: &Data) -> Result<Data> {
    PROVEN.with(|requests| requests.discard(input))
}

pub async fn finish_blind(input: &Data, rng: &mut Rng) -> Result<Data> {
    let credential = applicant(input).await?.finish(input.get("response").bytes()?, rng).await?;
    Ok(describe_credential(&credential).await)
}
