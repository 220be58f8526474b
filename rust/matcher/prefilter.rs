//! Says where a term may start, so that the automaton skips most words unread.

use super::folded::Folded;

/// The first bytes of a unit, up to eight, as a number.
fn key(eight_bytes: u64, len: usize) -> u64 {
    eight_bytes & u64::MAX >> (64 - 8 * len)
}

/// A Bloom filter of the units that open a term.
pub(super) struct Prefilter {
    bits: Vec<u64>,
    /// The shortest term that is a part of one unit. All of those are known by so many bytes.
    stem_len: Option<usize>,
}

/// The first unit of a spelling.
pub(super) struct Opening {
    eight_bytes: u64,
    len: usize,
    is_stem: bool,
}

impl Opening {
    pub fn new(spelling: &Folded, is_prefix: bool) -> Self {
        let (_, end) = spelling.unit(0);
        Self {
            eight_bytes: spelling.eight_bytes(0),
            len: end.min(8),
            is_stem: is_prefix && end == spelling.bytes().len(),
        }
    }
}

impl Prefilter {
    pub fn new(openings: &[Opening]) -> Self {
        let stems = openings.iter().filter(|opening| opening.is_stem);
        let mut filter = Self {
            bits: vec![0; (openings.len() / 4).next_power_of_two().max(512)],
            stem_len: stems.map(|stem| stem.len).min(),
        };
        for opening in openings {
            let len = filter
                .stem_len
                .filter(|_| opening.is_stem)
                .unwrap_or(opening.len);
            let (index, bits) = filter.slot(key(opening.eight_bytes, len));
            filter.bits[index] |= bits;
        }
        filter
    }

    #[inline]
    fn slot(&self, key: u64) -> (usize, u64) {
        let hash = (key ^ key >> 29).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        (
            (hash >> 32) as usize & (self.bits.len() - 1),
            1 << (hash >> 58),
        )
    }

    #[inline]
    fn contains(&self, key: u64) -> bool {
        let (index, bits) = self.slot(key);
        self.bits[index] & bits != 0
    }

    /// Calls `visit` with each offset at which a term may start, in order.
    #[inline]
    pub fn for_each_candidate(&self, text: &Folded, mut visit: impl FnMut(usize)) {
        let blocks = text.blocks();
        for (index, block) in blocks.iter().enumerate() {
            let following = blocks.get(index + 1).map_or(0, |next| next.edges);
            let edges = (u128::from(following) << 64 | u128::from(block.edges)) >> 1;
            let mut heads = block.heads;
            while heads != 0 {
                let bit = heads.trailing_zeros() as usize % 64;
                heads &= heads - 1;
                let start = index * 64 + bit;
                let len = ((edges >> bit) as u32 | 0x80).trailing_zeros() as usize + 1;
                let bytes = text.eight_bytes(start);
                if self.contains(key(bytes, len))
                    || self
                        .stem_len
                        .is_some_and(|len| self.contains(key(bytes, len)))
                {
                    visit(start);
                }
            }
        }
    }
}
