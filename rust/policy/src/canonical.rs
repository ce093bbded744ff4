//! Writes a rule as text that parses back to it.
//!
//! There are brackets only where the meaning needs them, so the text is never nested deeper than what was typed.

use abke_wire::limits::POLICY_BYTES;
use abke_wire::{Error, Result};
use num_bigint::{BigInt, Sign};

use crate::calendar::{format_date, format_time};
use crate::geo::DEGREE_PLACES;
use crate::rule::{Clock, FieldRef, Operator, Relation, Rule, Term, Test};
use crate::syntax::is_keyword;
use crate::text::quote;

/// The canonical text. Where words and spaces would take it past the size limit, it uses signs and fewer spaces.
pub fn rule_text(rule: &Rule) -> Result<String> {
    let write = |is_compact| Printer::print(is_compact, POLICY_BYTES.max, &|printer| printer.rule(rule));
    let text = Some(write(false)).filter(|text| text.len() <= POLICY_BYTES.max).unwrap_or_else(|| write(true));
    POLICY_BYTES.check(text.len()).map_err(|error| Error {
        message: error.message + ". This policy passes it once its quotes, dates and issuers are written in full",
        ..error
    })?;
    Ok(text)
}

/// One condition, for people.
pub fn test_text(test: &Test, is_negated: bool) -> String {
    Printer::print(false, usize::MAX, &|printer| printer.test(test, is_negated))
}

/// The start of a term, for an error message.
pub fn term_text(term: &Term) -> String {
    Printer::print(false, 256, &|printer| printer.term(term, false))
}

/// A name, bare if it can be. The letters are a fixed list, so that a newer Unicode cannot change canonical text.
pub fn spell(name: &str) -> String {
    let is_letter = |character| {
        matches!(
            character,
            'A'..='Z' | 'a'..='z' | '_' | '\u{c0}'..='\u{d6}' | '\u{d8}'..='\u{f6}' | '\u{f8}'..='\u{24f}'
                | '\u{391}'..='\u{3a1}' | '\u{3a3}'..='\u{3ce}' | '\u{400}'..='\u{481}' | '\u{3041}'..='\u{3096}'
                | '\u{30a1}'..='\u{30fa}' | '\u{4e00}'..='\u{9fa5}' | '\u{ac00}'..='\u{d7a3}'
        )
    };
    let is_bare = name.starts_with(is_letter) && name.chars().all(|c| is_letter(c) || c.is_ascii_digit());
    if is_bare && !is_keyword(name) { name.to_owned() } else { quote(name) }
}

/// Decimal below 2⁶⁴, and hexadecimal from there.
fn integer_text(value: &BigInt) -> String {
    let sign = if value.sign() == Sign::Minus { "-" } else { "" };
    let mut words = value.iter_u64_digits().rev();
    let highest = words.next().unwrap_or(0);
    match words.len() {
        0 => format!("{sign}{highest}"),
        _ => words.fold(format!("{sign}0x{highest:x}"), |text, word| text + &format!("{word:016x}")),
    }
}

/// `value` / 10^`places`, with no trailing zeros.
fn decimal_text(value: i64, places: u32) -> String {
    let (sign, magnitude, one) = (if value < 0 { "-" } else { "" }, value.unsigned_abs(), 10u64.pow(places));
    let text = format!("{sign}{}.{:02$}", magnitude / one, magnitude % one, places as usize);
    text.trim_end_matches('0').trim_end_matches('.').to_owned()
}

struct Printer {
    text: String,
    is_compact: bool,
    /// Nothing more is written once the text is longer than this.
    max_bytes: usize,
}

impl Printer {
    fn print(is_compact: bool, max_bytes: usize, write: &dyn Fn(&mut Self)) -> String {
        let mut printer = Self { text: String::new(), is_compact, max_bytes };
        write(&mut printer);
        printer.text
    }

    fn push(&mut self, text: &str) {
        if self.text.len() <= self.max_bytes {
            self.text.push_str(text);
        }
    }

    fn either(&mut self, spaced: &str, compact: &str) {
        self.push(if self.is_compact { compact } else { spaced });
    }

    fn joined(&mut self, count: usize, [spaced, compact]: [&str; 2], item: &dyn Fn(&mut Self, usize)) {
        for index in 0..count {
            if index > 0 {
                self.either(spaced, compact);
            }
            item(self, index);
        }
    }

    fn bracketed_if(&mut self, is_needed: bool, inside: &dyn Fn(&mut Self)) {
        self.push(if is_needed { "(" } else { "" });
        inside(self);
        self.push(if is_needed { ")" } else { "" });
    }

    fn list(&mut self, count: usize, item: &dyn Fn(&mut Self, usize)) {
        self.bracketed_if(true, &|printer| printer.joined(count, [", ", ","], item));
    }

