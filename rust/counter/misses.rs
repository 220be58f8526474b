//! The spans that no cache holds, merged side by side so that they wait for memory together.

use super::block::bits;
use super::merge::{Merge, merge_many};
use super::stack::Stack;
use super::{Counter, ShortKey, cpu};

const SLOTS: usize = 32;

#[derive(Clone, Copy)]
struct Miss<'a> {
    span: &'a str,
    key: ShortKey,
    /// How often the span has come up so far.
    times: usize,
}

pub struct Misses<'a> {
    counter: &'a Counter,
    misses: Stack<Miss<'a>, SLOTS>,
    merges: Stack<Merge, SLOTS>,
    /// A bit for each slot whose merge is under way.
    busy: u64,
    tokens: usize,
}

impl<'a> Misses<'a> {
    #[inline(always)]
    pub fn new(counter: &'a Counter) -> Self {
        Self {
            counter,
            misses: Stack::new(),
            merges: Stack::new(),
            busy: 0,
            tokens: 0,
        }
    }

    /// `key` is that of the span, or of its start if it is long.
    #[inline(never)]
    pub fn add(&mut self, span: &'a str, key: ShortKey) {
        cpu::vectorised(
            #[inline(always)]
            || {
                if let Some(miss) = self
                    .misses
                    .iter_mut()
                    .find(|miss| miss.key == key && miss.times > 0 && miss.span == span)
                {
                    miss.times += 1;
                    return;
                }
                while self.busy.trailing_ones() as usize == SLOTS {
                    self.advance();
                }
                let (vocabulary, slot) =
                    (&self.counter.vocabulary, self.busy.trailing_ones() as usize);
                let miss = self.misses.put(
                    slot,
                    Miss {
                        span,
                        key,
                        times: 1,
                    },
                );
                if self.merges.put(slot, Merge::EMPTY).start(vocabulary, span) {
                    self.busy |= 1 << slot;
                } else {
                    miss.times = 0;
                    self.tokens += merge_many(vocabulary, span);
                }
            },
        )
    }

    /// Takes each merge one step further.
    #[inline(always)]
    pub fn advance(&mut self) {
        if self.busy != 0 {
            self.step_all();
        }
    }

    #[inline(never)]
    fn step_all(&mut self) {
        cpu::vectorised(
            #[inline(always)]
            || {
                let mut done = 0;
                for slot in bits(self.busy) {
                    done |=
                        u64::from(!self.merges[slot].step(&self.counter.vocabulary.pairs)) << slot;
                }
                self.busy ^= done;
                for slot in bits(done) {
                    let (miss, count) = (&mut self.misses[slot], self.merges[slot].count());
                    self.tokens += std::mem::take(&mut miss.times) * count;
                    self.counter.remember(miss.span, miss.key, count as u8);
                }
            },
        )
    }

    /// The tokens of all the spans that were added.
    #[inline(always)]
    pub fn finish(&mut self) -> usize {
        while self.busy != 0 {
            self.step_all();
        }
        self.tokens
    }
}
