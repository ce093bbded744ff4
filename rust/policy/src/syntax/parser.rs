//! Recursive descent. Chains are read in loops, so the stack grows only with nesting, which is limited.

use abke_wire::limits::{POLICY_BYTES, POLICY_NESTING};
use abke_wire::{Code, Error, Result};

use super::form::{Form, Name, Number, Syntax};
use super::lexer::{Lexer, Token, is_keyword};
use crate::rule::{Clock, Relation, Unit};
use crate::text::shown;
use crate::unicode::Origin;

/// How far the steps after `today` or `now` may go in all, which keeps the calendar far from overflow.
const MAX_SHIFT_YEARS: i64 = 1_000_000;

/// The tree of the whole text, and whether it has `today` or `now`.
pub fn parse(text: &str, origin: Origin) -> Result<(Syntax<'_>, bool)> {
    POLICY_BYTES.check(text.len())?;
    let mut lexer = Lexer::new(text, origin);
    let mut parser = Parser { token: lexer.next_token()?, lexer, depth: 0, reads_clock: false };
    let syntax = parser.any()?;
    match parser.token {
        Token::End => Ok((syntax, parser.reads_clock)),
        Token::Fixed(")") => Err(parser.lexer.error("this bracket was never opened")),
        _ => Err(parser.expected_after_term("`and`, `or` or the end of the policy")),
    }
}

type Parsed<'a> = Result<Syntax<'a>>;

struct Parser<'a> {
    lexer: Lexer<'a>,
    token: Token<'a>,
    depth: usize,
    reads_clock: bool,
}

