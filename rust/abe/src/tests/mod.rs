//! One suite over every scheme, placement and curve. It lives in the crate because its cheaters need a key's insides.

mod caches;
mod collusion;
mod headers;
mod outsourcing;
mod policies;
mod revisions;
mod schemes;
mod sharing;
mod stored;

use std::rc::Rc;

use abke_curves::Curve;
use abke_policy::{Schema, Values};
use abke_wire::{Code, Data, Kind, Result, Rng, SchemeId, Writer, block_on};
use serde_json::{Value, json};

use crate::access::Access;
use crate::header::frame;
use crate::points::{Points, Scrutiny};
use crate::wrapping::derive_s;
use crate::{Authority, Context, FileKey, Header, OptimizationGoal, SecretKey};

/// 2026-01-01T00:00:00Z.
const NOW: i64 = 1_767_225_600;

const DEFAULT: (SchemeId, OptimizationGoal) = (SchemeId::Ac17Lu, OptimizationGoal::Encrypt);

const VARIANTS: [(SchemeId, OptimizationGoal); 12] = [
    DEFAULT,
    (SchemeId::Ac17Lu, OptimizationGoal::Keygen),
    (SchemeId::Ac17, OptimizationGoal::Encrypt),
    (SchemeId::Ac17, OptimizationGoal::Keygen),
    (SchemeId::Ac17, OptimizationGoal::Decrypt),
    (SchemeId::Wat11I, OptimizationGoal::Encrypt),
    (SchemeId::Wat11I, OptimizationGoal::Keygen),
    (SchemeId::Wat11Iv, OptimizationGoal::Encrypt),
    (SchemeId::Wat11Iv, OptimizationGoal::Keygen),
    (SchemeId::Wat11IvG2, OptimizationGoal::Encrypt),
    (SchemeId::Rw13, OptimizationGoal::Encrypt),
    (SchemeId::Rw13, OptimizationGoal::Keygen),
];

/// Makes two tests of each function that is generic over the curve.
macro_rules! on_both_curves {
    ($($test:ident),* $(,)?) => {
        $(mod $test {
            #[test]
            fn bls12_381() {
                super::$test::<abke_curves::Bls12_381>();
            }

            #[test]
            fn bn254() {
                super::$test::<abke_curves::Bn254>();
            }
        })*
    };
}
use on_both_curves;

/// An authority, with what it takes to use it.
struct World<C: Curve> {
    context: Rc<Context<C>>,
    authority: Authority<C>,
    rng: Rng,
}

/// A header, and what its sender knows.
struct Sealed<C: Curve> {
    file_key: FileKey,
    bytes: Vec<u8>,
    access: Rc<Access>,
    points: Points<C>,
    /// A^s.
    blinding: C::Gt,
}

fn flags() -> Value {
    json!({ "a": "flag", "b": "flag", "c": "flag", "d": "flag", "e": "flag" })
}

/// An authority over [`flags`] for each variant. A failing test's output ends with the variant's name.
fn worlds<C: Curve>() -> impl Iterator<Item = World<C>> {
    let context = Rc::new(Context::with_every_scheme());
    VARIANTS.into_iter().map(move |variant| World::within(&context, variant, &flags(), "").unwrap())
}

/// Unoptimised, the parser needs more stack for the deepest policy than a test's thread has.
fn with_a_large_stack(test: fn()) {
    std::thread::Builder::new().stack_size(16 << 20).spawn(test).unwrap().join().unwrap();
}

fn code<T>(result: Result<T>) -> Option<Code> {
    result.err().map(|error| error.code)
}

impl<C: Curve> World<C> {
    fn new(variant: (SchemeId, OptimizationGoal), schema: &Value) -> Self {
        Self::within(&Context::with_every_scheme().into(), variant, schema, "").unwrap()
    }

    fn within(
        context: &Rc<Context<C>>,
        (scheme, goal): (SchemeId, OptimizationGoal),
        schema: &Value,
        seed: &str,
    ) -> Result<Self> {
        let name = format!("{} for {goal:?} {seed}", scheme.name());
        println!("{name}");
        let mut rng = Rng::from_seed(name.as_bytes());
        let schema = Data::from(schema).optional().map(Schema::from_data).transpose()?;
        let authority = block_on(Authority::create(context, scheme, goal, schema, &mut rng))?;
        Ok(Self { context: context.clone(), authority, rng })
    }

    fn try_issue(&mut self, values: &Value) -> Result<SecretKey<C>> {
        let values = Values::from_data(self.authority.public_key().schema(), &values.into())?;
        block_on(self.authority.issue(values, &mut self.rng))
    }

    fn issue(&mut self, values: Value) -> SecretKey<C> {
        self.try_issue(&values).unwrap()
    }

    fn delegate(&mut self, key: &SecretKey<C>, fields: &[&str]) -> SecretKey<C> {
        block_on(key.delegate(fields, &Data::Null, &mut self.rng)).unwrap()
    }

    fn try_seal(&mut self, policy: &str) -> Result<(FileKey, Vec<u8>)> {
        block_on(self.authority.public_key().seal(&self.context, policy, NOW, &mut self.rng))
    }

    fn seal(&mut self, policy: &str) -> Sealed<C> {
        let (file_key, bytes) = self.try_seal(policy).unwrap();
        let public = self.authority.public_key();
        let header = Header::from_bytes(&bytes).unwrap();
        let access = public.realm.admit(&self.context, &header).unwrap().access;
        let stanza = &header.stanzas[0];
        let shape = public.realm.scheme.header_shape(&access);
        let points = block_on(Points::read(&mut stanza.point_reader(), &shape, Scrutiny::OnCurve)).unwrap();
        let blinding = public.a.pow(&derive_s(&header.context(public.fingerprint(), stanza), &file_key));
        Sealed { file_key, bytes, access, points, blinding }
    }

    fn open(&self, key: &SecretKey<C>, header: &[u8]) -> Result<FileKey> {
        block_on(key.open(&self.context, &Header::from_bytes(header)?))
    }

    fn open_as_authority(&self, header: &[u8]) -> Result<FileKey> {
        block_on(self.authority.open(&self.context, &Header::from_bytes(header)?))
    }

    /// Whether the key gets the right file key. Its only other way out is `NOT_SATISFIED`.
    fn opens(&mut self, key: &SecretKey<C>, policy: &str) -> bool {
        let (file_key, header) = self.try_seal(policy).unwrap();
        match self.open(key, &header) {
            Ok(opened) => assert_eq!(opened, file_key, "{policy}"),
            Err(error) => {
                assert_eq!(error.code, Code::NotSatisfied, "{policy}: {error}");
                return false;
            }
        }
        true
    }

    /// A well-framed header with the c of `sealed`, and any policy and points.
    fn forge(&self, sealed: &Sealed<C>, policy: &str, points: &Points<C>) -> Vec<u8> {
        let mut writer = Writer::new();
        block_on(points.write(writer.text(policy)));
        writer.raw(&Header::from_bytes(&sealed.bytes).unwrap().stanzas[0].masked);
        frame(Kind::Ciphertext, self.authority.public_key().fingerprint(), &writer.finish())
    }
}
