//! The `abe.*` operations. Keys arrive as their stored forms, and the context remembers what it made of them.
//!
//! A `load` operation makes every check on a key from outside. TypeScript holds a key only after that, or after an
//! operation here has made it.

mod describe;

use std::rc::Rc;

use abke_abe::{
    Authority, Changes, Context, FileKey, Header, OptimizationGoal, PublicKey, Recipient, RetrievalKey, Roster,
    SecretKey, TransformKey,
};
use abke_policy::{Schema, Values};
use abke_wire::{Code, Data, Result, Rng, SchemeId};

use crate::SelectedCurve as C;

thread_local! {
    #[cfg(not(feature = "schemes"))]
    static CONTEXT: Rc<Context<C>> = Rc::new(Context::with_default_scheme());
    #[cfg(feature = "schemes")]
    static CONTEXT: Rc<Context<C>> = Rc::new(Context::with_every_scheme());
}

pub async fn run(verb: &str, input: &Data, rng: &mut Rng) -> Result<Data> {
    let context = CONTEXT.with(Rc::clone);
    let call = Call { context: &context, input };
    match verb {
        "create" => call.create(rng).await,
        "amend" => call.amend(rng).await,
        "issue" => call.issue(rng).await,
        "delegate" => call.delegate(rng).await,
        "outsource" => call.outsource(rng).await,
        "loadAuthority" => Ok(describe::public_key(Authority::from_bytes(&context, call.key()?).await?.public_key())),
        "loadPublicKey" => Ok(describe::public_key(&*call.public_key().await?)),
        "loadSecretKey" => call.load_secret_key(rng).await,
        "loadTransformKey" => Ok(describe::transform_key(&*call.transform_key().await?, call.key()?)),
        "loadRetrievalKey" => Ok(describe::retrieval_key(&*call.retrieval_key().await?)),
        "cost" => call.cost().await,
        "seal" => call.seal(rng).await,
        "recipient" => call.recipient().await,
        "stanza" => call.stanza().await,
        "assemble" => Ok(Header::assemble(&input.get("stanzas").each(Data::bytes)?, &call.file_key()?)?.into()),
        "inspect" => call.inspect(),
        "check" => call.secret_key().await?.check(&context, &call.header()?).map(|()| Data::Null),
        "open" => Ok((*call.open().await?).into()),
        "transform" => Ok(call.transform_key().await?.transform(&context, &call.header()?).await?.into()),
        "finish" => call.finish().await,
        _ => Err(crate::unknown_operation(verb)),
    }
}

struct Call<'a> {
    context: &'a Context<C>,
    input: &'a Data,
}

