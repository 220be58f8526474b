//! Exact byte-pair token counts.
//!
//! Text is split into pieces, 64 bytes at a time. Nearly every piece is found in a cache that starts
//! out holding the vocabulary. One that is not is cut wherever no token can span two characters,
//! and only the stretches that the cache lacks too are merged.

mod ascii;
mod block;
mod cache;
mod classes;
mod cpu;
mod data;
mod merge;
mod misses;
mod pairs;
mod seams;
mod split;
mod stack;
mod table;
mod tally;
mod vocabulary;

use cache::{Cache, Key};
use classes::Classes;
use data::Data;
use split::{Pattern, Splitter};
use tally::Tally;
use vocabulary::Vocabulary;

type ShortKey = Key<2>;
type LongKey = Key<7>;

/// Counts the tokens of one encoding. Threads share one counter.
pub struct Counter {
    splitter: Splitter,
    vocabulary: Vocabulary,
    short: Cache<2, 3, { 1 << 16 }>,
    long: Cache<7, 1, { 1 << 15 }>,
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
        let (mut short, mut long) = (Cache::new(), Cache::new());
        let vocabulary = Vocabulary::new(&data, |bytes, length| {
            if length <= ShortKey::CAPACITY {
                short.seed(&Key::new(bytes, length));
            } else if length <= LongKey::CAPACITY {
                long.seed(&Key::new(bytes, length));
            }
        })?;
        let splitter = Splitter {
            pattern,
            classes: Classes::new(&data)?,
        };
        Some(Self {
            splitter,
            vocabulary,
            short,
            long,
        })
    }

    /// The number of tokens in `text`. Special tokens count as plain text.
    pub fn count(&self, text: &str) -> usize {
        cpu::vectorised(
            #[inline(always)]
            || Tally::count(self, text),
        )
    }

    /// Caches the count of a span, given its short key.
    #[inline(always)]
    fn remember(&self, span: &str, key: ShortKey, count: u8) {
        if span.len() <= ShortKey::CAPACITY {
            self.short.insert(&key, count);
        } else if span.len() <= LongKey::CAPACITY {
            self.long
                .insert(&Key::new(span.as_bytes(), span.len()), count);
        }
    }
}

/// A fixed-size table, built on the heap.
fn table<T, const SIZE: usize>(entry: impl FnMut() -> T) -> Box<[T; SIZE]> {
    let entries: Box<[T]> = std::iter::repeat_with(entry).take(SIZE).collect();
    entries.try_into().ok().expect("there are SIZE entries")
}
