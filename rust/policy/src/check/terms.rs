//! Checks the things that have values: fields, literals, arithmetic, distances and calls.

use abke_wire::Result;
use abke_wire::limits::GATES;
use num_bigint::{BigInt, Sign};

use super::checker::{Checker, described};
use super::kind::{Kind, Size};
use crate::calendar::starts_like;
use crate::geo::{COORDINATE_BITS, DEGREE_PLACES};
use crate::limits::NUMBER_BITS;
use crate::rule::Term;
use crate::syntax::{Form, Name, Number, Syntax};
use crate::text::{shown, suggestion};
use crate::values::IMPLIED_INTEGER;
use crate::{Point, Type};

pub const NO_FRACTIONS: &str =
    "a field holds whole numbers, so this cannot have a fraction. Count in a smaller unit, such as 35 tenths for 3.5";

/// A product takes an AND and a full adder for each pair of bits.
const GATES_PER_PARTIAL_PRODUCT: usize = 6;
/// A distance takes three squares, each of a difference between coordinates.
const GATES_PER_DISTANCE: usize = 3 * (COORDINATE_BITS + 1).pow(2) * GATES_PER_PARTIAL_PRODUCT;

/// A quoted word is a name on the left of an operator, and a value on the right.
#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Left,
    Right,
}

/// The integer, unless it has a fraction.
pub fn integer(number: Number) -> Result<Option<BigInt>> {
    let (digits, radix, bits_per_digit) = match number.digits.split_once(['x', 'X']) {
        Some((_, digits)) => (digits, 16, 4),
        None => (number.digits, 10, 3),
    };
    // Conversion takes quadratic time, so the length is checked first.
    NUMBER_BITS.check(digits.trim_start_matches('0').len().saturating_sub(1) * bits_per_digit)?;
    let Some(value) = BigInt::parse_bytes(digits.as_bytes(), radix) else { return Ok(None) };
    NUMBER_BITS.check(value.bits() as usize)?;
    Ok(Some(if number.is_negative { -value } else { value }))
}

/// ⌈log₂ magnitude⌉, or 0 for 0.
fn bits_to_bound(magnitude: &BigInt) -> usize {
    let is_power_of_two = magnitude.magnitude().count_ones() == 1;
    magnitude.bits() as usize - usize::from(is_power_of_two)
}

