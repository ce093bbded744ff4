//! Reads and checks a Bristol Fashion file.

use core::ops::Range;

use abke_wire::limits::{GATES, WIRES};
use abke_wire::{Code, Hash, Result, Writer, pause};

use super::function::{Bristol, Slot, Step};
use super::lines::{Lines, at_line};
use super::slots::{Slots, UNWRITTEN};

const LINES_PER_SLICE: usize = 50_000;
const LINES_PER_HASH_INPUT: usize = 4096;
const GATE_NAMES: [&str; 6] = ["XOR", "AND", "INV", "EQ", "EQW", "MAND"];
const OLDER_FORMAT: &str = "this looks like the older Bristol format. Bristol Fashion has the number of inputs and \
                            their widths on its second line, and the same for outputs on its third";

const FALSE: Slot = 1;
const TRUE: Slot = 2;

impl Bristol {
    /// Reads a file. An error names the line and the cause.
    pub async fn parse(text: &str) -> Result<Self> {
        read(text).await
    }
}

async fn read(text: &str) -> Result<Bristol> {
    let mut lines = Lines::new(text);
    let header = Header::read(&mut lines)?;
    let mut hash = Hash::new("abke v1 circuit file");
    hash.part(&Writer::collect(|writer| header.write(writer)));

    let mut translation = Translation::new(&header);
    let mut unhashed = Writer::new();
    for count in 1..=header.gate_lines {
        if !lines.advance()? {
            let cause = format!("the header counts {} gates, but the file has {}", header.gate_lines, count - 1);
            return Err(at_line(header.counts_line, Code::InvalidArgument, &cause));
        }
        let kind = translation.add_gate(&lines)?;
        lines.numbers.iter().fold(unhashed.u8(kind), |writer, &number| writer.u32(number));
        if count.is_multiple_of(LINES_PER_HASH_INPUT) || count == header.gate_lines {
            hash.part(&core::mem::take(&mut unhashed).finish());
        }
        if count.is_multiple_of(LINES_PER_SLICE) {
            pause().await;
        }
    }
    if lines.advance()? {
        return Err(lines.error(&format!("the header counts {} gates, but the file has more", header.gate_lines)));
    }

    let (passed_wires, result) = translation.result(&header)?;
    Ok(Bristol {
        inputs: header.inputs,
        steps: translation.steps,
        passed_wires,
        result,
        gates: translation.gates,
        digest: hash.finish(),
    })
}

struct Header {
    counts_line: usize,
    gate_lines: usize,
    wires: usize,
    inputs: Vec<usize>,
    outputs: Vec<usize>,
}

impl Header {
    fn read(lines: &mut Lines) -> Result<Self> {
        lines.advance()?;
        let (&[gate_lines, wires], []) = (&*lines.numbers, lines.word) else {
            return Err(lines.error("a circuit file starts with two numbers: its gates and its wires"));
        };
        let (counts_line, gate_lines, wires) = (lines.line, gate_lines as usize, wires as usize);
        lines.check(GATES, gate_lines)?;
        lines.check(WIRES, wires)?;

        // The older format has one line of three widths, and then its gates.
        lines.advance()?;
        let (inputs_line, has_three_numbers) = (lines.line, lines.numbers.len() == 3);
        let inputs = Self::widths(lines, "inputs", wires);
        lines.advance()?;
        if has_three_numbers && lines.numbers.len() > 2 && !lines.word.is_empty() {
            return Err(at_line(inputs_line, Code::InvalidArgument, OLDER_FORMAT));
        }
        let (inputs, outputs) = (inputs?, Self::widths(lines, "outputs", wires)?);
        Ok(Self { counts_line, gate_lines, wires, inputs, outputs })
    }

    fn widths(lines: &Lines, subject: &str, wires: usize) -> Result<Vec<usize>> {
        let widths = match (lines.numbers.split_first(), lines.word) {
            (Some((&count, widths)), []) if count as usize == widths.len() => widths,
            _ => return Err(lines.error(&format!("expected the number of {subject}, and then that many widths"))),
        };
        if widths.is_empty() || widths.contains(&0) {
            return Err(lines.error(&format!("a circuit needs {subject}, each at least one bit wide")));
        }
        if widths.iter().map(|&width| u64::from(width)).sum::<u64>() > wires as u64 {
            return Err(lines.error(&format!("the {subject} take more than the {wires} wires that the header counts")));
        }
        Ok(widths.iter().map(|&width| width as usize).collect())
    }

    fn write(&self, writer: &mut Writer) {
        writer.count(self.gate_lines).count(self.wires);
        for widths in [&self.inputs, &self.outputs] {
            writer.list(widths, |writer, &width| _ = writer.count(width));
        }
    }
}

/// Turns the lines of gates into steps, and checks how each uses its wires.
struct Translation {
    wires: usize,
    slots: Slots,
    /// The first wire of each input.
    input_starts: Vec<usize>,
    input_wires: usize,
    steps: Vec<Step>,
    gates: usize,
}

