//! Revocation lists, as an issuer writes them and a server takes them in.

use abke_exchange::revocation::{RevocationList, Validity};
use abke_wire::{Code, Data, Result};

use super::caches::{self, LoginScheme};
use super::issuance;

fn describe<A: LoginScheme>(list: &RevocationList) -> Result<Data> {
    Ok(Data::record([
        ("bytes", list.to_stored(A::SUITE).into()),
        ("keyId", (*list.key_id()).into()),
        ("madeAt", (list.validity().made as i64).into()),
        ("lapsesAt", (list.validity().lapses as i64).into()),
        ("ids", Data::list(list.ids()?.into_iter().map(i64::from))),
    ]))
}

pub fn write<A: LoginScheme>(input: &Data) -> Result<Data> {
    let ids = input.get("ids").each(|id| Ok(id.index()? as u32))?;
    let time = |name| input.get(name).integer().map(|time| time as u64);
    let validity = Validity { made: time("madeAt")?, lapses: time("lapsesAt")? };
    describe::<A>(&issuance::issuer::<A>(input)?.revocation_list(&ids, validity)?)
}

pub fn read<A: LoginScheme>(input: &Data) -> Result<Data> {
    describe::<A>(&RevocationList::from_stored(input.get("list").bytes()?, A::SUITE)?)
}

/// Refuses a list that this key's issuer did not sign.
pub fn verify<A: LoginScheme>(input: &Data) -> Result<Data> {
    let key = caches::keyring().read::<A>(input.get("key").bytes()?)?;
    if RevocationList::from_stored(input.get("list").bytes()?, A::SUITE).is_ok_and(|list| list.is_signed_by(&key)) {
        return Ok(Data::Null);
    }
    let message =
        format!("A revocation list for \"{}\" is forged or changed. Get it again from the issuer", key.name());
    Err(Code::Integrity.error(message))
}
