//! Byte-pair merging: join the neighbours that make the lowest rank, leftmost first, until none do.

use std::collections::BTreeMap;
use std::hint::select_unpredictable;

use super::ascii::{BLOCK, Window};
use super::block::{below, bits};
use super::data::{NO_RANK, Rank};
use super::pairs::Pairs;
use super::vocabulary::Vocabulary;

const NO_CANDIDATE: u32 = candidate(NO_RANK, 0);
/// Few tokens are made of more first parts than this.
const SCOUTED_PARTS: usize = 8;

/// Orders merges by rank and then by place.
const fn candidate(rank: Rank, place: usize) -> u32 {
    rank * BLOCK as u32 + place as u32
}

/// The merging of a short span. Each step asks memory for what the next one needs.
///
/// A part's place is that of its first byte. The span starts at place 1 and has an empty part on
/// both sides, so that each real part has two neighbours.
#[derive(Clone, Copy)]
pub struct Merge {
    bytes: Window,
    parts: [Rank; BLOCK],
    /// What merging each part with the next would give. While stale, it is `NO_CANDIDATE` plus the
    /// bucket that will tell.
    candidates: [u32; BLOCK],
    /// A bit for each place where a part starts.
    live: u64,
    /// A bit for each candidate that is still to be looked up.
    stale: u64,
}

impl Merge {
    pub const EMPTY: Self = Self {
        bytes: [0; _],
        parts: [NO_RANK; _],
        candidates: [NO_CANDIDATE; _],
        live: 0,
        stale: 0,
    };

    /// Fills an empty merge with the first `length` bytes of `text`.
    #[inline(always)]
    pub fn start(&mut self, vocabulary: &Vocabulary, text: &[u8], length: usize) {
        let (pairs, span, end) = (&vocabulary.pairs, &text[..length], length + 1);
        self.bytes[1..][..text.len()].copy_from_slice(text);
        if span.is_ascii() {
            let mut last = 0;
            for (at, &byte) in (1..BLOCK).zip(span) {
                self.parts[at] = vocabulary.byte_token(byte);
                self.candidates[at - 1] = candidate(pairs.merged_ascii(last, byte), at - 1);
                last = byte;
            }
            self.candidates[0] = NO_CANDIDATE;
            self.live = below(end as u32 + 1);
        } else {
            let span = str::from_utf8(span).expect("spans are whole characters");
            self.live = 1 | 1 << end;
            vocabulary.first_parts(span, |offset, part| {
                self.parts[(offset + 1) % BLOCK] = part;
                self.live |= 2 << offset;
            });
            bits(self.live & below(end as u32) & !1).for_each(|at| self.request(pairs, at));
        }
    }

    pub fn padded_span(&self) -> &[u8] {
        &self.bytes[1..]
    }

    pub fn span(&self) -> &[u8] {
        &self.bytes[1..self.live.ilog2() as usize]
    }

    pub fn count(&self) -> usize {
        self.live.count_ones() as usize - 2
    }

    /// Asks memory for nearly all that any later step can need. That is wasteful, but a merge with
    /// nothing to do in between then waits once and not at every step.
    #[inline(always)]
    pub fn scout(&self, pairs: &Pairs) {
        let end = self.live.ilog2() as usize;
        let mut edges = self.live & !1;
        while edges.count_ones() > 3 {
            let start = edges.trailing_zeros() as usize;
            edges &= edges - 1;
            let mut ends = edges & (edges - 1);
            for _ in 2..SCOUTED_PARTS {
                ends &= ends.wrapping_sub(1);
                let end = end.min(ends.trailing_zeros() as usize);
                pairs.prefetch(Pairs::bucket(&self.bytes[start % BLOCK..], end - start));
            }
        }
    }

