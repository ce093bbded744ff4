//! The `reference.bare*` operations: one step of a bare scheme in each call, so that the caller can time it.

use core::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use abke_abe::{Authority, BareCiphertext, BarePolicy, Context, OptimizationGoal, PublicKey, SecretKey};
use abke_curves::Curve;
use abke_policy::{Schema, Values};
use abke_wire::{Code, Data, Error, Result, Rng, SchemeId, block_on};

use crate::SelectedCurve as C;

/// What each step leaves for the next.
struct Trial {
    authority: Authority<C>,
    /// The sender's own copy.
    public: Rc<PublicKey<C>>,
    policy: Option<BarePolicy>,
    key: Option<SecretKey<C>>,
    sent: Option<(<C as Curve>::Gt, BareCiphertext<C>)>,
}

/// The issuer and the sender keep their caches apart, so that neither gains from an attribute that the other hashed.
struct Parties {
    issuer: Context<C>,
    sender: Context<C>,
    trials: BTreeMap<usize, Trial>,
}

thread_local! {
    static PARTIES: RefCell<Parties> = RefCell::new(Parties {
        issuer: Context::with_every_scheme(),
        sender: Context::with_every_scheme(),
        trials: BTreeMap::new(),
    });
}

/// It takes no pause, since that would be timed too.
pub fn run(step: &str, input: &Data, rng: &mut Rng) -> Result<Data> {
    PARTIES.with_borrow_mut(|parties| block_on(parties.take(step, input, rng)))
}

impl Parties {
    async fn take(&mut self, step: &str, input: &Data, rng: &mut Rng) -> Result<Data> {
        let handle = input.get("handle").index()?;
        match step {
            "SetUp" => drop(self.set_up(input, rng).await?),
            "Start" => {
                let authority = self.set_up(input, rng).await?;
                let public = PublicKey::from_bytes(&self.sender, &authority.public_key().to_bytes()).await?;
                self.trials.insert(handle, Trial { authority, public, policy: None, key: None, sent: None });
            }
            _ => return self.trials.get_mut(&handle).ok_or_else(too_soon)?.take(step, &self.sender, input, rng).await,
        }
        Ok(Data::Null)
    }

    async fn set_up(&self, input: &Data, rng: &mut Rng) -> Result<Authority<C>> {
        let scheme = SchemeId::from_name(input.get("scheme").text()?);
        let goal = OptimizationGoal::from_name(input.get("optimize").text()?);
        let (scheme, goal) = scheme.zip(goal).ok_or_else(|| Code::InvalidArgument.error("Unknown scheme or goal"))?;
        let schema = input.get("schema").optional().map(Schema::from_data).transpose()?;
        Authority::create(&self.issuer, scheme, goal, schema, rng).await
    }
}

impl Trial {
    async fn take(&mut self, step: &str, sender: &Context<C>, input: &Data, rng: &mut Rng) -> Result<Data> {
        match step {
            "Compile" => self.policy = Some(self.public.compile_bare(sender, input.get("policy").text()?)?),
            "Keygen" => {
                let values = Values::from_data(self.public.schema(), input.get("values"))?;
                let key = self.authority.issue(values, rng).await?;
                // A key that stays has the lines of its points of G2 ready.
                if self.key.is_none() || !input.get("keepKey").bool()? {
                    self.key = Some(key);
                }
            }
            "Encrypt" => {
                self.sent = Some(self.public.encrypt_bare(self.policy.as_ref().ok_or_else(too_soon)?, rng).await?);
            }
            "Decrypt" => {
                let (key, (secret, ciphertext)) = self.key.as_ref().zip(self.sent.as_ref()).ok_or_else(too_soon)?;
                return Ok((key.decrypt_bare(ciphertext).await? == *secret).into());
            }
            "Count" => {
                let (key, policy) = self.key.as_ref().zip(self.policy.as_ref()).ok_or_else(too_soon)?;
                return Ok(Data::list(key.count_points(policy).concat()));
            }
            _ => return Err(crate::unknown_operation(step)),
        }
        Ok(Data::Null)
    }
}

fn too_soon() -> Error {
    Code::InvalidArgument.error("An earlier step of the bare scheme is missing")
}
