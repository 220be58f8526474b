//! Fixed-size tables from a piece's bytes to its token count, shared by all threads without a lock.
//!
//! Each line is a sequence lock. A reader that meets a writer sees a miss, and a writer that meets
//! another gives up, so nothing ever waits and a fork cannot strand a lock.

use std::hint::select_unpredictable;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU64, fence};

use super::table::{MIX, Table, place};
use crate::cpu::prefetch;

/// A piece's bytes, inverted and padded with zeros. UTF-8 has no 0xFF, so this implies the length.
#[derive(Clone, Copy, PartialEq)]
pub struct Key<const WORDS: usize>([u64; WORDS]);

impl<const WORDS: usize> Key<WORDS> {
    pub const CAPACITY: usize = 8 * WORDS;

    /// The key of the first `length` bytes of `text`. It is quickest if `text` fills a whole key.
    #[inline(always)]
    pub fn new(text: &[u8], length: usize) -> Self {
        /// Any `256 - length` bytes in, the next `length` are all ones.
        static MASKS: [[u8; 256]; 2] = [[0xFF; 256], [0; 256]];

        let mut padded = [[0; 8]; WORDS];
        match text.get(..Self::CAPACITY) {
            Some(bytes) => padded.as_flattened_mut().copy_from_slice(bytes),
            None => padded.as_flattened_mut()[..length].copy_from_slice(&text[..length]),
        }
        let masks = MASKS.as_flattened()[256 - length..].as_chunks().0;
        Self(std::array::from_fn(|word| {
            !u64::from_ne_bytes(padded[word]) & u64::from_ne_bytes(masks[word])
        }))
    }

    /// The bytes that this is the key of, padded, and their length.
    #[inline(always)]
    pub fn bytes(&self) -> ([[u8; 8]; WORDS], usize) {
        let padding: u32 = self
            .0
            .iter()
            .map(|word| word.to_le().leading_zeros() / 8)
            .sum();
        (
            self.0.map(|word| (!word).to_ne_bytes()),
            Self::CAPACITY - padding as usize,
        )
    }

    /// The words folded into one, for `place`.
    #[inline(always)]
    pub fn digest(&self) -> u64 {
        let fold = |digest: u64, &word: &u64| digest.wrapping_mul(MIX).rotate_left(29) ^ word;
        let (first, second) = (self.0[0], self.0[1]);
        self.0[2..]
            .iter()
            .fold(first ^ second.rotate_left(29), fold)
    }
}

const COUNTS: u64 = u32::MAX as u64;
const WRITING: u64 = COUNTS + 1;

/// Starts at a line of the processor's cache, and for all but the longest keys is just that one.
#[repr(align(64))]
struct Line<const WORDS: usize, const WAYS: usize> {
    /// A byte for each key's count, and above `COUNTS` a version. During a write the version is odd
    /// and the counts are 0.
    header: AtomicU64,
    keys: [[AtomicU64; WORDS]; WAYS],
}

pub struct Cache<const WORDS: usize, const WAYS: usize, const LINES: usize>(
    Table<Line<WORDS, WAYS>, LINES>,
);

impl<const WORDS: usize, const WAYS: usize, const LINES: usize> Cache<WORDS, WAYS, LINES> {
    pub fn new() -> Self {
        Self(Table::new(|| Line {
            header: AtomicU64::new(0),
            keys: [const { [const { AtomicU64::new(0) }; WORDS] }; WAYS],
        }))
    }

    #[inline(always)]
    fn index(key: &Key<WORDS>) -> usize {
        place(key.digest(), LINES)
    }

    #[inline(always)]
    pub fn prefetch(&self, key: &Key<WORDS>) {
        prefetch(&self.0[Self::index(key)]);
    }

    #[inline(always)]
    pub fn get(&self, key: &Key<WORDS>) -> Option<usize> {
        let line = &self.0[Self::index(key)];
        let header = line.header.load(Acquire);
        let mut count = 0;
        for (way, stored) in line.keys.iter().enumerate() {
            let words = stored.iter().zip(key.0);
            let difference = words.fold(0, |sum, (stored, word)| sum | stored.load(Relaxed) ^ word);
            count = select_unpredictable(difference == 0, header >> (8 * way), count);
        }
        fence(Acquire);
        let count = usize::from(count as u8);
        (count != 0 && line.header.load(Relaxed) == header).then_some(count)
    }

    /// Stores a count in place of the line's oldest.
    pub fn insert(&self, key: &Key<WORDS>, count: u8) {
        let line = &self.0[Self::index(key)];
        let header = line.header.load(Relaxed) & !WRITING;
        let locked = header & !COUNTS | WRITING;
        if line
            .header
            .compare_exchange(header, locked, Acquire, Relaxed)
            .is_err()
        {
            return;
        }
        fence(Release);
        let mut incoming = key.0;
        for stored in &line.keys {
            for (stored, word) in stored.iter().zip(&mut incoming) {
                let outgoing = stored.load(Relaxed);
                stored.store(std::mem::replace(word, outgoing), Relaxed);
            }
        }
        let counts = (header << 8 | u64::from(count)) & COUNTS;
        line.header
            .store(locked.wrapping_add(WRITING) | counts, Release);
    }

    /// Stores a token if its line has room, behind those that came before it.
    #[inline]
    pub fn seed(&mut self, key: &Key<WORDS>) {
        let line = &mut self.0[Self::index(key)];
        let header = line.header.get_mut();
        let way = (*header << 1 | 1).ilog2().div_ceil(8) as usize;
        if let Some(stored) = line.keys.get_mut(way) {
            *stored = key.0.map(AtomicU64::new);
            *header |= 1 << (8 * way);
        }
    }
}
