//! Which placement of a scheme serves a caller's `optimize` option.

use abke_wire::{Placement, SchemeId};

/// The operations that a placement should make fastest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OptimizationGoal {
    /// `"encrypt"`.
    Encrypt,
    /// `"keygen"`.
    Keygen,
    /// `"decrypt"`.
    Decrypt,
    /// `"keygen+encrypt"`.
    KeygenAndEncrypt,
    /// `"encrypt+decrypt"`.
    EncryptAndDecrypt,
}

impl OptimizationGoal {
    /// The goal of that name in the API.
    pub fn from_name(name: &str) -> Option<Self> {
        Some(match name {
            "encrypt" => Self::Encrypt,
            "keygen" => Self::Keygen,
            "decrypt" => Self::Decrypt,
            "keygen+encrypt" => Self::KeygenAndEncrypt,
            "encrypt+decrypt" => Self::EncryptAndDecrypt,
            _ => return None,
        })
    }

    /// The placement that ABE Squared derives in §3.7 and §4.2.
    pub fn placement(self, scheme: SchemeId) -> Placement {
        match (scheme, self) {
            (SchemeId::Wat11IvG2, _) => Placement::Only,
            (_, Self::Keygen) => Placement::Keygen,
            (SchemeId::Ac17, Self::Decrypt | Self::KeygenAndEncrypt | Self::EncryptAndDecrypt) => Placement::Decrypt,
            _ => Placement::Encrypt,
        }
    }
}
