//! What a secret key and a transform key share: values, the attributes that follow from them, and points.

use std::rc::Rc;

use abke_curves::Curve;
use abke_policy::Values;
use abke_policy::tree::{self, Attribute};
use abke_wire::{Code, Data, Error, Reader, Result, Writer};

use crate::access::Access;
use crate::cache::{Cached, attributes_weight};
use crate::points::{Points, Scrutiny};
use crate::product::{Factor, PairingKey};
use crate::realm::{Realm, undamaged};
use crate::schemes::Pick;
use crate::sharing::Choice;

/// A message names this many missing conditions, and `missing` holds them all.
const CONDITIONS_IN_A_MESSAGE: usize = 8;

const VALUES_SEEM_TO_FIT: &str = ". The key withholds a value, or it and the file are of different revisions of their \
    authority. Get a new key if it is the older, and have the file rewrapped if that is";

pub struct Holder<C: Curve> {
    pub realm: Rc<Realm<C>>,
    pub values: Values,
    /// The values of its sets about which a narrowed key says nothing.
    pub withheld: Values,
    /// Sorted, which is also the order of their points.
    pub attributes: Vec<Attribute>,
    pub key: PairingKey<C>,
}

pub fn attributes_of<C: Curve>(realm: &Realm<C>, values: &Values) -> Result<Vec<Attribute>> {
    tree::attributes(realm.schema.as_ref(), values)
}

impl<C: Curve> Holder<C> {
    pub fn new(realm: &Rc<Realm<C>>, values: Values, attributes: Vec<Attribute>, points: Points<C>) -> Self {
        Self { realm: realm.clone(), values, withheld: Values::default(), attributes, key: PairingKey::new(points) }
    }

    /// Reads to the end, and checks every point.
    pub async fn read(realm: &Rc<Realm<C>>, version: u8, mut reader: Reader<'_>) -> Result<Self> {
        let values = Values::read(realm.schema.as_ref(), &mut reader);
        let values = undamaged(&reader, values)?;
        let withheld = (version > 1).then(|| values.read_withheld(realm.schema.as_ref(), &mut reader)).transpose();
        let withheld = undamaged(&reader, withheld)?.unwrap_or_default();
        let attributes = undamaged(&reader, tree::attributes_withholding(realm.schema.as_ref(), &values, &withheld))?;
        let points = Points::read(&mut reader, &realm.scheme.key_shape(attributes.len()), Scrutiny::InGroup).await?;
        reader.finish()?;
        Ok(Self { withheld, ..Self::new(realm, values, attributes, points) })
    }

    /// The oldest format that can hold a key with these values.
    pub fn version(&self, is_amended: bool) -> u8 {
        if is_amended || !self.withheld.is_empty() { 2 } else { 1 }
    }

    pub async fn encode(&self, version: u8) -> Vec<u8> {
        let mut writer = Writer::new();
        self.values.write(&mut writer);
        if version > 1 {
            self.withheld.write(&mut writer);
        }
        self.key.points.write(&mut writer).await;
        writer.finish()
    }

    pub fn position(&self, attribute: &Attribute) -> Option<usize> {
        self.attributes.binary_search(attribute).ok()
    }

    /// Refuses a policy that the key does not meet.
    pub fn check(&self, access: &Access) -> Result<()> {
        self.choose(access).map(drop)
    }

    /// The pairings that open a header under this policy, with the fewest rows.
    pub async fn factors(&self, access: &Access) -> Result<Vec<Factor<C::Scalar>>> {
        let pick = |(row, weight)| Some(Pick { row, weight, attribute: self.position(&access.rows[row])? });
        let picks: Vec<_> = self.choose(access)?.weights().await.into_iter().filter_map(pick).collect();
        Ok(self.realm.scheme.factors(access, &picks))
    }

    fn choose<'a>(&self, access: &'a Access) -> Result<Choice<'a>> {
        let choice = access.sharing.cheapest(|row| self.position(&access.rows[row]).is_some());
        choice.ok_or_else(|| {
            let mut error = not_satisfied(tree::missing(&access.policy, &self.values, &self.attributes));
            if access.policy.evaluate(&self.values, 0) {
                error.message += VALUES_SEEM_TO_FIT;
            }
            error
        })
    }
}

impl<C: Curve> Cached for Holder<C> {
    fn weight(&self) -> usize {
        // With no schema a false flag has a name but no attribute, so a key could be padded with them unweighed.
        let values: usize = self.values.iter().map(|(name, _)| 128 + name.len()).sum();
        1024 + self.realm.weight + values + attributes_weight(&self.attributes) + self.key.lines_weight()
    }
}

fn not_satisfied(missing: Vec<String>) -> Error {
    let mut named = missing[..missing.len().min(CONDITIONS_IN_A_MESSAGE)].join("; ");
    if missing.len() > CONDITIONS_IN_A_MESSAGE {
        named += &format!("; and {} more", missing.len() - CONDITIONS_IN_A_MESSAGE);
    }
    let message = format!("The key does not meet the file's policy. These conditions do not hold: {named}");
    Code::NotSatisfied.error(message).with("missing", Data::list(missing))
}
