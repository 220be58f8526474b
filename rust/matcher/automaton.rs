//! An Aho-Corasick automaton whose symbols are whole units.
//!
//! With many patterns, the time goes to cache misses. So it takes one step a word, not one a letter,
//! and its states are the slots of a hash table: a state sits where its parent and its symbol hash
//! to, with all that a step needs. That also tells, without reading memory, which states a text is
//! likely to visit.

use super::prefilter::{DEPTH, hash};
use super::trie::{STEM_BIT, Symbol, Trie};

pub(super) type State = u32;
pub(super) const ROOT: State = 0;
const NONE: u32 = u32::MAX;

/// A table of more slots than this outgrows a processor's nearer caches.
const CACHED_SLOTS: usize = 1 << 15;

/// Where a symbol leads.
#[derive(Clone, Copy)]
pub(super) struct Step {
    /// The longest end of what was read that can still grow into a pattern.
    pub state: State,
    first_pattern: u32,
}

impl Step {
    pub fn ends_a_pattern(self) -> bool {
        self.first_pattern != NONE
    }
}

const NOWHERE: Step = Step {
    state: ROOT,
    first_pattern: NONE,
};

#[derive(Clone, Copy)]
#[repr(align(32))]
struct Slot {
    code: u64,
    /// See `origin`. `NONE` in a free slot.
    origin: u32,
    /// The bits of its children's symbols.
    children: u32,
    step: Step,
    /// Its longest suffix that goes on with whole units, and its longest that goes on with a stem.
    /// Looking for stems at each word thus never walks the suffixes of a long phrase that has none.
    fallbacks: [State; 2],
}

const FREE: Slot = Slot {
    code: 0,
    origin: NONE,
    children: 0,
    step: NOWHERE,
    fallbacks: [ROOT; 2],
};

/// The parent, and whether white space follows it. Before a whole pattern, that makes no difference.
#[inline(always)]
fn origin(parent: State, symbol: Symbol) -> u32 {
    parent << 1 | u32::from(symbol.spaced && parent != ROOT)
}

pub(super) struct Automaton<T> {
    slots: Vec<Slot>,
    /// Each with the next that ends wherever it does.
    patterns: Vec<(T, Option<u32>)>,
}

impl<T> Automaton<T> {
    pub fn new(trie: Trie<T>) -> Self {
        let Trie {
            nodes, patterns, ..
        } = trie;
        let size = 2 * nodes.len() + 256;
        assert!(size < 1 << 31, "too many patterns");
        let mut automaton = Self {
            slots: vec![FREE; size],
            patterns,
        };
        automaton.slots[ROOT as usize] = Slot {
            origin: NONE - 1,
            children: nodes[0].children,
            ..FREE
        };
        // Shallow nodes go first: they are the suffixes of the deeper ones, and the most visited.
        let mut order: Vec<usize> = (1..nodes.len()).collect();
        order.sort_by_cached_key(|&index| nodes[index].depth);
        let mut states = vec![ROOT; nodes.len()];
        for index in order {
            let node = &nodes[index];
            let parent = states[node.parent as usize];
            states[index] = automaton.add(parent, node.symbol, node.children, node.pattern);
        }
        automaton
    }

    fn add(&mut self, parent: State, symbol: Symbol, children: u32, pattern: Option<u32>) -> State {
        let suffix = match parent {
            ROOT => NOWHERE,
            _ => self.step(self.slots[parent as usize].fallback(symbol), symbol),
        };
        let longest = &self.slots[suffix.state as usize];
        let mut fallbacks = longest.fallbacks;
        for (fallback, bits) in fallbacks.iter_mut().zip([!STEM_BIT, STEM_BIT]) {
            if longest.children & bits != 0 {
                *fallback = suffix.state;
            }
        }
        if let Some(last) =
            std::iter::successors(pattern, |&at| self.patterns[at as usize].1).last()
        {
            self.patterns[last as usize].1 =
                suffix.ends_a_pattern().then_some(suffix.first_pattern);
        }
        let state = self.probe(parent, symbol) as State;
        self.slots[state as usize] = Slot {
            code: symbol.code,
            origin: origin(parent, symbol),
            children,
            step: Step {
                state: if children == 0 { suffix.state } else { state },
                first_pattern: pattern.unwrap_or(suffix.first_pattern),
            },
            fallbacks,
        };
        state
    }

    #[inline(always)]
    pub fn step(&self, mut state: State, symbol: Symbol) -> Step {
        loop {
            let slot = &self.slots[state as usize];
            if slot.children & symbol.bit() != 0 {
                let child = &self.slots[self.probe(state, symbol)];
                if child.origin != NONE {
                    return child.step;
                }
            }
            if state == ROOT {
                return NOWHERE;
            }
            state = slot.fallback(symbol);
        }
    }

    /// All the patterns that end with `step`.
    #[inline(always)]
    pub fn patterns(&self, step: Step) -> impl Iterator<Item = &T> {
        let first = self.patterns.get(step.first_pattern as usize);
        std::iter::successors(first, |(_, next)| Some(&self.patterns[(*next)? as usize]))
            .map(|(pattern, _)| pattern)
    }

    pub fn is_large(&self) -> bool {
        self.slots.len() > CACHED_SLOTS
    }

    /// Loads the likely states of a path, given the hashes of its codes. No load waits for another,
    /// so their cache misses overlap, as those of `step` cannot.
    #[inline(always)]
    pub fn preload(&self, hashes: impl Iterator<Item = u64>) {
        let mut state = ROOT;
        for hash in hashes.take(DEPTH) {
            state = self.home(state, hash) as State;
            crate::cpu::prefetch(&self.slots[state as usize]);
        }
    }

    #[inline(always)]
    fn home(&self, parent: State, code_hash: u64) -> usize {
        let mixed = hash(code_hash.rotate_left(32) ^ u64::from(parent));
        (((mixed >> 32) * self.slots.len() as u64) >> 32) as usize
    }

    /// The slot of a child, or the free one where it would go.
    #[inline(always)]
    fn probe(&self, parent: State, symbol: Symbol) -> usize {
        let key = (symbol.code, origin(parent, symbol));
        let mut index = self.home(parent, hash(symbol.code));
        loop {
            let slot = &self.slots[index];
            if (slot.code, slot.origin) == key || slot.origin == NONE {
                return index;
            }
            index = if index + 1 == self.slots.len() {
                0
            } else {
                index + 1
            };
        }
    }
}

impl Slot {
    #[inline(always)]
    fn fallback(&self, symbol: Symbol) -> State {
        self.fallbacks[usize::from(symbol.in_stem)]
    }
}
