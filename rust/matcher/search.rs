//! The one pass over a message: the automaton reads it a unit at a time, wherever the prefilter
//! says that a pattern may start.
//!
//! A pattern whose last word may go on has that stem spelt out, one symbol a byte. Those branches
//! of the automaton are only looked down; the pass itself always moves on by the whole unit.

use std::ops::Range;

use foldhash::HashMap;

use super::automaton::{Automaton, ROOT, Step};
use super::folded::Folded;
use super::prefilter::{self, Prefilter, ones};
use super::trie::{Symbol, Trie};

/// A unit of up to eight bytes is its own code. No unit starts with a control character, so other
/// codes have one of these as their lowest byte.
const LONG_UNIT: u64 = 0;
const STEM_START: u64 = 1;
const STEM_BYTE: u64 = 2;
const UNKNOWN: u64 = 3;

/// `long` gives the code of a unit that is too long to be its own.
#[inline(always)]
fn unit_symbol(text: &Folded, unit: Range<usize>, long: impl FnOnce(&[u8]) -> u64) -> Symbol {
    Symbol {
        spaced: text.is_space(unit.start.wrapping_sub(1)),
        in_stem: false,
        code: match unit.len() {
            len @ ..=8 => text.eight_bytes(unit.start) & u64::MAX >> (64 - 8 * len),
            _ => long(&text.bytes()[unit]),
        },
    }
}

fn stem_symbols(text: &Folded, unit: Range<usize>) -> impl Iterator<Item = Symbol> {
    let spaced = text.is_space(unit.start.wrapping_sub(1));
    (0..)
        .zip(&text.bytes()[unit])
        .map(move |(place, &byte)| Symbol {
            code: u64::from(byte) << 8 | if place == 0 { STEM_START } else { STEM_BYTE },
            spaced: spaced && place == 0,
            in_stem: true,
        })
}

struct Pattern<T> {
    value: T,
    /// How many units come before its last, white space aside.
    lead: u32,
    ends_in_space: bool,
}

pub(super) struct Builder<T> {
    trie: Trie<Pattern<T>>,
    long_units: HashMap<Box<[u8]>, u64>,
    prefilter: prefilter::Builder,
    has_stems: bool,
}

impl<T> Builder<T> {
    pub fn new() -> Self {
        Self {
            trie: Trie::new(),
            long_units: HashMap::default(),
            prefilter: prefilter::Builder::default(),
            has_stems: false,
        }
    }

    /// `spelling` must not be empty or start with white space.
    pub fn add(&mut self, spelling: &Folded, is_prefix: bool, value: T) {
        let lead = spelling.heads().len() - 1;
        let ends_in_space = spelling.is_space(spelling.bytes().len() - 1);
        let has_stem = is_prefix && !ends_in_space;
        let mut symbols = Vec::new();
        for (index, head) in spelling.heads().iter().enumerate() {
            let unit = spelling.unit(head.start);
            if has_stem && index == lead {
                symbols.extend(stem_symbols(spelling, unit));
            } else {
                symbols.push(unit_symbol(spelling, unit, |bytes| {
                    let unused = (self.long_units.len() as u64) << 8 | LONG_UNIT;
                    *self.long_units.entry(bytes.into()).or_insert(unused)
                }));
            }
        }
        let pattern = Pattern {
            value,
            lead: lead as u32,
            ends_in_space,
        };
        self.trie.insert(&symbols, pattern);
        self.prefilter.add(spelling, has_stem);
        self.has_stems |= has_stem;
    }

    pub fn build(self) -> Searcher<T> {
        Searcher {
            automaton: Automaton::new(self.trie),
            long_units: self.long_units,
            prefilter: self.prefilter.build(),
            has_stems: self.has_stems,
        }
    }
}

/// A step that ends a pattern, with the unit that it read.
struct Arrival {
    step: Step,
    head: usize,
    end: usize,
}

pub(super) struct Searcher<T> {
    automaton: Automaton<Pattern<T>>,
    long_units: HashMap<Box<[u8]>, u64>,
    prefilter: Prefilter,
    has_stems: bool,
}

impl<T: Copy> Searcher<T> {
    /// Every occurrence of every pattern, overlaps included: its value, and the bytes that it covers.
    #[inline]
    pub fn search(&self, text: &Folded) -> Vec<(T, Range<usize>)> {
        // The patterns are read in a loop of their own, in which the cache misses overlap.
        let arrivals = self.arrivals(text);
        let mut found = Vec::with_capacity(2 * arrivals.len());
        for Arrival { step, head, end } in arrivals {
            for pattern in self.automaton.patterns(step) {
                let end = match pattern.ends_in_space {
                    true if text.is_space(end) => text.unit(end).end,
                    // "can't" does not hold the word "can".
                    false if !text.bytes()[end - 1..].starts_with(b"n't") => end,
                    _ => continue,
                };
                let start = text.heads()[head - pattern.lead as usize].start;
                found.push((pattern.value, start..end));
            }
        }
        found
    }

    #[inline]
    fn arrivals(&self, text: &Folded) -> Vec<Arrival> {
        let mut arrivals = Vec::new();
        let mut read_to = 0;
        for (base, candidates) in self.prefilter.candidates(text) {
            let heads = || ones(candidates).map(|bit| base + bit);
            if self.automaton.is_large() {
                for head in heads() {
                    self.automaton
                        .preload(text.heads()[head..].iter().map(|head| head.hash));
                }
            }
            for head in heads() {
                if head >= read_to {
                    read_to = self.run(text, head, &mut arrivals);
                }
            }
        }
        arrivals
    }

    /// Feeds the automaton from `head` until no pattern is under way, and returns the first head not read.
    #[inline(never)]
    fn run(&self, text: &Folded, mut head: usize, arrivals: &mut Vec<Arrival>) -> usize {
        let mut state = ROOT;
        loop {
            let unit = text.unit(text.heads()[head].start);
            let mut report = |step: Step| {
                if step.ends_a_pattern() {
                    arrivals.push(Arrival {
                        step,
                        head,
                        end: unit.end,
                    });
                }
            };
            if self.has_stems {
                let mut branch = state;
                for symbol in stem_symbols(text, unit.clone()) {
                    let step = self.automaton.step(branch, symbol);
                    report(step);
                    branch = step.state;
                    if branch == ROOT {
                        break;
                    }
                }
            }
            let symbol = unit_symbol(text, unit.clone(), |bytes| {
                self.long_units.get(bytes).copied().unwrap_or(UNKNOWN)
            });
            let step = self.automaton.step(state, symbol);
            report(step);
            (state, head) = (step.state, head + 1);
            if state == ROOT || head == text.heads().len() {
                return head;
            }
        }
    }
}