    fn rule(&mut self, rule: &Rule) {
        match rule {
            Rule::Constant(value) => self.term(&Term::Bool(*value), false),
            Rule::Test(test) => self.test(test, false),
            Rule::Not(inner) if let Rule::Test(test) = &**inner => self.test(test, true),
            Rule::Not(inner) => {
                self.either("not ", "!");
                self.bracketed_if(matches!(**inner, Rule::All(_) | Rule::Any(_)), &|printer| printer.rule(inner));
            }
            Rule::All(rules) => self.joined(rules.len(), [" and ", "&"], &|printer, index| {
                printer.bracketed_if(matches!(rules[index], Rule::Any(_)), &|printer| printer.rule(&rules[index]));
            }),
            Rule::Any(rules) => self.joined(rules.len(), [" or ", "|"], &|printer, index| printer.rule(&rules[index])),
            Rule::AtLeast(count, rules) => {
                self.push(&format!("{count} of "));
                self.list(rules.len(), &|printer, index| printer.rule(&rules[index]));
            }
        }
    }

    fn test(&mut self, Test { subject, relation, objects }: &Test, is_negated: bool) {
        let has_inner_not = matches!(relation, Relation::In | Relation::Between);
        if is_negated && !has_inner_not {
            self.either("not ", "!");
        }
        self.term(subject, false);
        if is_negated && has_inner_not {
            self.push(" not");
        }
        let object = |printer: &mut Self, index: usize| printer.term(&objects[index], true);
        match relation {
            Relation::IsTrue => {}
            Relation::Compare(Operator::Equal) => self.either(" == ", "="),
            Relation::Compare(operator) => self.either(&format!(" {} ", operator.symbol()), operator.symbol()),
            Relation::Between => self.push(" between "),
            Relation::Has => self.push(" has "),
            Relation::In => {
                self.push(" in ");
                return self.list(objects.len(), &object);
            }
        }
        self.joined(objects.len(), [" and "; 2], &object);
    }

    fn term(&mut self, term: &Term, is_on_right: bool) {
        match term {
            Term::Field(field) => self.field(field, is_on_right),
            Term::Bool(value) => self.push(if *value { "true" } else { "false" }),
            Term::Integer(value) => self.push(&integer_text(value)),
            Term::Text(name) | Term::Choice { name, names_a_field: true, .. } => self.push(&quote(name)),
            Term::Choice { name, .. } => self.push(&spell(name)),
            Term::Date(day) => self.push(&format_date(*day)),
            Term::Time(seconds) => self.push(&format_time(*seconds)),
            Term::Clock(clock) => self.clock(clock),
            Term::Point(point) => {
                self.push("point");
                self.list(2, &|printer, index| {
                    printer.push(&decimal_text([point.lat, point.lon][index], DEGREE_PLACES))
                });
            }
            Term::Length(millimetres @ ..1_000_000) => self.push(&(decimal_text(*millimetres, 3) + " m")),
            Term::Length(millimetres) => self.push(&(decimal_text(*millimetres, 6) + " km")),
            Term::Distance(places) => self.call("distance", places),
            Term::Call { name, arguments, .. } => self.call(&spell(name), arguments),
            Term::Sum(terms) => self.sum(terms, is_on_right),
            Term::Product(factors) => self.joined(factors.len(), [" * ", "*"], &|printer, index| {
                let factor = &factors[index];
                let needs_brackets = is_long_sum(factor) || matches!(factor, Term::Product(_));
                printer.bracketed_if(needs_brackets, &|printer| printer.term(factor, is_on_right));
            }),
        }
    }

    fn sum(&mut self, terms: &[(bool, Term)], is_on_right: bool) {
        if let [(_, negated)] = terms {
            self.push("-");
            let needs_brackets = matches!(negated, Term::Sum(_) | Term::Product(_));
            return self.bracketed_if(needs_brackets, &|printer| printer.term(negated, is_on_right));
        }
        for (index, (is_negative, term)) in terms.iter().enumerate() {
            match (index, is_negative, term) {
                (0, ..) => {}
                (_, false, _) => self.either(" + ", "+"),
                // Without the space, numbers joined by a minus could read as a date.
                (_, true, Term::Integer(_) | Term::Product(_)) => self.either(" - ", " -"),
                (_, true, _) => self.either(" - ", "-"),
            }
            self.bracketed_if(is_long_sum(term), &|printer| printer.term(term, is_on_right));
        }
    }

    fn field(&mut self, field: &FieldRef, is_on_right: bool) {
        let name = &field.field().name;
        match &field.prefix {
            Some(prefix) => [prefix, ".", &spell(name)].into_iter().for_each(|part| self.push(part)),
            // Quotes would make it a value. It was typed bare, or it would not be a field here.
            None if is_on_right => self.push(name),
            None => self.push(&spell(name)),
        }
    }

    fn call(&mut self, name: &str, arguments: &[Term]) {
        self.push(name);
        self.list(arguments.len(), &|printer, index| printer.term(&arguments[index], false));
    }

    fn clock(&mut self, clock: &Clock) {
        self.push(if clock.is_date { "today" } else { "now" });
        for (count, unit) in &clock.steps {
            let (sign, plural) = (if *count < 0 { '-' } else { '+' }, if count.abs() == 1 { "" } else { "s" });
            self.push(&format!(" {sign} {} {}{plural}", count.abs(), unit.name()));
        }
    }
}

/// A sum that is more than a negation.
fn is_long_sum(term: &Term) -> bool {
    matches!(term, Term::Sum(terms) if terms.len() > 1)
}
