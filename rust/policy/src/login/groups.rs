//! Divides a policy among its issuers, and builds each part.

use std::collections::BTreeMap;

use abke_circuit::Bit;
use abke_wire::Result;
use abke_wire::limits::LOGIN_INPUT_BITS;

use super::compiled::{Compiled, Group};
use super::layout::Layout;
use super::offer::offered_rule;
use super::synthesis::Synthesis;
use crate::Circuits;
use crate::goal::Goal;
use crate::policy::never_met;
use crate::text::distinct;

/// Compiles offered text for the issuers that it needs, with credentials valid on the day `today`.
///
/// Both sides call this with the same arguments, and get the same circuits on any platform.
pub async fn compile(text: &str, issuers: &[(&str, &Layout)], circuits: &Circuits, today: i64) -> Result<Compiled> {
    let rule = offered_rule(text, &mut issuers.iter().map(|&(name, layout)| (name, layout.schema())), circuits)?;
    let layouts: Vec<&Layout> = issuers.iter().map(|&(_, layout)| layout).collect();
    let mut synthesis = Synthesis::new(&layouts);
    let mut compiled = Compiled { groups: Vec::new(), bits: Vec::new(), fields: vec![Vec::new(); issuers.len()] };

    for ((_, members), terms) in divide(Goal::of(&rule), &layouts)? {
        let mut conditions = Vec::new();
        for term in terms {
            conditions.push(synthesis.goal(&term.folded()).await?);
        }
        match *members {
            [issuer] => conditions.push(synthesis.is_unexpired(issuer, today)),
            [first, second] => conditions.push(synthesis.have_one_serial(first, second)),
            _ => {}
        }
        let mut output = synthesis.builder.all(conditions);
        if let [issuer] = *members {
            // The builder does not know that this bit is 1, so nothing can fold it away.
            output = synthesis.builder.and(output, synthesis.input(issuer, Layout::RESERVED_BIT));
        }
        match output {
            Bit::FALSE => return Err(never_met()),
            Bit::TRUE => synthesis.builder.discard(),
            _ => {
                let (circuit, inputs) = synthesis.finish(output).await?;
                compiled.groups.push(Group { circuit, inputs });
            }
        }
    }

    let mut bits = vec![Vec::new(); issuers.len()];
    compiled.groups.iter().flat_map(|group| &group.inputs).for_each(|input| bits[input.issuer].push(input.bit));
    rule.each_test(&mut |test| test.fields().iter().for_each(|field| compiled.fields[field.issuer].push(field.index)));
    compiled.bits = bits.into_iter().map(distinct).collect();
    compiled.fields = compiled.fields.into_iter().map(distinct).collect();
    Ok(compiled)
}

/// The terms for each set of issuers. The key is the set's size and then its members, which orders the groups.
type Division<'a> = BTreeMap<(usize, Vec<usize>), Vec<Goal<'a>>>;

fn divide<'a>(goal: Goal<'a>, layouts: &[&Layout]) -> Result<Division<'a>> {
    let mut division = Division::new();
    let mut serial_bits = 0;
    for (second, layout) in layouts.iter().enumerate() {
        division.insert((1, vec![second]), Vec::new());
        for first in (0..second).filter(|_| !layout.serial().is_empty()) {
            serial_bits += 2 * layout.serial().len();
            LOGIN_INPUT_BITS.check(serial_bits)?;
            division.insert((2, vec![first, second]), Vec::new());
        }
    }

    let mut terms = Vec::new();
    goal.split_into(&mut terms);
    for term in terms {
        let mut members = Vec::new();
        term.each_test(&mut |test, _| members.extend(test.fields().iter().map(|field| field.issuer)));
        let members = if members.is_empty() { vec![0] } else { distinct(members) };
        division.entry((members.len(), members)).or_default().push(term);
    }
    Ok(division)
}