    /// Makes the best merge, and says whether there was one.
    #[inline(always)]
    pub fn step(&mut self, pairs: &Pairs) -> bool {
        let mut best = self.candidates.iter().fold(NO_CANDIDATE, |a, &b| a.min(b));
        for at in bits(std::mem::take(&mut self.stale)) {
            let rank = pairs.merged(
                self.candidates[at] - NO_CANDIDATE,
                self.parts[at],
                self.parts[self.after(at)],
            );
            self.candidates[at] = candidate(rank, at);
            best = best.min(self.candidates[at]);
        }
        if best == NO_CANDIDATE {
            return false;
        }
        let (rank, at) = (best / BLOCK as u32, best as usize % BLOCK);
        let before = (self.live & below(at as u32) | 1).ilog2() as usize;
        let absorbed = self.after(at);
        self.parts[at] = rank;
        self.candidates[absorbed] = NO_CANDIDATE;
        self.live ^= 1 << absorbed;
        self.request(pairs, before);
        self.request(pairs, at);
        true
    }

    #[inline(always)]
    fn request(&mut self, pairs: &Pairs, at: usize) {
        let end = self.after(self.after(at));
        let bucket = Pairs::bucket(&self.bytes[at % BLOCK..], end.wrapping_sub(at));
        // An empty part merges with nothing, and any bucket can say so, best one that stays cached.
        let bucket = select_unpredictable((at == 0) | (end == 0), 0, bucket);
        pairs.prefetch(bucket);
        self.candidates[at % BLOCK] = NO_CANDIDATE + bucket;
        self.stale |= 1 << at;
    }

    /// The place of the next part, or 0 after the last.
    #[inline(always)]
    fn after(&self, at: usize) -> usize {
        (self.live & !1 << at).trailing_zeros() as usize % BLOCK
    }
}

/// The tokens of a span of any length, in linear time.
///
/// A merge only makes pairs of higher rank than its own, so one sweep through the ranks does it all.
pub fn merge_many(vocabulary: &Vocabulary, span: &str) -> usize {
    let mut chain = Chain {
        span: span.as_bytes(),
        pairs: &vocabulary.pairs,
        parts: vec![NO_RANK; span.len()],
    };
    let mut count = 0;
    vocabulary.first_parts(span, |at, part| {
        chain.parts[at] = part;
        count += 1;
    });
    let mut queues = BTreeMap::<Rank, Vec<usize>>::new();
    let enqueue = |queues: &mut BTreeMap<Rank, Vec<usize>>, chain: &Chain, at| {
        if let rank @ ..NO_RANK = chain.merged(at) {
            queues.entry(rank).or_default().push(at);
        }
    };
    (0..span.len()).for_each(|at| enqueue(&mut queues, &chain, at));
    while let Some((rank, mut places)) = queues.pop_first() {
        // Places arrive in at most three sorted runs: at the start, and in the turn of either token.
        places.sort();
        for at in places {
            if chain.merged(at) == rank {
                let absorbed = chain.after(at);
                (chain.parts[at], chain.parts[absorbed]) = (rank, NO_RANK);
                count -= 1;
                enqueue(&mut queues, &chain, chain.before(at));
                enqueue(&mut queues, &chain, at);
            }
        }
    }
    count
}

/// Each part sits at its first byte, with `NO_RANK` at its others. Tokens are short, so are the gaps.
struct Chain<'a> {
    span: &'a [u8],
    pairs: &'a Pairs,
    parts: Vec<Rank>,
}

impl Chain<'_> {
    /// The place of the part before, or past the end if there is none.
    fn before(&self, at: usize) -> usize {
        self.parts[..at]
            .iter()
            .rposition(|&part| part != NO_RANK)
            .unwrap_or(self.parts.len())
    }

    fn after(&self, at: usize) -> usize {
        at + 1
            + self.parts[at + 1..]
                .iter()
                .take_while(|&&part| part == NO_RANK)
                .count()
    }

    /// What the part at `at`, if there is one, makes with the next.
    fn merged(&self, at: usize) -> Rank {
        let Some(&left @ ..NO_RANK) = self.parts.get(at) else {
            return NO_RANK;
        };
        let middle = self.after(at);
        self.parts.get(middle).map_or(NO_RANK, |&right| {
            self.pairs.merged(
                Pairs::bucket(&self.span[at..], self.after(middle) - at),
                left,
                right,
            )
        })
    }
}
