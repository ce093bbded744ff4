//! Builds the gates for goals, tests and terms.

use core::ops::Range;

use abke_circuit::{Bit, Builder, Circuit, Integer, Sum};
use abke_wire::{Code, Error, Result};
use num_bigint::{BigInt, Sign};

use super::compiled::Input;
use super::layout::{Layout, text_hash};
use crate::Type;
use crate::codes::{Branch, Codes};
use crate::evaluate::NOBODY;
use crate::geo::{COORDINATE_BITS, RADIUS};
use crate::goal::Goal;
use crate::rule::{FieldRef, Operator, Relation, Term, Test};

/// Turns a policy into gates, with a builder whose inputs are the bits of each credential in turn.
pub struct Synthesis<'a> {
    pub builder: Builder,
    layouts: &'a [&'a Layout],
    /// The builder's first input for each issuer.
    starts: Vec<usize>,
}

fn ill_typed() -> Error {
    Code::Internal.error("A policy was compiled before its types were checked")
}

impl<'a> Synthesis<'a> {
    pub fn new(layouts: &'a [&'a Layout]) -> Self {
        let (mut starts, mut end) = (Vec::new(), 0);
        for layout in layouts {
            starts.push(end);
            end += layout.bits();
        }
        Self { builder: Builder::new(end), layouts, starts }
    }

    pub fn input(&self, issuer: usize, bit: usize) -> Bit {
        Bit::input(self.starts[issuer] + bit)
    }

    fn inputs(&self, issuer: usize, bits: Range<usize>) -> Vec<Bit> {
        bits.map(|bit| self.input(issuer, bit)).collect()
    }

    /// Where a field's value is, after any presence bit.
    fn value_range(&self, field: &FieldRef) -> Range<usize> {
        let Range { start, end } = self.layouts[field.issuer].field(field.index);
        start + usize::from(field.field().optional)..end
    }

    fn value_bits(&self, field: &FieldRef) -> Vec<Bit> {
        self.inputs(field.issuer, self.value_range(field))
    }

    pub async fn finish(&mut self, output: Bit) -> Result<(Circuit, Vec<Input>)> {
        let (circuit, inputs) = self.builder.finish(output).await?;
        let located = |index: usize| {
            let issuer = self.starts.partition_point(|&start| start <= index) - 1;
            Input { issuer, bit: index - self.starts[issuer] }
        };
        Ok((circuit, inputs.into_iter().map(located).collect()))
    }

    pub fn is_unexpired(&mut self, issuer: usize, today: i64) -> Bit {
        let expiry = number(self.inputs(issuer, Layout::EXPIRY), &Type::Date);
        expiry.at_least(&Integer::constant(today.into()), &mut self.builder)
    }

    /// Whether two issuers' credentials have the same serial. It is always true in a scheme that has no serials.
    pub fn have_one_serial(&mut self, first: usize, second: usize) -> Bit {
        let [a, b] =
            [first, second].map(|issuer| Integer::unsigned(self.inputs(issuer, self.layouts[issuer].serial())));
        a.equals(&b, &mut self.builder)
    }

    pub async fn goal(&mut self, goal: &Goal<'_>) -> Result<Bit> {
        let (count, goals) = match goal {
            Goal::Constant(value) => return Ok((*value).into()),
            Goal::Test { test, is_negated } => return Box::pin(self.test(test, *is_negated)).await,
            Goal::AtLeast(count, goals) => (*count, goals),
        };
        let mut bits = Vec::new();
        for goal in goals {
            bits.push(Box::pin(self.goal(goal)).await?);
        }
        Ok(self.at_least(count, bits))
    }

    fn at_least(&mut self, count: usize, bits: Vec<Bit>) -> Bit {
        if count == bits.len() {
            return self.builder.all(bits);
        }
        if count == 1 {
            return self.builder.any(bits);
        }
        let mut sum = Sum::default();
        bits.into_iter().for_each(|bit| sum.add(&Integer::unsigned(vec![bit]), &mut self.builder));
        sum.finish(&mut self.builder).at_least(&Integer::constant(count.into()), &mut self.builder)
    }

    /// Whether every field that the test reads is present, and the test comes out as wanted.
    async fn test(&mut self, test: &Test, is_negated: bool) -> Result<Bit> {
        let mut conditions = vec![self.relation(test).await?.negated_if(is_negated)];
        for field in test.fields().into_iter().filter(|field| field.field().optional) {
            conditions.push(self.input(field.issuer, self.layouts[field.issuer].field(field.index).start));
        }
        let holds = self.builder.all(conditions);
        self.builder.checkpoint().await.map(|()| holds)
    }

    async fn relation(&mut self, test: &Test) -> Result<Bit> {
        if let (Term::Field(field), [Term::Choice { index, .. }, ..]) = (&test.subject, &*test.objects) {
            return match Codes::meeting(test, false) {
                Some(codes) => self.is_among(&codes),
                None => Ok(self.input(field.issuer, self.value_range(field).start + index)),
            };
        }
        let subject = self.term(&test.subject).await?;
        let mut results = Vec::new();
        for (index, object) in test.objects.iter().enumerate() {
            let operator = match test.relation {
                Relation::Compare(operator) => operator,
                Relation::Between if index == 0 => Operator::AtLeast,
                Relation::Between => Operator::AtMost,
                _ => Operator::Equal,
            };
            let object = self.term(object).await?;
            results.push(compare(&subject, operator, &object, &mut self.builder));
            self.builder.checkpoint().await?;
        }
        Ok(match test.relation {
            Relation::IsTrue => subject.equals(&Integer::constant(1.into()), &mut self.builder),
            Relation::In => self.builder.any(results),
            _ => self.builder.all(results),
        })
    }

    /// An enum's codes are dense, so deciding bit by bit takes far fewer gates than comparing with each.
    fn is_among(&mut self, codes: &Codes) -> Result<Bit> {
        let bit = |branch| match branch {
            Branch::Never => Bit::FALSE,
            Branch::Always => Bit::TRUE,
            Branch::Depends(bit) => bit,
        };
        let bits = self.value_bits(codes.field);
        codes.decide(&mut |index, zero, one| Ok(self.builder.select(bits[index], bit(zero), bit(one)))).map(bit)
    }

    async fn term(&mut self, term: &Term) -> Result<Integer> {
        match term {
            Term::Field(field) => Ok(number(self.value_bits(field), &field.field().kind)),
            Term::Text(text) => Ok(Integer::constant(BigInt::from_bytes_le(Sign::Plus, &text_hash(text)))),
            Term::Sum(terms) => Box::pin(self.sum(terms)).await,
            Term::Product(factors) => Box::pin(self.product(factors)).await,
            Term::Distance(places) => Box::pin(self.squared_chord(&places[0], &places[1])).await,
            Term::Call { circuit, arguments, .. } => {
                let arguments = arguments.iter().map(|argument| self.argument(argument)).collect::<Result<Vec<_>>>()?;
                circuit.build(&arguments, &mut self.builder).await.map(Integer::unsigned)
            }
            _ => NOBODY.number(term).map(Integer::constant).ok_or_else(ill_typed),
        }
    }

    async fn sum(&mut self, terms: &[(bool, Term)]) -> Result<Integer> {
        let mut sum = Sum::default();
        for (is_negative, term) in terms {
            let term = self.term(term).await?;
            if *is_negative {
                sum.subtract(&term, &mut self.builder);
            } else {
                sum.add(&term, &mut self.builder);
            }
            self.builder.checkpoint().await?;
        }
        Ok(sum.finish(&mut self.builder))
    }

    async fn product(&mut self, factors: &[Term]) -> Result<Integer> {
        let (first, rest) = factors.split_first().ok_or_else(ill_typed)?;
        let mut product = self.term(first).await?;
        for factor in rest {
            let (factor, mut sum) = (self.term(factor).await?, Sum::default());
            sum.add_product(&product, &factor, &mut self.builder).await?;
            product = sum.finish(&mut self.builder);
        }
        Ok(product)
    }

    async fn squared_chord(&mut self, from: &Term, to: &Term) -> Result<Integer> {
        let mut total = Sum::default();
        for (a, b) in self.coordinates(from)?.into_iter().zip(self.coordinates(to)?) {
            let mut difference = Sum::default();
            difference.add(&a, &mut self.builder);
            difference.subtract(&b, &mut self.builder);
            let difference = difference.finish(&mut self.builder);
            total.add_product(&difference, &difference, &mut self.builder).await?;
        }
        Ok(total.finish(&mut self.builder))
    }

    fn coordinates(&self, place: &Term) -> Result<Vec<Integer>> {
        let coordinate = |bits: &[Bit]| Integer::in_range(bits.to_vec(), (-RADIUS).into(), &RADIUS.into());
        match place {
            Term::Point(point) => Ok(point.coordinates().map(|value| Integer::constant(value.into())).to_vec()),
            Term::Field(field) => Ok(self.value_bits(field).chunks(COORDINATE_BITS).map(coordinate).collect()),
            _ => Err(ill_typed()),
        }
    }

    fn argument(&self, argument: &Term) -> Result<Vec<Bit>> {
        match argument {
            Term::Field(field) => Ok(self.value_bits(field)),
            Term::Integer(value) => Ok((0..value.bits()).map(|index| value.bit(index).into()).collect()),
            _ => Err(ill_typed()),
        }
    }
}

/// The number that these bits code. Text is the number that its hash is.
fn number(bits: Vec<Bit>, kind: &Type) -> Integer {
    match kind.range() {
        Some((min, max)) => Integer::in_range(bits, min, &max),
        None => Integer::unsigned(bits),
    }
}

fn compare(left: &Integer, operator: Operator, right: &Integer, builder: &mut Builder) -> Bit {
    match operator {
        Operator::Equal => left.equals(right, builder),
        Operator::NotEqual => !left.equals(right, builder),
        Operator::AtLeast => left.at_least(right, builder),
        Operator::Less => !left.at_least(right, builder),
        Operator::AtMost => right.at_least(left, builder),
        Operator::Greater => !right.at_least(left, builder),
    }
}