impl Translation {
    fn new(header: &Header) -> Self {
        let mut input_starts = Vec::new();
        let mut input_wires = 0;
        for width in &header.inputs {
            input_starts.push(input_wires);
            input_wires += width;
        }
        let steps = [false, false, true].map(Step::Constant).to_vec();
        Self { wires: header.wires, slots: Slots::default(), input_starts, input_wires, steps, gates: 0 }
    }

    /// Adds the gate on the current line, and returns its place in [`GATE_NAMES`].
    fn add_gate(&mut self, lines: &Lines) -> Result<u8> {
        let Some(kind) = GATE_NAMES.iter().position(|name| name.as_bytes() == lines.word) else {
            let gate = if lines.word.is_empty() { "with no name".into() } else { lines.shown_word() };
            return Err(lines.error(&format!("unknown gate {gate}. The gates are {}", GATE_NAMES.join(", "))));
        };
        let (reads, writes) = match &*lines.numbers {
            [reads, writes, wires @ ..] if u64::from(*reads) + u64::from(*writes) == wires.len() as u64 => {
                wires.split_at(*reads as usize)
            }
            _ => return Err(lines.error("the gate's counts of inputs and outputs do not match the wires after them")),
        };
        self.gates += writes.len();
        lines.check(GATES, self.gates)?;

        match (lines.word, reads, writes) {
            (b"XOR", &[a, b], &[out]) => {
                let step = Step::Xor(self.read(a, lines)?, self.read(b, lines)?);
                self.compute(out, step, lines)?;
            }
            (b"AND", [_, _], [_]) | (b"MAND", _, [_, ..]) if reads.len() == 2 * writes.len() => {
                for (index, &out) in writes.iter().enumerate() {
                    let (a, b) = (reads[index], reads[writes.len() + index]);
                    let step = Step::And(self.read(a, lines)?, self.read(b, lines)?);
                    self.compute(out, step, lines)?;
                }
            }
            (b"INV", &[a], &[out]) => {
                let step = Step::Xor(self.read(a, lines)?, TRUE);
                self.compute(out, step, lines)?;
            }
            (b"EQW", &[a], &[out]) => {
                let slot = self.read(a, lines)?;
                self.write(out, slot, lines)?;
            }
            (b"EQ", &[value @ (0 | 1)], &[out]) => self.write(out, FALSE + value, lines)?,
            (b"EQ", [_], [_]) => return Err(lines.error("EQ takes the constant 0 or 1")),
            _ => {
                let (name, reads, writes) = (GATE_NAMES[kind], reads.len(), writes.len());
                return Err(lines.error(&format!("{name} cannot have {reads} inputs and {writes} outputs")));
            }
        }
        Ok(kind as u8)
    }

    /// The input wires that the first output starts with, and the slots of its rest. The outputs are the last wires.
    fn result(&self, header: &Header) -> Result<(Range<usize>, Vec<Slot>)> {
        let start = header.wires - header.outputs.iter().sum::<usize>();
        if let Some(wire) = (start.max(self.input_wires)..header.wires).find(|&wire| self.slots.get(wire) == UNWRITTEN)
        {
            let cause = format!("the header counts {} wires, but output wire {wire} is never written", header.wires);
            return Err(at_line(header.counts_line, Code::InvalidArgument, &cause));
        }
        let end = start + header.outputs[0];
        let first_written = self.input_wires.clamp(start, end);
        Ok((start..first_written, (first_written..end).map(|wire| self.slots.get(wire)).collect()))
    }

    fn slot(&mut self, wire: usize) -> Slot {
        if wire < self.input_wires && self.slots.get(wire) == UNWRITTEN {
            let argument = self.input_starts.partition_point(|&start| start <= wire) - 1;
            self.slots.set(wire, self.steps.len() as Slot);
            self.steps
                .push(Step::Input { argument: argument as u32, bit: (wire - self.input_starts[argument]) as u32 });
        }
        self.slots.get(wire)
    }

    fn read(&mut self, wire: u32, lines: &Lines) -> Result<Slot> {
        match self.slot(self.existing(wire, lines)?) {
            UNWRITTEN => Err(lines.error(&format!("wire {wire} is read before it is written"))),
            slot => Ok(slot),
        }
    }

    fn compute(&mut self, wire: u32, step: Step, lines: &Lines) -> Result<()> {
        self.steps.push(step);
        self.write(wire, self.steps.len() as Slot - 1, lines)
    }

    fn write(&mut self, wire: u32, slot: Slot, lines: &Lines) -> Result<()> {
        let wire = self.existing(wire, lines)?;
        if wire < self.input_wires {
            return Err(lines.error(&format!("wire {wire} is an input, so no gate may write it")));
        }
        if self.slots.get(wire) != UNWRITTEN {
            return Err(lines.error(&format!("wire {wire} is written twice")));
        }
        self.slots.set(wire, slot);
        Ok(())
    }

    fn existing(&self, wire: u32, lines: &Lines) -> Result<usize> {
        if (wire as usize) < self.wires {
            return Ok(wire as usize);
        }
        Err(lines.error(&format!("wire {wire} is past the {} wires that the header counts", self.wires)))
    }
}
