//! The patterns as a trie of symbols, from which the automaton is made.

use foldhash::HashMap;

use super::prefilter::hash;

/// The bit of `Symbol::bit` that all bytes of stems share.
pub(super) const STEM_BIT: u32 = 1;

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Symbol {
    pub code: u64,
    /// Whether white space comes before it.
    pub spaced: bool,
    /// Whether it is a byte of a stem, and not a whole unit.
    pub in_stem: bool,
}

impl Symbol {
    /// One of 32 bits. A node's summary of its children spares most searches for one that it lacks.
    #[inline(always)]
    pub fn bit(self) -> u32 {
        match self.in_stem {
            true => STEM_BIT,
            false => 1 << (hash(self.code) >> 59).max(1),
        }
    }
}

#[derive(Default)]
pub(super) struct Node {
    pub parent: u32,
    pub symbol: Symbol,
    pub depth: u32,
    /// The bits of its children's symbols.
    pub children: u32,
    /// The last pattern that ends here.
    pub pattern: Option<u32>,
}

pub(super) struct Trie<T> {
    /// The root is the first.
    pub nodes: Vec<Node>,
    /// Each with the one before it that ends at the same node.
    pub patterns: Vec<(T, Option<u32>)>,
    edges: HashMap<(u32, Symbol), u32>,
}

impl<T> Trie<T> {
    pub fn new() -> Self {
        Self {
            nodes: vec![Node::default()],
            patterns: Vec::new(),
            edges: HashMap::default(),
        }
    }

    pub fn insert(&mut self, symbols: &[Symbol], pattern: T) {
        let mut parent = 0;
        for (depth, &(mut symbol)) in (1..).zip(symbols) {
            symbol.spaced &= parent != 0;
            parent = *self.edges.entry((parent, symbol)).or_insert_with(|| {
                self.nodes[parent as usize].children |= symbol.bit();
                self.nodes.push(Node {
                    parent,
                    symbol,
                    depth,
                    ..Node::default()
                });
                self.nodes.len() as u32 - 1
            });
        }
        let number = self.patterns.len() as u32;
        let earlier = self.nodes[parent as usize].pattern.replace(number);
        self.patterns.push((pattern, earlier));
    }
}
