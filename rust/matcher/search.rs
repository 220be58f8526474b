//! The Aho-Corasick pass.
//!
//! The automaton is fed a byte that UTF-8 never uses at each edge between units, and its patterns
//! hold the same byte. It therefore reports only whole words, and is idle between candidates.

use aho_corasick::automaton::{Automaton, StateID};
use aho_corasick::nfa::contiguous::NFA;
use aho_corasick::{Anchored, BuildError};

use super::folded::Folded;
use super::prefilter::{self, Prefilter};

const EDGE: u8 = 0xFF;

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
        // Behind the prefilter a DFA is no faster: it is many times the size, and so it misses the cache.
        let automaton = NFA::builder()
            .prefilter(false)
            .dense_depth(4)
            .build(patterns)?;
        let root = automaton
            .start_state(Anchored::No)
            .expect("an NFA has both kinds of start");
        let idle = automaton.next_state(Anchored::No, root, EDGE);
        Ok(Searcher {
            automaton,
            root,
            idle,
            prefilter: self.prefilter.build(),
        })
    }
}

pub(super) struct Searcher {
    automaton: NFA,
    /// No pattern is under way, inside a unit or at an edge.
    root: StateID,
    idle: StateID,
    prefilter: Prefilter,
}

impl Searcher {
    /// Reports every occurrence of every pattern, overlaps included: its number and the end of its last unit.
    pub fn search(&self, text: &Folded, mut report: impl FnMut(usize, usize)) {
        let mut read_to = 0;
        self.prefilter.for_each_candidate(text, |start| {
            if start >= read_to {
                read_to = self.run(text, start, &mut |state, end| {
                    // "can't" does not hold the word "can".
                    if !text.bytes()[end - 1..].starts_with(b"n't") {
                        for index in 0..self.automaton.match_len(state) {
                            report(self.automaton.match_pattern(state, index).as_usize(), end);
                        }
                    }
                });
            }
        });
    }

    /// Feeds the automaton from `start` until no pattern is under way, and returns where that was.
    #[inline(never)]
    fn run(
        &self,
        text: &Folded,
        mut start: usize,
        matched: &mut impl FnMut(StateID, usize),
    ) -> usize {
        let automaton = &self.automaton;
        let mut state = self.idle;
        loop {
            let (unit, end) = text.unit(start);
            for &byte in unit {
                state = automaton.next_state(Anchored::No, state, byte);
                if automaton.is_match(state) {
                    matched(state, end);
                } else if state == self.root {
                    return end;
                }
            }
            state = automaton.next_state(Anchored::No, state, EDGE);
            if automaton.is_match(state) {
                matched(state, end);
            }
            if state == self.idle || end == text.bytes().len() {
                return end;
            }
            start = end;
        }
    }
}
