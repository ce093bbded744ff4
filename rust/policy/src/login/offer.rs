//! The text that a server offers, and how a client reads it.

use abke_wire::{Code, Digest, Error, Result};

use crate::check::{Checked, Scope, check};
use crate::evaluate::Holder;
use crate::rule::{Rule, Term};
use crate::text::{distinct, is_hidden};
use crate::unicode::Origin;
use crate::{Circuits, Explanation, Policy, Schema, Values, syntax};

/// What a server tells a client about its policy.
#[derive(Clone, Debug, PartialEq)]
pub struct Offered {
    /// The canonical text, with `today` and `now` resolved. If the server has several issuers, each field names its own.
    pub text: String,
    /// The issuers that the login needs, as ascending places in the server's list. A repeated name has its first place.
    pub issuers: Vec<usize>,
    /// The circuits that the policy calls, in the order of their names.
    pub circuits: Vec<(String, Digest)>,
    /// Set if a bare word on the right of an operator was taken for another issuer's field, as `admin` is in
    /// `gov.role == admin` once `uni` has a field of that name. The text has that meaning. This `POLICY_INVALID` is for
    /// the server alone, to refuse the policy with or to warn with.
    pub ambiguity: Option<Error>,
}

/// Checks a server's policy against the issuers that it accepts, and fixes it at the time `now`.
pub fn offer(text: &str, issuers: &[(&str, &Schema)], circuits: &Circuits, now: i64) -> Result<Offered> {
    offer_with(text, issuers, None, circuits, now)
}

/// [`offer`], for a login that needs the issuer at the place `also` whether or not the policy reads it.
pub fn offer_with(
    text: &str,
    issuers: &[(&str, &Schema)],
    also: Option<usize>,
    circuits: &Circuits,
    now: i64,
) -> Result<Offered> {
    let scope = scope(&mut issuers.iter().copied())?;
    let Checked { mut rule, ambiguity } = check(text, Origin::Caller, &scope, circuits)?;
    rule.resolve(now);
    let policy = Policy::new(rule, true)?;

    let mut needed = if scope.issuers() == 1 { vec![0] } else { Vec::from_iter(also) };
    let mut called = Vec::new();
    policy.rule.each_term(&mut |term| match term {
        Term::Field(field) => needed.push(field.issuer),
        Term::Call { name, circuit, .. } => called.push((name.clone(), circuit.digest())),
        _ => {}
    });
    if needed.is_empty() {
        return Err(Code::PolicyInvalid.error("With several issuers, a policy must read a field of at least one"));
    }
    Ok(Offered { text: policy.to_string(), issuers: distinct(needed), circuits: distinct(called), ambiguity })
}

/// Checks, with no schema, that offered text is fit to show to a person: it parses, has no character that cannot be
/// seen, and has no `today` or `now`.
pub fn check_syntax(text: &str) -> Result<()> {
    let (_, reads_clock) = syntax::parse(text, Origin::Stored)?;
    if let Some(at) = text.find(is_hidden) {
        return Err(syntax::error_at(text, at, Code::PolicySyntax, "an offered policy must escape hidden characters"));
    }
    if reads_clock { Err(unresolved()) } else { Ok(()) }
}

/// The conditions of an offered policy that keep these values from meeting it. Its time depends on the values.
pub fn missing(text: &str, issuers: &[(&str, &Schema, &Values)], circuits: &Circuits) -> Vec<String> {
    let values: Vec<&Values> = issuers.iter().map(|&(_, _, values)| values).collect();
    offered_rule(text, &mut issuers.iter().map(|&(name, schema, _)| (name, schema)), circuits)
        .map_or_else(|_| Vec::new(), |rule| Explanation::new(&rule, Holder { values: &values, now: 0 }).missing)
}

type Issuers<'a> = dyn Iterator<Item = (&'a str, &'a Schema)> + 'a;

fn scope(issuers: &mut Issuers) -> Result<Scope> {
    let scope = Scope::named(issuers);
    if scope.is_open() { Err(Code::InvalidArgument.error("A login needs at least one issuer")) } else { Ok(scope) }
}

pub(super) fn offered_rule(text: &str, issuers: &mut Issuers, circuits: &Circuits) -> Result<Rule> {
    let rule = check(text, Origin::Stored, &scope(issuers)?, circuits)?.rule;
    if rule.is_resolved() { Ok(rule) } else { Err(unresolved()) }
}

fn unresolved() -> Error {
    Code::PolicyInvalid.error("An offered policy must have dates and times in place of `today` and `now`")
}
