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
use crate::revocation::{ListCircuit, RevocationList};

/// Where a circuit's input comes from.
#[derive(Clone)]
pub(crate) struct Input {
    /// The place of its issuer in the offer.
    pub(crate) place: usize,
    /// The bit's index in that issuer's credentials.
    pub(crate) index: usize,
    /// The bit's position in the projected key.
    pub(crate) position: usize,
}

/// A circuit, and its plan once it has been garbled or evaluated.
struct Gates {
    circuit: Circuit,
    plan: OnceCell<Plan>,
}

impl Gates {
    fn new(circuit: Circuit) -> Rc<Self> {
        Rc::new(Self { circuit, plan: OnceCell::new() })
    }
}

/// The terms that read one set of issuers, or one revocation list.
#[derive(Clone)]
pub(crate) struct Group {
    pub(crate) inputs: Vec<Input>,
    gates: Rc<Gates>,
}

/// A revocation list's gates. They are a group of their own, so that one compilation serves every policy.
pub(crate) struct CompiledList {
    ids_digest: Digest,
    /// Which bit of the id each input is.
    inputs: Vec<usize>,
    gates: Rc<Gates>,
}

/// A list, and where the id that it reads is.
pub(crate) struct ListInputs {
    pub(crate) list: Rc<CompiledList>,
    pub(crate) place: usize,
    pub(crate) first_bit: usize,
}

impl Group {
    pub(crate) fn plan(&self) -> &Plan {
        self.gates.plan.get_or_init(|| Plan::new(&self.gates.circuit))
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
            gates: Gates::new(circuit),
        };
        Self { digest, groups: groups.into_iter().map(group).collect(), indices: bits, fields }
    }

    /// With more `bits` for each issuer, which follow those that it has, and a last group for each of the `lists`.
    pub(crate) fn extended(&self, bits: &[Vec<usize>], lists: &[ListInputs]) -> Self {
        let indices: Vec<_> = self.indices.iter().zip(bits).map(|(read, more)| [&read[..], more].concat()).collect();
        let (mut digest, mut groups) = (self.digest, self.groups.clone());
        for &ListInputs { ref list, place, first_bit } in lists {
            let input = |&bit: &usize| {
                let index = first_bit + bit;
                Input { place, index, position: indices[place].partition_point(|&other| other < index) }
            };
            groups.push(Group { inputs: list.inputs.iter().map(input).collect(), gates: list.gates.clone() });
            let mut hash = Hash::new("abke v2 program with a list");
            digest = hash.part(&digest).part(&list.ids_digest).number(place as u64).number(first_bit as u64).finish();
        }
        Self { digest, groups, indices, fields: self.fields.clone() }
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
        self.groups.iter().map(|group| group.gates.circuit.and_gates()).sum()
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
            passes & core::hint::black_box(group.gates.circuit.run(&Zeroizing::new(inputs)))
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

/// Compiles offered policies and revocation lists, and remembers the latest.
pub struct Compiler {
    programs: RefCell<Cache<Rc<Program>>>,
    lists: RefCell<Cache<Rc<CompiledList>>>,
    capacity: usize,
}

impl Compiler {
    /// A policy that reads `now` is new each second. This keeps thousands of small ones from piling up.
    const LEAST_WEIGHT: usize = 256 * 1024;

    /// A compiler whose programs will take about `bytes` of memory at most. One that is larger is kept alone, since
    /// a server with that policy would otherwise compile it for every hello. Lists take half as much again.
    pub const fn new(bytes: usize) -> Self {
        Self { programs: RefCell::new(Cache::new(bytes)), lists: RefCell::new(Cache::new(bytes / 2)), capacity: bytes }
    }

    /// The gates of a list that is not empty.
    pub(crate) async fn compile_list(&self, list: &RevocationList) -> Result<Rc<CompiledList>> {
        let ids_digest = *list.ids_digest();
        if let Some(known) = self.lists.borrow_mut().get(&ids_digest) {
            return Ok(known);
        }
        let ListCircuit { circuit, inputs } = list.circuit().await?;
        let weight = Self::LEAST_WEIGHT + 5 * size_of_val(circuit.gates()) / 2;
        let compiled = Rc::new(CompiledList { ids_digest, inputs, gates: Gates::new(circuit) });
        self.lists.borrow_mut().insert(ids_digest, compiled.clone(), weight);
        Ok(compiled)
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
