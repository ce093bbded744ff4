//! The scheme that each number and placement stands for.

use abke_curves::Curve;
use abke_wire::{Placement, SchemeId};

use super::interface::AbeScheme;
use super::rw13::Rw13;
use super::waters::{Hashed, Listed, Waters};
use crate::bases::{InG1, InG2};

/// Finds a scheme. A program links only the schemes of the catalogue that it names.
pub type Catalogue<C> = fn(SchemeId, Placement) -> Option<&'static dyn AbeScheme<C>>;

pub fn default_scheme<C: Curve>(scheme: SchemeId, placement: Placement) -> Option<&'static dyn AbeScheme<C>> {
    Some(match (scheme, placement) {
        (SchemeId::Ac17Lu, Placement::Encrypt) => &Waters::<InG1, InG1, InG1, Hashed>::AC17,
        (SchemeId::Ac17Lu, Placement::Keygen) => &Waters::<InG2, InG1, InG1, Hashed>::AC17,
        _ => return None,
    })
}

pub fn every_scheme<C: Curve>(scheme: SchemeId, placement: Placement) -> Option<&'static dyn AbeScheme<C>> {
    Some(match (scheme, placement) {
        (SchemeId::Ac17, Placement::Encrypt) => &Waters::<InG1, InG1, InG2, Listed>::AC17,
        (SchemeId::Ac17, Placement::Keygen) => &Waters::<InG2, InG2, InG1, Listed>::AC17,
        (SchemeId::Ac17, Placement::Decrypt) => &Waters::<InG1, InG1, InG1, Listed>::AC17,
        (SchemeId::Wat11I, Placement::Encrypt) => &Waters::<InG1, InG1, InG2, Listed>::WAT11,
        (SchemeId::Wat11I, Placement::Keygen) => &Waters::<InG2, InG2, InG1, Listed>::WAT11,
        (SchemeId::Wat11Iv, Placement::Encrypt) => &Waters::<InG1, InG1, InG1, Hashed>::WAT11,
        (SchemeId::Wat11Iv, Placement::Keygen) => &Waters::<InG2, InG1, InG1, Hashed>::WAT11,
        (SchemeId::Wat11IvG2, Placement::Only) => &Waters::<InG1, InG2, InG2, Hashed>::WAT11,
        (SchemeId::Rw13, Placement::Encrypt) => &Rw13::<InG1>::NEW,
        (SchemeId::Rw13, Placement::Keygen) => &Rw13::<InG2>::NEW,
        _ => return default_scheme(scheme, placement),
    })
}
