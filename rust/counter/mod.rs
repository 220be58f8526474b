//! Exact byte-pair token counts.
//!
//! Text is split into pieces, 64 bytes at a time, and pieces are cut wherever no token can span two
//! characters. Nearly every span that results is found in a cache that starts out holding the
//! vocabulary, and only the rest are merged. Nothing grows with use.

mod ascii;
mod block;
mod cache;
mod classes;
mod data;
mod merge;
mod misses;
mod pairs;
mod seams;
mod split;
mod stack;
mod table;
mod tally;
#[cfg(test)]
mod tests;
mod vocabulary;

use cache::{Cache, Key};
use classes::Classes;
use data::{Data, Rank};
use merge::merge_many;
use split::{Pattern, Splitter};
use tally::Tally;
use vocabulary::Vocabulary;

type ShortKey = Key<2>;
type LongKey = Key<7>;
type LongestKey = Key<31>;

/// Counts the tokens of one encoding. Threads share one counter.
pub struct Counter {
    splitter: Splitter,
    vocabulary: Vocabulary,
    short: Cache<2, 3, { 1 << 16 }>,
    long: Cache<7, 1, { 1 << 15 }>,
    /// Mostly for ruled lines and deep indents, which are slow to merge and come up again and again.
    longest: Cache<31, 1, { 1 << 10 }>,
}

impl Counter {
    /// Opens the data file of the encoding called `name`.
    pub fn new(name: &str, data: &[u8]) -> Result<Self, String> {
        let pattern = match name {
            "o200k_base" => Pattern::O200k,
            "cl100k_base" => Pattern::Cl100k,
            _ => return Err(format!("unknown encoding '{name}'")),
        };
        Self::load(pattern, data).ok_or_else(|| "the encoding's data is damaged".into())
    }

    fn load(pattern: Pattern, data: &[u8]) -> Option<Self> {
        let data = Data::parse(data)?;
        let spellings = data.spellings()?;
        let (mut short, mut long) = (Cache::new(), Cache::new());
        for rank in 0..data.tokens() as Rank {
            let (text, length) = spellings.upcoming(rank);
            short.prefetch(&Key::new(text, length.min(ShortKey::CAPACITY)));
            let (text, length) = spellings.of(rank);
            if length <= ShortKey::CAPACITY {
                short.seed(&Key::new(text, length));
            } else if length <= LongKey::CAPACITY {
                long.seed(&Key::new(text, length));
            }
        }
        let vocabulary = Vocabulary::new(&data, &spellings);
        let splitter = Splitter {
            pattern,
            classes: Classes::new(&data)?,
        };
        Some(Self {
            splitter,
            vocabulary,
            short,
            long,
            longest: Cache::new(),
        })
    }

    /// The number of tokens in `text`. Special tokens count as plain text.
    pub fn count(&self, text: &str) -> usize {
        crate::cpu::vectorised(
            #[inline(always)]
            || Tally::count(self, text),
        )
    }

    /// Counts a span that is too long for a `LongKey`.
    #[inline(never)]
    fn count_very_long(&self, span: &str) -> usize {
        if span.len() > LongestKey::CAPACITY {
            return merge_many(&self.vocabulary, span);
        }
        let key = Key::new(span.as_bytes(), span.len());
        self.longest.get(&key).unwrap_or_else(|| {
            let count = merge_many(&self.vocabulary, span);
            self.longest.insert(&key, count as u8);
            count
        })
    }

    /// Caches the count of the first `length` bytes of `text`.
    #[inline(always)]
    fn remember(&self, text: &[u8], length: usize, count: u8) {
        if length <= ShortKey::CAPACITY {
            self.short.insert(&Key::new(text, length), count);
        } else {
            self.long.insert(&Key::new(text, length), count);
        }
    }
}