impl Checker<'_> {
    pub(super) fn term(&mut self, syntax: &Syntax, side: Side) -> Result<(Term, Kind)> {
        match &syntax.form {
            Form::Name(Name { issuer: None, text, is_quoted: true }) if side == Side::Right => {
                Ok((Term::Text(text.clone()), Kind::Text))
            }
            Form::Name(name) => match self.field(syntax, name, IMPLIED_INTEGER)? {
                (Term::Field(field), _) if side == Side::Right && field.field().is_added => {
                    let advice = "is a field that an amendment added, so it must stand left of the operator";
                    Err(self.invalid(syntax, &format!("{} {advice}", shown(&name.text))))
                }
                found => Ok(found),
            },
            Form::Bool(value) => Ok((Term::Bool(*value), Kind::Flag)),
            Form::Date(day) => Ok((Term::Date(*day), Kind::Date)),
            Form::Time(seconds) => Ok((Term::Time(*seconds), Kind::Time)),
            Form::Clock(clock) => Ok((Term::Clock(clock.clone()), if clock.is_date { Kind::Date } else { Kind::Time })),
            Form::Number(number) => self.literal(syntax, *number),
            Form::Length { number, is_km } => self.length(syntax, *number, *is_km),
            Form::Sum(terms) => self.sum(terms, side),
            Form::Product(factors) => self.product(factors, side),
            Form::Call(name, arguments) if name.eq_ignore_ascii_case("point") => self.point(syntax, arguments),
            Form::Call(name, arguments) if name.eq_ignore_ascii_case("distance") => self.distance(syntax, arguments),
            Form::Call(name, arguments) => self.call(syntax, name, arguments),
            Form::Test(..) | Form::Not(_) | Form::All(_) | Form::Any(_) | Form::AtLeast(..) => {
                Err(self.invalid(syntax, "this is a condition, where a value is needed"))
            }
        }
    }

    pub(super) fn field(&self, syntax: &Syntax, name: &Name, implied: Type) -> Result<(Term, Kind)> {
        let field = self.scope.field(name, implied).map_err(|message| self.invalid(syntax, &message))?;
        let kind = match field.field().kind {
            Type::Flag => Kind::Flag,
            Type::Uint(bits) | Type::Int(bits) => Kind::Integer(Size { bits, is_constant: false }),
            Type::Enum(_) => Kind::Enum,
            Type::Set(_) => Kind::Set,
            Type::Text => Kind::Text,
            Type::Date => Kind::Date,
            Type::Time => Kind::Time,
            Type::Location => Kind::Location,
        };
        Ok((Term::Field(field), kind))
    }

    fn literal(&self, syntax: &Syntax, number: Number) -> Result<(Term, Kind)> {
        let value = integer(number)?.ok_or_else(|| self.invalid(syntax, NO_FRACTIONS))?;
        // With a schema, the field's type says whether `01067` is text. Without one, the number would drop the zero.
        if self.scope.is_open() && starts_like(number.digits, "00") && number.digits.starts_with('0') {
            let advice = "Put it in double quotes if it is text, or drop the zero if it is a number";
            return Err(self.invalid(syntax, &format!("{} starts with a zero. {advice}", shown(number.digits))));
        }
        let size = Size { bits: bits_to_bound(&value), is_constant: true };
        Ok((Term::Integer(value), Kind::Integer(size)))
    }

    fn length(&self, syntax: &Syntax, number: Number, is_km: bool) -> Result<(Term, Kind)> {
        match number.scaled(if is_km { 6 } else { 3 }) {
            Some(millimetres @ 0..) => Ok((Term::Length(millimetres), Kind::Length)),
            _ => Err(self.invalid(syntax, "a distance must be a decimal number from 0 to 9 trillion km")),
        }
    }

    fn spend(&mut self, gates: usize) -> Result<()> {
        self.gates = self.gates.saturating_add(gates);
        GATES.check(self.gates)
    }

    fn operand(&mut self, syntax: &Syntax, side: Side) -> Result<(Term, Size)> {
        match self.term(syntax, side)? {
            (term, Kind::Integer(size)) => Ok((term, size)),
            (term, kind) => {
                Err(self.invalid(syntax, &format!("{} is {}, but + - * need integers", described(&term), kind.name())))
            }
        }
    }

    fn sum(&mut self, items: &[(bool, Syntax)], side: Side) -> Result<(Term, Kind)> {
        let mut terms = Vec::new();
        let mut total = Size { bits: 0, is_constant: true };
        for (is_negative, item) in items {
            let (term, size) = self.operand(item, side)?;
            self.spend(if size.is_constant { 0 } else { size.bits })?;
            total = Size { bits: total.bits.max(size.bits), is_constant: total.is_constant && size.is_constant };
            terms.push((*is_negative, term));
        }
        total.bits += terms.len().next_power_of_two().ilog2() as usize;
        NUMBER_BITS.check(total.bits)?;
        // `-(5)` is written `-5`, so it must be what that parses to.
        let term = if let [(true, Term::Integer(value))] = &*terms { Term::Integer(-value) } else { Term::Sum(terms) };
        Ok((term, Kind::Integer(total)))
    }

    fn product(&mut self, items: &[Syntax], side: Side) -> Result<(Term, Kind)> {
        let mut factors = Vec::new();
        let mut total = Size { bits: 0, is_constant: true };
        for item in items {
            let (factor, size) = self.operand(item, side)?;
            let pairs = total.bits.max(1) * size.bits.max(1);
            self.spend(match (total.is_constant, size.is_constant) {
                (true, true) => 0,
                (false, false) => pairs.saturating_mul(GATES_PER_PARTIAL_PRODUCT),
                _ => pairs,
            })?;
            total = Size { bits: total.bits + size.bits, is_constant: total.is_constant && size.is_constant };
            NUMBER_BITS.check(total.bits)?;
            factors.push(factor);
        }
        Ok((Term::Product(factors), Kind::Integer(total)))
    }

    fn point(&self, syntax: &Syntax, arguments: &[Syntax]) -> Result<(Term, Kind)> {
        let degrees = |argument: &Syntax| match argument.form {
            Form::Number(number) => number.scaled(DEGREE_PLACES),
            _ => None,
        };
        let point = match arguments {
            [lat, lon] => degrees(lat).zip(degrees(lon)).and_then(|(lat, lon)| Point::new(lat, lon)),
            _ => None,
        };
        let message = "`point` takes a latitude from -90 to 90 and a longitude from -180 to 180";
        Ok((Term::Point(point.ok_or_else(|| self.invalid(syntax, message))?), Kind::Location))
    }

    fn distance(&mut self, syntax: &Syntax, arguments: &[Syntax]) -> Result<(Term, Kind)> {
        let message = "`distance` takes two places, each a `point` or a location field of a schema";
        if arguments.len() != 2 {
            return Err(self.invalid(syntax, message));
        }
        self.spend(GATES_PER_DISTANCE)?;
        let mut places = Vec::new();
        for argument in arguments {
            match self.term(argument, Side::Left)? {
                (place, Kind::Location) => places.push(place),
                _ => return Err(self.invalid(argument, message)),
            }
        }
        Ok((Term::Distance(places), Kind::Length))
    }

    fn call(&mut self, syntax: &Syntax, name: &str, items: &[Syntax]) -> Result<(Term, Kind)> {
        let Some(circuit) = self.circuits.get(name) else {
            let hint = suggestion(name, &mut self.circuits.iter().map(|(name, _)| name));
            let message =
                format!("there is no circuit {}. Only a login can call one, from `circuits`{hint}", shown(name));
            return Err(self.invalid(syntax, &message));
        };
        if items.len() != circuit.inputs().len() {
            return Err(self.invalid(syntax, &format!("{} takes {} arguments", shown(name), circuit.inputs().len())));
        }
        NUMBER_BITS.check(circuit.result_bits())?;
        self.spend(circuit.gates().max(circuit.result_bits()))?;
        let mut arguments = Vec::new();
        for (item, &width) in items.iter().zip(circuit.inputs()) {
            let (argument, _) = self.term(item, Side::Left)?;
            let fits = match &argument {
                Term::Field(field) => matches!(field.field().kind, Type::Uint(bits) if bits <= width),
                Term::Integer(value) => value.sign() != Sign::Minus && value.bits() <= width as u64,
                _ => false,
            };
            if !fits {
                let message = format!("this argument must be a uint field or a constant, of at most {width} bits");
                return Err(self.invalid(item, &message));
            }
            arguments.push(argument);
        }
        let size = Size { bits: circuit.result_bits(), is_constant: false };
        Ok((Term::Call { name: name.to_owned(), circuit: circuit.clone(), arguments }, Kind::Integer(size)))
    }
}
