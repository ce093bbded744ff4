//! Says why a value does not fit its field, without showing the value.

use abke_wire::Data;

use crate::calendar;
use crate::schema::NESTING_ADVICE;
use crate::text::{decimal, shown};
use crate::{Choices, Type};

const LISTED_CHOICES: usize = 8;

/// What is wrong with `data` as a value of this type, as the end of a sentence that starts with the field.
pub fn fault(kind: Option<&Type>, data: &Data) -> String {
    let advice = match (kind, data) {
        (None | Some(Type::Uint(_) | Type::Int(_)), Data::Number(number)) if libm::floor(*number) < *number => {
            ". Numbers are whole, so count in a smaller unit, such as tenths or cents"
        }
        (Some(Type::Uint(_) | Type::Int(_) | Type::Flag), Data::Text(_)) => {
            ", but it is a string. Give it without quotes"
        }
        (Some(Type::Text | Type::Enum(_)), Data::Number(_) | Data::BigInt(_)) => {
            ", but it is a number. Put it in quotes"
        }
        (Some(Type::Date | Type::Time), Data::Text(text)) if calendar::is_impossible_date(text) => {
            ". The calendar has no such day. For an unknown month or day give a real one, such as the last that it \
             could be, or make the field optional and leave it out"
        }
        (Some(Type::Location), _) => "",
        _ if is_nested(data) => NESTING_ADVICE,
        (None, _) => ". Other values need a schema",
        _ => "",
    };
    requirement(kind) + advice
}

/// Whether this is an object of further fields, and not a location.
pub fn is_nested(data: &Data) -> bool {
    data.properties().is_ok() && data.get("lat").optional().is_none()
}

/// What a value of this type must be, as the end of a sentence.
fn requirement(kind: Option<&Type>) -> String {
    let listed = |choices: &Choices| {
        let names: Vec<String> = choices.names().iter().take(LISTED_CHOICES).map(|name| shown(name)).collect();
        names.join(", ") + if choices.names().len() > LISTED_CHOICES { ", …" } else { "" }
    };
    let Some(kind) = kind else {
        return "must be a boolean, a string or an integer from 0 to 4294967295".into();
    };
    match kind {
        Type::Flag => "must be true or false".into(),
        Type::Uint(_) | Type::Int(_) => {
            let (min, max) = kind.range().unwrap_or_default();
            format!("must be a safe integer or a bigint from {} to {}", decimal(&min), decimal(&max))
        }
        Type::Enum(choices) => format!("must be one of {}", listed(choices)),
        Type::Set(choices) => format!("must be a list with members from {}", listed(choices)),
        Type::Text => "must be a string".into(),
        Type::Date => "must be a date from 1900 to 2200, as a string of the form YYYY-MM-DD".into(),
        Type::Time => "must be a Date, or an ISO 8601 time with Z or an offset, from 1970 to 2200".into(),
        Type::Location => "must be { lat, lon } in degrees, with lat within ±90 and lon within ±180".into(),
    }
}
