//! Issuers and credentials.

use abke_exchange::ase::Elh;
use abke_exchange::blind::{Applicant, ProvenRequest, Terms};
use abke_exchange::pseudonym::HolderSecret;
use abke_exchange::{Credential, Features, Issuer, IssuerKey, Statement, link_digest};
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
        ("pseudonyms", key.features().pseudonyms.into()),
        ("revocable", key.features().revocable.into()),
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
        ("pseudonyms", statement.has_pseudonym.into()),
        ("revocationId", statement.revocation_id.map(i64::from).into()),
    ];
    Data::record(properties.into_iter().chain(more))
}

async fn describe_credential<A: LoginScheme>(credential: &Credential<A>) -> Data {
    describe_stored(credential, &credential.to_stored().await)
}

fn describe_stored<A: LoginScheme>(credential: &Credential<A>, stored: &[u8]) -> Data {
    let more = vec![
        ("bytes", stored.into()),
        ("issuer", describe_key(credential.issuer())),
        ("fields", Data::list(credential.fields())),
    ];
    describe_statement(credential.statement(), more)
}

pub fn issuer<A: LoginScheme>(input: &Data) -> Result<Issuer<A>> {
    Issuer::from_stored(input.get("issuer").bytes()?, &caches::keyring())
}

fn statement(key: &IssuerKey<SelectedCurve>, input: &Data, rng: &mut Rng) -> Result<Statement> {
    let link = input.get("link").optional().map(|parts| parts.each(|part| nfc(part.text()?))).transpose()?;
    let link = link.map(|parts| link_digest(&parts.iter().map(String::as_str).collect::<Vec<_>>()));
    Statement::new(key.schema(), input.get("values"), input.get("expires"), link, input.get("now").integer()?)
        .map(|statement| statement.under(key, rng))
}

fn revocation_claim(key: &IssuerKey<SelectedCurve>, statement: &Statement) -> (&'static str, Data) {
    ("revocation", statement.revocation_id.map(|id| key.revocation_claim(id)).into())
}

fn holder_secret(input: &Data) -> Result<Option<HolderSecret>> {
    input.get("holderSecret").optional().map(|stored| HolderSecret::from_stored(stored.bytes()?)).transpose()
}

/// Reads the secret that is given, or else makes one.
pub fn load_holder_secret(input: &Data, rng: &mut Rng) -> Result<Data> {
    let secret = holder_secret(input)?.unwrap_or_else(|| HolderSecret::create(rng));
    Ok(Data::record([("bytes", secret.to_stored().into())]))
}

pub async fn create_issuer<A: LoginScheme>(input: &Data, rng: &mut Rng) -> Result<Data> {
    let schema = Schema::from_data(input.get("schema"))?;
    let features = Features { pseudonyms: input.get("pseudonyms").bool()?, revocable: input.get("revocable").bool()? };
    Ok(describe_issuer(&Issuer::<A>::create_with(input.get("name").text()?, schema, features, rng).await?))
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
    let statement = statement(issuer.key(), input, rng)?;
    let revocation = revocation_claim(issuer.key(), &statement);
    let credential = issuer.issue_to(holder_secret(input)?.as_ref(), statement, rng).await?;
    let link = credential.statement().link.map(|link| issuer.key().link_claim::<A>(&link));
    Ok(Data::record([("credential", describe_credential(&credential).await), ("link", link.into()), revocation]))
}

pub async fn read_credential<A: LoginScheme>(input: &Data, rng: &mut Rng) -> Result<Data> {
    let stored = input.get("credential").bytes()?;
    let credential = match input.get("verified").bool()? {
        true => caches::credential::<A>(stored).await?,
        false => caches::keep_credential(stored, Credential::import(stored, &caches::keyring(), rng).await?),
    };
    Ok(describe_stored(&credential, stored))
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
    let subject = input.get("subject").optional().map(|subject| subject.text().map(String::from)).transpose()?;
    let terms = Terms { statement: statement(issuer.key(), input, rng)?, deadline, in_ledger, subject };
    let (offer, id) = issuer.offer(&terms, rng)?;
    Ok(Data::record([("offer", offer.into()), ("id", id.into()), revocation_claim(issuer.key(), &terms.statement)]))
}

fn describe_terms(terms: &Terms, request: Option<Vec<u8>>) -> Data {
    describe_statement(
        &terms.statement,
        vec![("subject", terms.subject.as_deref().into()), ("request", request.into())],
    )
}

pub fn read_offer_blind(input: &Data) -> Result<Data> {
    let key = caches::keyring().read::<BlindScheme>(input.get("key").bytes()?)?;
    Ok(describe_terms(&Terms::of_offer(input.get("offer").bytes()?, &key)?, None))
}

async fn applicant(input: &Data) -> Result<Applicant<'_, SelectedCurve>> {
    let key = caches::keyring().read::<BlindScheme>(input.get("key").bytes()?)?;
    Applicant::new(key, input.get("offer").bytes()?, &input.get("secret").array()?, holder_secret(input)?.as_ref())
        .await
}

pub async fn request_blind(input: &Data, rng: &mut Rng) -> Result<Data> {
    let applicant = applicant(input).await?;
    Ok(describe_terms(applicant.terms(), Some(applicant.request(rng).await)))
}

pub async fn check_blind(input: &Data) -> Result<Data> {
    let (request, now) = (input.get("request").bytes()?, input.get("now").integer()?);
    let proven = issuer::<BlindScheme>(input)?.check_request(request, now).await?;
    let claims = Data::record([
        ("offer", proven.offer_claim.into()),
        ("offerInLedger", proven.in_ledger.into()),
        ("link", proven.link_claim.into()),
        ("request", proven.digest.into()),
        (
            "binding",
            proven
                .binding
                .map(|ids| Data::record([("holder", ids.holder.into()), ("subject", ids.subject.into())]))
                .into(),
        ),
        ("subject", proven.subject.as_deref().into()),
        ("revocationId", proven.revocation_id.map(i64::from).into()),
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