impl Call<'_> {
    fn key(&self) -> Result<&[u8]> {
        self.input.get("key").bytes()
    }

    fn header(&self) -> Result<Header<'_>> {
        Header::from_bytes(self.input.get("header").bytes()?)
    }

    fn policy(&self) -> Result<(&str, i64)> {
        Ok((self.input.get("policy").text()?, self.input.get("now").integer()?))
    }

    fn file_key(&self) -> Result<FileKey> {
        self.input.get("fileKey").array().map(FileKey::new)
    }

    /// Whether the key is an authority's.
    fn is_master(&self) -> Result<bool> {
        self.input.get("master").bool()
    }

    async fn authority(&self) -> Result<Rc<Authority<C>>> {
        Authority::from_checked_bytes(self.context, self.key()?).await
    }

    async fn public_key(&self) -> Result<Rc<PublicKey<C>>> {
        PublicKey::from_bytes(self.context, self.key()?).await
    }

    async fn secret_key(&self) -> Result<Rc<SecretKey<C>>> {
        SecretKey::from_checked_bytes(self.context, self.key()?).await
    }

    async fn transform_key(&self) -> Result<Rc<TransformKey<C>>> {
        TransformKey::from_bytes(self.context, self.key()?).await
    }

    async fn retrieval_key(&self) -> Result<Rc<RetrievalKey<C>>> {
        RetrievalKey::from_bytes(self.context, self.key()?).await
    }

    async fn create(&self, rng: &mut Rng) -> Result<Data> {
        let scheme = SchemeId::from_name(self.input.get("scheme").text()?);
        let goal = OptimizationGoal::from_name(self.input.get("optimize").text()?);
        let (scheme, goal) = scheme.zip(goal).ok_or_else(|| Code::InvalidArgument.error("Unknown scheme or goal"))?;
        let schema = self.input.get("schema").optional().map(Schema::from_data).transpose()?;
        Ok(describe::authority(&Authority::create(self.context, scheme, goal, schema, rng).await?))
    }

    async fn amend(&self, rng: &mut Rng) -> Result<Data> {
        let given = |name| self.input.get(name).optional();
        let changes = Changes {
            add: given("add"),
            clause: given("require")
                .map(|clause| clause.get("text").optional().map(Data::text).transpose())
                .transpose()?,
            revision: given("revision").map(Data::integer).transpose()?,
        };
        let now = self.input.get("now").integer()?;
        Ok(describe::authority(&self.authority().await?.amend(self.context, &changes, now, rng).await?))
    }

    async fn issue(&self, rng: &mut Rng) -> Result<Data> {
        let authority = self.authority().await?;
        let values = Values::from_data(authority.public_key().schema(), self.input.get("values"))?;
        Ok(describe::secret_key(&authority.issue(values, rng).await?).await)
    }

    async fn load_secret_key(&self, rng: &mut Rng) -> Result<Data> {
        let key = SecretKey::from_bytes(self.context, self.key()?, rng).await?;
        Ok(Data::record([
            ("values", key.values().to_data()),
            ("withheld", key.withheld().to_data()),
            ("publicKey", describe::public_key(key.public_key())),
        ]))
    }

    async fn delegate(&self, rng: &mut Rng) -> Result<Data> {
        let fields = self.input.get("fields").each(Data::text)?;
        Ok(describe::secret_key(&self.secret_key().await?.delegate(&fields, self.input.get("only"), rng).await?).await)
    }

    async fn outsource(&self, rng: &mut Rng) -> Result<Data> {
        let (transform_key, retrieval_key) = self.secret_key().await?.outsource(rng).await;
        Ok(Data::record([
            ("transformKey", describe::transform_key(&transform_key, &transform_key.to_bytes().await)),
            ("retrievalKey", describe::retrieval_key(&retrieval_key)),
        ]))
    }

    async fn cost(&self) -> Result<Data> {
        let (policy, now) = self.policy()?;
        let cost = self.public_key().await?.cost(self.context, policy, now)?;
        Ok(Data::record([("rows", cost.rows.into()), ("headerBytes", cost.header_bytes.into())]))
    }

    async fn seal(&self, rng: &mut Rng) -> Result<Data> {
        let (policy, now) = self.policy()?;
        let public = self.public_key().await?;
        let (file_key, header) = match self.input.get("fileKey").optional() {
            Some(_) => (self.file_key()?, public.wrap(self.context, policy, now, &self.file_key()?).await?),
            None => public.seal(self.context, policy, now, rng).await?,
        };
        Ok(describe::wrapped(&file_key, header))
    }

    async fn recipient(&self) -> Result<Data> {
        let (policy, now) = self.policy()?;
        let Recipient { listing, rows, stanza_bytes } =
            self.public_key().await?.recipient(self.context, policy, now)?;
        Ok(Data::record([("listing", listing.into()), ("rows", rows.into()), ("stanzaBytes", stanza_bytes.into())]))
    }

    async fn stanza(&self) -> Result<Data> {
        let (policy, now) = self.policy()?;
        let roster = Roster::new(&self.input.get("roster").each(|entry| {
            let (rows, stanza_bytes) = (entry.get("rows").index()?, entry.get("stanzaBytes").index()?);
            Ok(Recipient { listing: entry.get("listing").bytes()?.to_vec(), rows, stanza_bytes })
        })?)?;
        Ok(self.public_key().await?.stanza(self.context, policy, now, &roster, &self.file_key()?).await?.into())
    }

    fn inspect(&self) -> Result<Data> {
        let header = self.header()?;
        header.inspect(self.context)?;
        header.stanzas.iter().map(describe::stanza).collect::<Result<_>>().map(Data::List)
    }

    async fn open(&self) -> Result<FileKey> {
        let header = self.header()?;
        if self.is_master()? {
            self.authority().await?.open(self.context, &header).await
        } else {
            self.secret_key().await?.open(self.context, &header).await
        }
    }

    async fn finish(&self) -> Result<Data> {
        let own = self.input.get("header").optional().map(|_| self.header()).transpose()?;
        let file_key = self.retrieval_key().await?.finish(self.input.get("short").bytes()?, own.as_ref())?;
        Ok((*file_key).into())
    }
}
