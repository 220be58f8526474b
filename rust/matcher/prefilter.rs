//! Says where a pattern may start, so that the automaton skips most of a message unread.
//!
//! A pattern is known by the hashes of its first few units. Both tests below run without branches,
//! because whether a word opens a pattern is more than a processor can predict.

use super::folded::{Folded, Head};

/// How many units of a pattern the filter knows, white space aside.
pub(super) const DEPTH: usize = 3;

pub(super) fn hash(value: u64) -> u64 {
    value.wrapping_mul(0x9E37_79B9_7F4A_7C15)
}

fn extend(chain: u64, head: Head) -> u64 {
    hash(chain.rotate_right(29) ^ head.hash)
}

fn stem_hash(eight_bytes: u64, len: usize) -> u64 {
    hash(eight_bytes & u64::MAX >> (64 - 8 * len))
}

/// A Bloom filter that sets one bit for each hash.
struct Bloom {
    words: Vec<u64>,
    shift: u32,
}

impl Bloom {
    fn new(hashes: &[u64]) -> Self {
        let bits = (128 * hashes.len())
            .next_power_of_two()
            .clamp(1 << 14, 1 << 23);
        let mut bloom = Self {
            words: vec![0; bits / 64],
            shift: 64 - bits.ilog2(),
        };
        for hash in hashes {
            let bit = (hash >> bloom.shift) as usize;
            bloom.words[bit / 64] |= 1 << (bit % 64);
        }
        bloom
    }

    #[inline(always)]
    fn contains(&self, hash: u64) -> bool {
        let bit = (hash >> self.shift) as usize;
        self.words[bit / 64] >> (bit % 64) & 1 == 1
    }
}

#[derive(Default)]
pub(super) struct Builder {
    firsts: Vec<u64>,
    chains: Vec<u64>,
    /// The first eight bytes and the length of each pattern that is a part of one unit.
    stems: Vec<(u64, usize)>,
}

impl Builder {
    pub fn add(&mut self, spelling: &Folded, is_prefix: bool) {
        let heads = spelling.heads();
        let whole = heads.len() - usize::from(is_prefix);
        match heads[..whole.min(DEPTH)].split_first() {
            Some((first, rest)) => {
                self.firsts.push(first.hash);
                self.chains.push(
                    rest.iter()
                        .fold(first.hash, |chain, &head| extend(chain, head)),
                );
            }
            None => self
                .stems
                .push((spelling.eight_bytes(0), spelling.unit(0).end.min(8))),
        }
    }

    pub fn build(mut self) -> Prefilter {
        self.firsts.sort_unstable();
        self.firsts.dedup();
        let stems = self.stems.iter().map(|&(_, len)| len).min().map(|len| {
            let hashes: Vec<u64> = self
                .stems
                .iter()
                .map(|&(bytes, _)| stem_hash(bytes, len))
                .collect();
            (Bloom::new(&hashes), len)
        });
        Prefilter {
            firsts: Bloom::new(&self.firsts),
            chains: Bloom::new(&self.chains),
            stems,
        }
    }
}

pub(super) struct Prefilter {
    firsts: Bloom,
    chains: Bloom,
    /// Stems are known by as many bytes as the shortest has.
    stems: Option<(Bloom, usize)>,
}

impl Prefilter {
    /// For each 64 heads, the index of the first, and a bit for each at which a pattern may start.
    #[inline]
    pub fn candidates(&self, text: &Folded) -> impl Iterator<Item = (usize, u64)> {
        let all = text.heads();
        all.chunks(64).enumerate().map(move |(index, heads)| {
            let mut candidates = 0;
            for bit in ones(mask(heads, |head| self.firsts.contains(head.hash))) {
                let mut chain = heads[bit].hash;
                let mut found = self.chains.contains(chain);
                for ahead in 1..DEPTH {
                    chain = extend(chain, all[(index * 64 + bit + ahead).min(all.len() - 1)]);
                    found |= self.chains.contains(chain);
                }
                candidates |= u64::from(found) << bit;
            }
            if let Some((stems, len)) = &self.stems {
                candidates |= mask(heads, |head| {
                    stems.contains(stem_hash(text.eight_bytes(head.start), *len))
                });
            }
            (index * 64, candidates)
        })
    }
}

/// One bit for each of up to 64 heads, the first lowest.
#[inline(always)]
fn mask(heads: &[Head], test: impl Fn(&Head) -> bool) -> u64 {
    heads
        .iter()
        .rev()
        .fold(0, |mask, head| mask << 1 | u64::from(test(head)))
}

/// The places of the bits that are set, lowest first.
#[inline(always)]
pub(super) fn ones(mut bits: u64) -> impl Iterator<Item = usize> {
    (0..bits.count_ones()).map(move |_| {
        let bit = bits.trailing_zeros() as usize % 64;
        bits &= bits.wrapping_sub(1);
        bit
    })
}
