//! An offered policy, compiled and ready to garble.

use core::cell::{OnceCell, RefCell};
use std::rc::Rc;

use abke_circuit::Circuit;
use abke_curves::Curve;
use abke_garble::{Label, Plan};
use abke_policy::login::{self, Circuits, Compiled};
use abke_wire::{Cache, Digest, Hash, Result};
use zeroize::Zeroizing;

use crate::IssuerKey;

/// Where a circuit's input comes from.
pub(crate) struct Input {
    /// The place of its issuer in the offer.
    pub(crate) place: usize,
    /// The bit's index in that issuer's credentials.
    pub(crate) index: usize,
    /// The bit's position in the projected key.
    pub(crate) position: usize,
}

/// The terms that read one set of issuers.
pub(crate) struct Group {
    pub(crate) inputs: Vec<Input>,
    circuit: Circuit,
    plan: OnceCell<Plan>,
}

impl Group {
    pub(crate) fn plan(&self) -> &Plan {
        self.plan.get_or_init(|| Plan::new(&self.circuit))
    }
}

/// The circuits that must all be true, and the bits that they read.
pub struct Program {
    digest: Digest,
    pub(crate) groups: Vec<Group>,
    indices: Vec<Vec<usize>>,
    /// For each issuer, the fields that the policy names, even where it turns out to need none of their bits.
    pub(crate) fields: Vec<Vec<usize>>,
}

impl Program {
    fn new(compiled: Compiled) -> Self {
        let digest = compiled.digest();
        let Compiled { groups, bits, fields } = compiled;
        let input = |&login::Input { issuer, bit }: &login::Input| Input {
            place: issuer,
            index: bit,
            position: bits[issuer].partition_point(|&other| other < bit),
        };
        let group = |login::Group { circuit, inputs }| Group {
            inputs: inputs.iter().map(input).collect(),
            circuit,
            plan: OnceCell::new(),
        };
        Self { digest, groups: groups.into_iter().map(group).collect(), indices: bits, fields }
    }

    /// A hash of every input and gate.
    pub fn digest(&self) -> &Digest {
        &self.digest
    }

    /// For each issuer, the bits that are read, in ascending order.
    pub fn indices(&self) -> &[Vec<usize>] {
        &self.indices
    }

    /// The AND gates of all groups.
    pub fn and_gates(&self) -> usize {
        self.groups.iter().map(|group| group.circuit.and_gates()).sum()
    }

    /// The memory that one garbling takes, roughly.
    pub fn garbling_weight(&self) -> usize {
        let inputs: usize = self.groups.iter().map(|group| group.inputs.len()).sum();
        (self.and_gates() + 2 * inputs) * Label::BYTES + 256
    }

    /// Runs every gate on the bits that `bit` gives for a place and an index. No branch reads a value.
    pub(crate) fn run(&self, bit: &dyn Fn(usize, usize) -> bool) -> bool {
        self.groups.iter().fold(true, |passes, group| {
            let inputs: Vec<_> = group.inputs.iter().map(|input| bit(input.place, input.index)).collect();
            passes & core::hint::black_box(group.circuit.run(&Zeroizing::new(inputs)))
        })
    }
}

/// What a login keeps of its program until the client has shown certified keys. Anyone can send a hello, so the gates
/// stay with the [`Compiler`], whose memory is bounded, and are compiled again if it has let them go.
pub(crate) struct Recipe {
    pub(crate) text: String,
    pub(crate) circuits: Circuits,
    pub(crate) today: i64,
}

/// Compiles offered policies, and remembers the latest.
pub struct Compiler {
    programs: RefCell<Cache<Rc<Program>>>,
    capacity: usize,
}

impl Compiler {
    /// A policy that reads `now` is new each second. This keeps thousands of small ones from piling up.
    const LEAST_WEIGHT: usize = 256 * 1024;

    /// A compiler whose programs will take about `bytes` of memory at most. One that is larger is kept alone, since
    /// a server with that policy would otherwise compile it for every hello.
    pub const fn new(bytes: usize) -> Self {
        Self { programs: RefCell::new(Cache::new(bytes)), capacity: bytes }
    }

    /// The program of offered text, for credentials of these issuers that are valid on the day `today`.
    pub async fn compile<C: Curve>(
        &self,
        text: &str,
        issuers: &[&IssuerKey<C>],
        circuits: &Circuits,
        today: i64,
    ) -> Result<Rc<Program>> {
        let key = source_digest(text, issuers, circuits, today);
        if let Some(program) = self.programs.borrow_mut().get(&key) {
            return Ok(program);
        }
        let layouts: Vec<_> = issuers.iter().map(|issuer| (issuer.name(), issuer.layout())).collect();
        let compiled = login::compile(text, &layouts, circuits, today).await?;
        // The garbling plans, which are made on first use, take about one and a half times as much as the circuits.
        let weight = Self::LEAST_WEIGHT + 5 * compiled.weight() / 2;
        let program = Rc::new(Program::new(compiled));
        self.programs.borrow_mut().insert(key, program.clone(), weight.min(self.capacity));
        Ok(program)
    }
}

fn source_digest<C: Curve>(text: &str, issuers: &[&IssuerKey<C>], circuits: &Circuits, today: i64) -> Digest {
    let mut hash = Hash::new("abke v1 program cache");
    hash.part(text.as_bytes()).number(today as u64).number(issuers.len() as u64);
    for issuer in issuers {
        hash.part(&issuer.master().suite().to_bytes()).part(issuer.label());
    }
    for (name, circuit) in circuits.iter() {
        hash.part(name.as_bytes()).part(&circuit.digest());
    }
    hash.finish()
}
