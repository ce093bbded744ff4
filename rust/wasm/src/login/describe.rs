//! Messages, secrets and server keys, as TypeScript receives them, and versions as it names them.

use abke_exchange::handshake::{Flight, SessionSecrets, Version};
use abke_exchange::{ServerIdentity, ServerKey};
use abke_wire::{Code, Data, Result};

pub fn read_version(input: &Data) -> Result<Version> {
    let number = input.get("version").integer()?;
    let known = Version::ALL.into_iter().find(|&version| version as i64 == number);
    known.ok_or_else(|| Code::UnsupportedVersion.error(format!("The handshake has no version {number}")))
}

pub fn describe_server_key(key: &ServerKey) -> Data {
    Data::record([("bytes", key.to_stored().into())])
}

pub fn describe_identity(identity: &ServerIdentity) -> Data {
    Data::record([("bytes", identity.to_stored().into()), ("publicKey", describe_server_key(&identity.public_key()))])
}

/// A flight's properties, and `more`.
pub fn describe_flight<'a>(flight: Flight, more: impl IntoIterator<Item = (&'a str, Data)>) -> Data {
    let properties = [("message", flight.message.into()), ("maxNextBytes", flight.max_next_bytes.into())];
    Data::record(properties.into_iter().chain(more))
}

pub fn describe_secrets(secrets: &SessionSecrets) -> Data {
    Data::record([
        ("send", secrets.send.into()),
        ("receive", secrets.receive.into()),
        ("exporter", secrets.exporter.into()),
        ("pseudonym", secrets.pseudonym.map(|name| name.map(|byte| format!("{byte:02x}")).concat()).into()),
    ])
}
