//! The spans that no cache holds, merged side by side so that they wait for memory together.

use super::Counter;
use super::block::bits;
use super::cache::Key;
use super::merge::Merge;
use super::stack::Stack;
use crate::cpu;

const SLOTS: usize = 32;
/// More merges than this keep memory busy without scouting.
const SCOUTED_MERGES: u32 = 8;

#[derive(Clone, Copy)]
struct Miss {
    digest: u64,
    /// How often the span has come up so far.
    times: usize,
}

pub struct Misses<'a> {
    counter: &'a Counter,
    misses: Stack<Miss, SLOTS>,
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

    #[inline(never)]
    pub fn add<const WORDS: usize>(&mut self, key: &Key<WORDS>) {
        cpu::vectorised(
            #[inline(always)]
            || {
                let (digest, (words, length)) = (key.digest(), key.bytes());
                let bytes = words.as_flattened();
                for (slot, miss) in self.misses.iter_mut().enumerate() {
                    if miss.digest == digest
                        && miss.times > 0
                        && self.merges[slot].span() == &bytes[..length]
                    {
                        miss.times += 1;
                        return;
                    }
                }
                while self.busy.trailing_ones() as usize == SLOTS {
                    self.step_all();
                }
                let slot = self.busy.trailing_ones() as usize;
                self.misses.put(slot, Miss { digest, times: 1 });
                self.merges
                    .put(slot, Merge::EMPTY)
                    .start(&self.counter.vocabulary, bytes, length);
                self.busy |= 1 << slot;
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
                    let merge = &self.merges[slot];
                    self.tokens += std::mem::take(&mut self.misses[slot].times) * merge.count();
                    self.counter.remember(
                        merge.padded_span(),
                        merge.span().len(),
                        merge.count() as u8,
                    );
                }
            },
        )
    }

    /// The tokens of all the spans that were added.
    #[inline(always)]
    pub fn finish(&mut self) -> usize {
        if self.busy.count_ones() <= SCOUTED_MERGES {
            bits(self.busy)
                .for_each(|slot| self.merges[slot].scout(&self.counter.vocabulary.pairs));
        }
        while self.busy != 0 {
            self.step_all();
        }
        self.tokens
    }
}
