//! The Aho-Corasick pass.
//!
//! The automaton is fed a byte that UTF-8 never uses at each edge between units, and its patterns
//! hold the same byte. It therefore reports only whole words, and is idle between candidates.

use aho_corasick::automaton::{Automaton, StateID};
use aho_corasick::dfa::DFA;
use aho_corasick::nfa::contiguous::NFA;
use aho_corasick::{Anchored, BuildError};

use super::folded::Folded;
use super::prefilter::{self, Prefilter};

const EDGE: u8 = 0xFF;
/// Beyond this many bytes of patterns a DFA outgrows the cache, and takes long to build.
const DFA_BYTES: usize = 100_000;

/// Collects patterns. They are numbered from zero in the order of `add`.
#[derive(Default)]
pub(super) struct Builder {
    bytes: Vec<u8>,
    ends: Vec<usize>,
    prefilter: prefilter::Builder,
}

impl Builder {
    /// Returns the number of units in `spelling`, which must start with one that is not white space.
    pub fn add(&mut self, spelling: &Folded, is_prefix: bool) -> u32 {
        let (mut start, mut units) = (0, 0);
        while start < spelling.bytes().len() {
            let (unit, end) = spelling.unit(start);
            self.bytes.push(EDGE);
            self.bytes.extend_from_slice(unit);
            (start, units) = (end, units + 1);
        }
        if !is_prefix {
            self.bytes.push(EDGE);
        }
        self.ends.push(self.bytes.len());
        self.prefilter.add(spelling, is_prefix);
        units
    }

    pub fn build(self) -> Result<Searcher, BuildError> {
        let starts = std::iter::once(&0).chain(&self.ends);
        let patterns = starts
            .zip(&self.ends)
            .map(|(&start, &end)| &self.bytes[start..end]);
        let engine = if self.bytes.len() <= DFA_BYTES {
            Engine::Small(DFA::builder().prefilter(false).build(patterns)?)
        } else {
            Engine::Large(
                NFA::builder()
                    .prefilter(false)
                    .dense_depth(4)
                    .build(patterns)?,
            )
        };
        Ok(Searcher {
            engine,
            prefilter: self.prefilter.build(),
        })
    }
}

enum Engine {
    Small(DFA),
    Large(NFA),
}

pub(super) struct Searcher {
    engine: Engine,
    prefilter: Prefilter,
}

impl Searcher {
    /// Every occurrence of every pattern, overlaps included: its number and the end of its last unit.
    pub fn search(&self, text: &Folded, report: impl FnMut(usize, usize)) {
        match &self.engine {
            Engine::Small(dfa) => self.search_with(dfa, text, report),
            Engine::Large(nfa) => self.search_with(nfa, text, report),
        }
    }

    fn search_with(
        &self,
        automaton: &impl Automaton,
        text: &Folded,
        mut report: impl FnMut(usize, usize),
    ) {
        let root = automaton
            .start_state(Anchored::No)
            .expect("the automaton is unanchored");
        let mut read_to = 0;
        self.prefilter.for_each_candidate(text, |start| {
            if start >= read_to {
                read_to = run(automaton, root, text, start, &mut report);
            }
        });
    }
}

/// Feeds the automaton from `start` until no pattern is under way, and returns where that was.
#[inline(never)]
fn run(
    automaton: &impl Automaton,
    root: StateID,
    text: &Folded,
    mut start: usize,
    report: &mut impl FnMut(usize, usize),
) -> usize {
    let idle = automaton.next_state(Anchored::No, root, EDGE);
    let mut step = |state, byte, end: usize| {
        let state = automaton.next_state(Anchored::No, state, byte);
        // "can't" does not hold the word "can".
        if automaton.is_match(state) && !text.bytes()[end - 1..].starts_with(b"n't") {
            for index in 0..automaton.match_len(state) {
                report(automaton.match_pattern(state, index).as_usize(), end);
            }
        }
        state
    };
    let mut state = idle;
    loop {
        let (unit, end) = text.unit(start);
        for &byte in unit {
            state = step(state, byte, end);
            if state == root {
                return end;
            }
        }
        state = step(state, EDGE, end);
        if state == idle || end == text.bytes().len() {
            return end;
        }
        start = end;
    }
}
