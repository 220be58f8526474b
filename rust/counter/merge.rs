//! Byte-pair merging: join the neighbours that make the lowest rank, leftmost first, until none do.

use std::collections::BTreeMap;

use super::block::{below, bits};
use super::data::{NO_RANK, Rank};
use super::pairs::Pairs;
use super::vocabulary::Vocabulary;

const PLACES: usize = 64;
/// The first and the last place stay empty, so that every part has two neighbours.
const MOST_PARTS: usize = PLACES - 2;
const NO_CANDIDATE: u32 = candidate(NO_RANK, 0);

/// Orders merges by rank and then by place.
const fn candidate(rank: Rank, place: usize) -> u32 {
    rank * PLACES as u32 + place as u32
}

/// The merging of a short span. Each step asks memory for what the next one needs.
#[derive(Clone, Copy)]
pub struct Merge {
    parts: [Rank; PLACES],
    /// What merging each part with the next would give.
    candidates: [u32; PLACES],
    /// A bit for each place that has not been merged into the one before.
    live: u64,
    /// A bit for each candidate that is still to be looked up.
    stale: u64,
    count: usize,
}

impl Merge {
    pub const EMPTY: Self = Self {
        parts: [NO_RANK; PLACES],
        candidates: [NO_CANDIDATE; PLACES],
        live: u64::MAX,
        stale: 0,
        count: 0,
    };

    /// Fills an empty merge with `span`, and says whether that fits.
    #[inline(always)]
    pub fn start(&mut self, vocabulary: &Vocabulary, span: &str) -> bool {
        let pairs = &vocabulary.pairs;
        let (mut count, mut last) = (0, NO_RANK);
        if span.len() <= MOST_PARTS && span.is_ascii() {
            for byte in span.bytes() {
                let part = vocabulary.byte_token(byte);
                self.candidates[count] = candidate(pairs.merged_bytes(last, part), count);
                (count, last) = (count + 1, part);
                self.parts[count] = part;
            }
        } else {
            vocabulary.first_parts(span, |part| {
                pairs.prefetch(last, part);
                (count, last) = (count + 1, part);
                self.parts[count.min(MOST_PARTS)] = part;
            });
            self.stale = below(count.min(MOST_PARTS) as u32) & !1;
        }
        self.count = count;
        count <= MOST_PARTS
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// Makes the best merge, and says whether there was one.
    #[inline(always)]
    pub fn step(&mut self, pairs: &Pairs) -> bool {
        for at in bits(self.stale) {
            let rank = pairs.merged(self.parts[at], self.parts[self.after(at)]);
            self.candidates[at] = candidate(rank, at);
        }
        let best = self.candidates.iter().fold(NO_CANDIDATE, |a, &b| a.min(b));
        if best == NO_CANDIDATE {
            return false;
        }
        let (rank, at) = (best / PLACES as u32, best as usize % PLACES);
        let (before, absorbed) = (
            (self.live & below(at as u32) | 1).ilog2() as usize,
            self.after(at),
        );
        self.parts[at] = rank;
        self.candidates[absorbed] = NO_CANDIDATE;
        self.live ^= 1 << absorbed;
        self.count -= 1;
        self.stale = 1 << before | 1 << at;
        pairs.prefetch(self.parts[before], rank);
        pairs.prefetch(rank, self.parts[self.after(at)]);
        true
    }

    #[inline(always)]
    fn after(&self, at: usize) -> usize {
        (self.live & !1 << at).trailing_zeros() as usize % PLACES
    }
}

/// The tokens of a span of any length, in linear time.
///
/// A merge only makes pairs of higher rank than its own, so one sweep through the ranks does it all.
pub fn merge_many(vocabulary: &Vocabulary, span: &str) -> usize {
    let (pairs, mut parts) = (&vocabulary.pairs, Vec::new());
    vocabulary.first_parts(span, |part| parts.push(part));
    let mut count = parts.len();
    // A part's width is kept at its first and its last place. No token is longer than 255 bytes.
    let mut widths = vec![1u8; count];
    let mut queues = BTreeMap::<Rank, Vec<usize>>::new();
    let merged_at = |parts: &[Rank], widths: &[u8], at: usize| {
        let right = parts.get(at + usize::from(widths[at]));
        right.map_or(NO_RANK, |&right| pairs.merged(parts[at], right))
    };
    let enqueue = |queues: &mut BTreeMap<Rank, Vec<usize>>, rank, at| {
        if rank != NO_RANK {
            queues.entry(rank).or_default().push(at);
        }
    };
    for at in 0..count {
        enqueue(&mut queues, merged_at(&parts, &widths, at), at);
    }
    while let Some((rank, mut places)) = queues.pop_first() {
        // Places arrive in at most three sorted runs: at the start, and in the turn of either token.
        places.sort();
        for at in places {
            if merged_at(&parts, &widths, at) != rank {
                continue;
            }
            let absorbed = at + usize::from(widths[at]);
            let width = widths[at] + widths[absorbed];
            (parts[at], parts[absorbed]) = (rank, NO_RANK);
            (widths[at], widths[at + usize::from(width) - 1]) = (width, width);
            count -= 1;
            if at > 0 {
                let before = at - usize::from(widths[at - 1]);
                enqueue(&mut queues, merged_at(&parts, &widths, before), before);
            }
            enqueue(&mut queues, merged_at(&parts, &widths, at), at);
        }
    }
    count
}
