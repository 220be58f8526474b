//! One count in progress.
//!
//! A span is a piece, or a stretch of one between two cuts: its tokens depend on nothing outside it.
//!
//! The tables are too large to stay in the processor's caches, and memory answers twenty reads at
//! once about as fast as one. So spans wait in short queues while their entries are fetched.

use super::ascii::{Ascii, BLOCK, Window, window};
use super::block::{below, bits};
use super::cache::{Cache, Key};
use super::misses::Misses;
use super::seams::CUT_WIDTH;
use super::stack::Stack;
use super::{Counter, LongKey, ShortKey};
use crate::cpu::prefetch;

const QUEUED_SHORT: usize = 192;
const QUEUED_LONG: usize = 16;
/// How many bytes ahead the text itself is fetched.
const READ_AHEAD: usize = 8 * BLOCK;

pub struct Tally<'a> {
    counter: &'a Counter,
    text: &'a str,
    tokens: usize,
    short: Stack<ShortKey, { QUEUED_SHORT + BLOCK }>,
    long: Stack<LongKey, { QUEUED_LONG + BLOCK / ShortKey::CAPACITY }>,
    misses: Misses<'a>,
}

impl<'a> Tally<'a> {
    #[inline(always)]
    pub fn count(counter: &'a Counter, text: &'a str) -> usize {
        text.as_bytes()
            .iter()
            .take(READ_AHEAD)
            .step_by(BLOCK)
            .for_each(prefetch);
        let (short, long, misses) = (Stack::new(), Stack::new(), Misses::new(counter));
        let mut tally = Self {
            counter,
            text,
            tokens: 0,
            short,
            long,
            misses,
        };
        let mut start = 0;
        while start < text.len() {
            prefetch(&text.as_bytes()[(start + READ_AHEAD).min(text.len() - 1)]);
            start = match tally.queue_block(start) {
                Some(end) => end,
                None => tally.queue_piece(start),
            };
            if tally.is_full() || start == text.len() {
                tally.look_up();
            }
        }
        tally.tokens + tally.misses.finish()
    }

    /// Queues the pieces that a block at `base` can split off, if any, and says where they end.
    #[inline(always)]
    fn queue_block(&mut self, base: usize) -> Option<usize> {
        let Counter {
            splitter,
            vocabulary,
            ..
        } = self.counter;
        let (text, mut copy) = (&self.text[base..], None);
        let window = window(text.as_bytes(), &mut copy);
        let ascii = Ascii::scan(window);
        let ends = splitter.piece_ends(text, ascii);
        let last = ends.checked_ilog2()?;
        let cuts = vocabulary.seams.cuts(window, ascii.triples & below(last));
        self.queue_spans(window, base, ends | cuts);
        Some(base + last as usize)
    }

    /// Queues the one piece at `start`, of any length and kind, and says where it ends.
    #[inline(never)]
    fn queue_piece(&mut self, mut start: usize) -> usize {
        let Counter {
            splitter,
            vocabulary,
            ..
        } = self.counter;
        let end = start + splitter.first_piece(&self.text[start..]);
        for base in (start..end).step_by(BLOCK - CUT_WIDTH) {
            let mut copy = None;
            let window = window(&self.text.as_bytes()[base..], &mut copy);
            let inside = below((end - base).min(BLOCK) as u32);
            for cut in bits(
                vocabulary
                    .seams
                    .cuts(window, Ascii::scan(window).triples & inside),
            ) {
                self.queue_span(start, base + cut);
                start = base + cut;
            }
            if self.is_full() {
                self.look_up();
            }
        }
        self.queue_span(start, end);
        end
    }

    /// Does `queue_span` for each span of a window, keeping what it can in registers.
    #[inline(always)]
    fn queue_spans(&mut self, window: &Window, base: usize, ends: u64) {
        // Every single byte is a token.
        let starts = (ends | 1) & !(1 << ends.ilog2());
        let singles = starts & ends >> 1;
        self.tokens += singles.count_ones() as usize;

        let cache = &self.counter.short;
        let mut spans = bits(starts ^ singles).zip(bits(ends ^ singles << 1));
        loop {
            let mut long = None;
            self.short.extend(spans.by_ref().map_while(|(start, end)| {
                if end - start > ShortKey::CAPACITY {
                    long = Some((start, end));
                    return None;
                }
                let key = Key::new(&window[start % BLOCK..], end - start);
                cache.prefetch(&key);
                Some(key)
            }));
            let Some((start, end)) = long else { return };
            self.queue_span(base + start, base + end);
        }
    }

    #[inline(always)]
    fn queue_span(&mut self, start: usize, end: usize) {
        let (bytes, length) = (&self.text.as_bytes()[start..], end - start);
        if length <= ShortKey::CAPACITY {
            let key = Key::new(bytes, length);
            self.counter.short.prefetch(&key);
            self.short.push(key);
        } else if length <= LongKey::CAPACITY {
            let key = Key::new(bytes, length);
            self.counter.long.prefetch(&key);
            self.long.push(key);
        } else {
            self.tokens += self.counter.count_very_long(&self.text[start..end]);
        }
    }

    fn is_full(&self) -> bool {
        self.short.len() >= QUEUED_SHORT || self.long.len() >= QUEUED_LONG
    }

    #[inline(always)]
    fn look_up(&mut self) {
        self.misses.advance();
        self.tokens += count_cached(&self.counter.short, &self.short, &mut self.misses)
            + count_cached(&self.counter.long, &self.long, &mut self.misses);
        self.short.clear();
        self.long.clear();
    }
}

/// The tokens of those `keys` that `cache` holds. The others go to `misses`.
#[inline(always)]
fn count_cached<const WORDS: usize, const WAYS: usize, const LINES: usize>(
    cache: &Cache<WORDS, WAYS, LINES>,
    keys: &[Key<WORDS>],
    misses: &mut Misses,
) -> usize {
    let mut tokens = 0;
    for key in keys {
        match cache.get(key) {
            Some(count) => tokens += count,
            None => misses.add(key),
        }
    }
    tokens
}