impl<'a> Parser<'a> {
    fn advance(&mut self) -> Result<Token<'a>> {
        let next = self.lexer.next_token()?;
        Ok(core::mem::replace(&mut self.token, next))
    }

    fn is_at(&self, fixed: &str) -> bool {
        matches!(self.token, Token::Fixed(token) if token == fixed)
    }

    fn accept(&mut self, fixed: &str) -> Result<bool> {
        let is_there = self.is_at(fixed);
        if is_there {
            self.advance()?;
        }
        Ok(is_there)
    }

    fn expect(&mut self, fixed: &str) -> Result<()> {
        if self.accept(fixed)? { Ok(()) } else { Err(self.expected(&format!("`{fixed}`"))) }
    }

    fn expected(&self, wanted: &str) -> Error {
        let found = if self.token == Token::End { "the end of the text".into() } else { shown(self.lexer.typed()) };
        self.lexer.error(&format!("expected {wanted}, but found {found}"))
    }

    /// A word, a number or a dot straight after a term is most often the rest of it, as in `New York` or `3b`.
    fn expected_after_term(&self, wanted: &str) -> Error {
        let mut error = self.expected(wanted);
        if matches!(self.token, Token::Word(_) | Token::Number(_) | Token::Fixed(".")) {
            error
                .message
                .push_str(". If it is part of the name or the value before it, put the whole in double quotes");
        }
        error
    }

    /// Takes a bracket or a `not`, each of which is a level of nesting.
    fn descend(&mut self, fixed: &str) -> Result<()> {
        self.expect(fixed)?;
        self.depth += 1;
        POLICY_NESTING.check(self.depth)
    }

    fn bracketed<T>(&mut self, inside: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.descend("(")?;
        let result = inside(self)?;
        self.depth -= 1;
        if self.accept(")")? { Ok(result) } else { Err(self.expected_after_term("`)`")) }
    }

    fn separated(&mut self, separator: &str, item: fn(&mut Self) -> Parsed<'a>) -> Result<Vec<Syntax<'a>>> {
        let mut items = vec![item(self)?];
        while self.accept(separator)? {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn list(&mut self, item: fn(&mut Self) -> Parsed<'a>) -> Result<Vec<Syntax<'a>>> {
        self.bracketed(|parser| parser.separated(",", item))
    }

    fn chain(
        &mut self,
        sign: &str,
        item: fn(&mut Self) -> Parsed<'a>,
        join: fn(Vec<Syntax<'a>>) -> Form<'a>,
    ) -> Parsed<'a> {
        let at = self.lexer.start;
        let mut items = self.separated(sign, item)?;
        Ok(if items.len() == 1 { items.remove(0) } else { Syntax { at, form: join(items) } })
    }

    fn any(&mut self) -> Parsed<'a> {
        self.chain("or", Self::all, Form::Any)
    }

    fn all(&mut self) -> Parsed<'a> {
        self.chain("and", Self::negation, Form::All)
    }

    fn negation(&mut self) -> Parsed<'a> {
        let at = self.lexer.start;
        if self.is_at("not") {
            return self.negated(at, Self::negation);
        }
        let subject = self.sum()?;
        if !self.is_at("not") {
            return self.test(subject);
        }
        self.negated(at, |parser| match parser.token {
            Token::Fixed("in" | "between") => parser.test(subject),
            _ => Err(parser.expected("`in` or `between`")),
        })
    }

    fn negated(&mut self, at: usize, inside: impl FnOnce(&mut Self) -> Parsed<'a>) -> Parsed<'a> {
        self.descend("not")?;
        let form = Form::Not(Box::new(inside(self)?));
        self.depth -= 1;
        Ok(Syntax { at, form })
    }

    fn test(&mut self, subject: Syntax<'a>) -> Parsed<'a> {
        let relation = match self.token {
            Token::Compare(operator) => Relation::Compare(operator),
            Token::Fixed("between") => Relation::Between,
            Token::Fixed("in") => Relation::In,
            Token::Fixed("has") => Relation::Has,
            _ => return Ok(subject),
        };
        self.advance()?;
        let mut objects = if relation == Relation::In { self.list(Self::listed)? } else { vec![self.sum()?] };
        if relation == Relation::Between {
            self.expect("and")?;
            objects.push(self.sum()?);
        }
        Ok(Syntax { at: subject.at, form: Form::Test(Box::new(subject), relation, objects) })
    }

    fn listed(&mut self) -> Parsed<'a> {
        let item = self.operand()?;
        if self.is_at("-") {
            return Err(self.lexer.error("`in` lists single values. For a range, write `between 2 and 5`. Put a value with a hyphen in double quotes"));
        }
        Ok(item)
    }

    fn sum(&mut self) -> Parsed<'a> {
        let at = self.lexer.start;
        let first = self.chain("*", Self::operand, Form::Product)?;
        if !self.is_at("+") && !self.is_at("-") {
            return Ok(first);
        }
        let mut terms = vec![(false, first)];
        while let Some(is_negative) = self.sign()? {
            terms.push((is_negative, self.chain("*", Self::operand, Form::Product)?));
        }
        Ok(Syntax { at, form: Form::Sum(terms) })
    }

    /// Takes a sign if there is one, and says whether it is a minus.
    fn sign(&mut self) -> Result<Option<bool>> {
        Ok(if self.accept("-")? { Some(true) } else { self.accept("+")?.then_some(false) })
    }

    fn operand(&mut self) -> Parsed<'a> {
        let at = self.lexer.start;
        let form = match (self.sign()?, &self.token) {
            (sign, Token::Number(_)) => self.numeric(sign == Some(true))?,
            (None, _) => return self.primary(),
            (Some(true), _) => Form::Sum(vec![(true, self.primary()?)]),
            (Some(false), _) => return Err(self.expected("a number")),
        };
        Ok(Syntax { at, form })
    }

    fn primary(&mut self) -> Parsed<'a> {
        let at = self.lexer.start;
        let form = match self.token {
            Token::Fixed("(") => return self.bracketed(Self::any),
            Token::Word(_) | Token::Quoted(_) => self.name_or_call()?,
            Token::Fixed(word @ ("today" | "now")) => Form::Clock(self.clock(word == "today")?),
            _ => self.literal()?,
        };
        Ok(Syntax { at, form })
    }

    fn literal(&mut self) -> Result<Form<'a>> {
        let form = match self.token {
            Token::Fixed(word @ ("true" | "false")) => Form::Bool(word == "true"),
            Token::Date(day) => Form::Date(day),
            Token::Time(seconds) => Form::Time(seconds),
            _ => return Err(self.expected_word("a name or a value")),
        };
        self.advance().map(|_| form)
    }

    fn expected_word(&self, wanted: &str) -> Error {
        let mut error = self.expected(wanted);
        if is_keyword(self.lexer.typed()) {
            error.message.push_str(". To use a keyword as a name or a value, put it in double quotes");
        }
        error
    }

    fn number(&mut self, is_negative: bool) -> Result<Number<'a>> {
        let Token::Number(digits) = self.token else { return Err(self.expected("a number")) };
        self.advance().map(|_| Number { is_negative, digits })
    }

    /// A number, a length or a threshold.
    fn numeric(&mut self, is_negative: bool) -> Result<Form<'a>> {
        let number = self.number(is_negative)?;
        if self.accept("of")? {
            return Ok(Form::AtLeast(number, self.list(Self::any)?));
        }
        match &self.token {
            Token::Word(unit) if unit.eq_ignore_ascii_case("m") || unit.eq_ignore_ascii_case("km") => {
                let is_km = unit.len() == 2;
                self.advance().map(|_| Form::Length { number, is_km })
            }
            _ => Ok(Form::Number(number)),
        }
    }

    fn word(&mut self) -> Result<Name> {
        let (text, is_quoted) = match &mut self.token {
            Token::Word(text) => (core::mem::take(text), false),
            Token::Quoted(text) => (core::mem::take(text), true),
            _ => return Err(self.expected_word("the name of a field")),
        };
        self.advance().map(|_| Name { issuer: None, text, is_quoted })
    }

    fn name_or_call(&mut self) -> Result<Form<'a>> {
        let name = self.word()?;
        Ok(if self.is_at("(") {
            Form::Call(name.text, self.list(Self::any)?)
        } else if self.accept(".")? {
            Form::Name(Name { issuer: Some(name.text), ..self.word()? })
        } else {
            Form::Name(name)
        })
    }

    fn clock(&mut self, is_date: bool) -> Result<Clock> {
        self.reads_clock = true;
        self.advance()?;
        let mut steps = Vec::new();
        let mut seconds_left = MAX_SHIFT_YEARS * Unit::Year.seconds();
        while let Some(is_negative) = self.sign()? {
            let at = self.lexer.start;
            let is_negative = is_negative != self.accept("-")?;
            let count = self.number(is_negative)?.whole();
            let unit = self.unit(is_date)?;
            let count = count.filter(|count| count.abs() <= seconds_left / unit.seconds()).ok_or_else(|| {
                self.lexer.error_at(at, Code::PolicyInvalid, "this must be a whole number, within a million years")
            })?;
            seconds_left -= count.abs() * unit.seconds();
            steps.push((count, unit));
        }
        Ok(Clock { is_date, steps })
    }

    fn unit(&mut self, is_date: bool) -> Result<Unit> {
        let (units, wanted) = match is_date {
            true => (&Unit::ALL[..3], "years, months or days"),
            false => (&Unit::ALL[..], "years, months, days, hours or minutes"),
        };
        let typed = self.lexer.typed();
        let singular = typed.strip_suffix(['s', 'S']).unwrap_or(typed);
        let unit = units.iter().find(|unit| singular.eq_ignore_ascii_case(unit.name()));
        let unit = *unit.ok_or_else(|| self.expected(wanted))?;
        self.advance().map(|_| unit)
    }
}
