//! The master key.

use std::rc::Rc;

use abke_curves::{Curve, Group, Scalar, Target};
use abke_policy::tree::Attribute;
use abke_policy::{Schema, Values};
use abke_wire::{Code, Kind, Reader, Result, Rng, SchemeId, Suite, Writer};

use crate::amendment::{Amendment, Changes};
use crate::bases::{Bases, FixedTarget, PublicBases, StandardBases};
use crate::cache::Cached;
use crate::context::Context;
use crate::fingerprint::Fingerprint;
use crate::header::{FileKey, Header};
use crate::holder::{Holder, attributes_of};
use crate::points::{Column, Points, Side, random_scalars, read_scalar};
use crate::product::{Factor, PairingKey, Sum};
use crate::public_key::{NEEDLESS_VERSION, PublicKey, universe, write_bases};
use crate::realm::{Realm, write_schema};
use crate::schemes::{C_PRIME, K, OptimizationGoal, Secrets};
use crate::secret_key::SecretKey;

/// What issues keys, and opens every header of its own.
pub struct Authority<C: Curve> {
    public: Rc<PublicKey<C>>,
    secrets: Rc<Secrets<C::Scalar>>,
}

impl<C: Curve> Authority<C> {
    /// Runs the scheme's setup.
    pub async fn create(
        context: &Context<C>,
        scheme: SchemeId,
        goal: OptimizationGoal,
        schema: Option<Schema>,
        rng: &mut Rng,
    ) -> Result<Self> {
        let suite = Suite { curve: C::ID, scheme, placement: goal.placement(scheme) };
        let layout = context.scheme(suite)?.public_layout();
        let universe = universe(scheme, &layout, schema.as_ref())?;
        let secrets = Secrets {
            alpha: C::Scalar::random(rng),
            common: random_scalars(layout.common, rng),
            listed: random_scalars(universe.len(), rng),
        };
        let public = secrets.public_key(context, suite, schema, universe).await?;
        Ok(Self { public: context.public_keys.remember(public.fingerprint().digest, public), secrets: secrets.into() })
    }

    /// Reads a stored form, and checks that its secrets are those of its public key.
    pub async fn from_bytes(context: &Context<C>, stored: &[u8]) -> Result<Rc<Self>> {
        let authority = Self::from_checked_bytes(context, stored).await?;
        let Self { public, secrets } = &*authority;
        let (suite, schema) = (public.fingerprint().suite, public.realm.first_schema.clone());
        if secrets.public_key(context, suite, schema, public.bases.universe.clone()).await?.body != public.body {
            return Err(Code::Malformed.error("The Authority is damaged: its secret does not match its public key"));
        }
        Ok(authority)
    }

    /// Reads what [`Self::to_bytes`] wrote or [`Self::from_bytes`] accepted.
    pub async fn from_checked_bytes(context: &Context<C>, stored: &[u8]) -> Result<Rc<Self>> {
        let read = async |public: &PublicKey<C>, version, mut reader: Reader<'_>| {
            if version != public.version() {
                return Err(reader.malformed(NEEDLESS_VERSION));
            }
            let alpha = read_scalar(&mut reader)?;
            let mut scalars = |count| (0..count).map(|_| read_scalar(&mut reader)).collect::<Result<_>>();
            let common = scalars(public.realm.scheme.public_layout().common)?;
            let listed = scalars(public.bases.universe.len())?;
            reader.finish()?;
            Ok(Secrets { alpha, common, listed })
        };
        let (public, secrets) = PublicKey::with_secret_part(context, stored, Kind::Authority, read).await?;
        Ok(Rc::new(Self { public, secrets }))
    }

    /// The stored form.
    pub fn to_bytes(&self) -> Vec<u8> {
        let Secrets { alpha, common, listed } = &*self.secrets;
        self.public.store_with(Kind::Authority, self.public.version(), |writer| {
            for scalar in [alpha].into_iter().chain(common).chain(listed) {
                writer.raw(&scalar.to_bytes());
            }
        })
    }

    /// The next revision, with the same points and the same id. `now` is in seconds since 1970.
    pub async fn amend(&self, context: &Context<C>, changes: &Changes<'_>, now: i64, rng: &mut Rng) -> Result<Self> {
        let PublicKey { realm, amendment, a, body, .. } = &*self.public;
        let terms = changes.apply(realm, amendment.as_ref(), now)?;
        let signed = Amendment::sign::<C>(&realm.fingerprint, &a.element, &self.secrets.alpha, &terms, rng);
        let public = PublicKey::from_parts(context, realm.fingerprint.suite, body, &signed).await?;
        Ok(Self { public, secrets: self.secrets.clone() })
    }

    /// What to publish.
    pub fn public_key(&self) -> &PublicKey<C> {
        &self.public
    }

    /// A key for values that were checked against this authority's schema.
    pub async fn issue(&self, values: Values, rng: &mut Rng) -> Result<SecretKey<C>> {
        let realm = &self.public.realm;
        let attributes = attributes_of(realm, &values)?;
        let points = realm.scheme.issue(&self.public.bases, &self.secrets, &attributes, rng).await?;
        Ok(SecretKey { public: self.public.clone(), holder: Holder::new(realm, values, attributes, points).into() })
    }

    /// The file key of any of its own headers: A^s = e(C′, \[α\]).
    pub async fn open(&self, context: &Context<C>, header: &Header<'_>) -> Result<FileKey> {
        let own = self.public.realm.admit(context, header)?;
        let alpha = [self.secrets.alpha];
        let master = match self.public.realm.scheme.key_shape(0)[K].0 {
            Side::G1 => Column::G1(context.g1.generator.times(&alpha).await),
            Side::G2 => Column::G2(context.g2.generator.times(&alpha).await),
        };
        let factor = Factor { header: Sum::point(C_PRIME, 0), key: Sum::point(K, 0) };
        self.public.open_header(&own, &PairingKey::new(Points(vec![master])), &[factor]).await
    }
}

impl<S: Scalar> Cached for Secrets<S> {
    fn weight(&self) -> usize {
        1024 + size_of_val(&self.listed[..])
    }
}

impl<S: Scalar> Secrets<S> {
    async fn public_key<C: Curve<Scalar = S>>(
        &self,
        context: &Context<C>,
        suite: Suite,
        schema: Option<Schema>,
        universe: Vec<Attribute>,
    ) -> Result<PublicKey<C>> {
        let scheme = context.scheme(suite)?;
        let layout = scheme.public_layout();
        let g1 = self.bases(&context.g1, layout.counts(Side::G1, universe.len())).await;
        let g2 = self.bases(&context.g2, layout.counts(Side::G2, universe.len())).await;
        let h = C::prepare(&[C::G2::generator()]);
        let a = C::pairing_product(&[(C::G1::generator() * self.alpha, &h[0])]);

        let mut writer = Writer::new();
        write_schema(&mut writer, schema.as_ref());
        writer.raw(&a.encode());
        write_bases(&mut writer, &g1).await;
        write_bases(&mut writer, &g2).await;
        let body = writer.finish();
        let realm = Realm::new(Fingerprint::of_public_key(suite, &body), schema, scheme);
        let a = FixedTarget::new(a).into();
        Ok(PublicKey { realm, body: body.into(), a, bases: PublicBases { g1, g2, universe }.into(), amendment: None })
    }

    async fn bases<G: Group<Scalar = S>>(&self, standard: &Rc<StandardBases<G>>, counts: [usize; 2]) -> Bases<G> {
        let common = standard.generator.times(&self.common[..counts[0]]).await;
        Bases::new(standard, common, standard.generator.times(&self.listed[..counts[1]]).await)
    }
}
