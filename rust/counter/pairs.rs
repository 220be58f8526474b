//! The token, if any, that two neighbouring tokens merge into.
//!
//! A pair is filed under the bytes that it spells, so every bucket that a word may need can be
//! fetched before its first merge is known.

use super::ShortKey;
use super::data::{Data, NO_RANK, RANK_BITS, Rank, Spellings};
use super::table::{Table, boxed, place};
use crate::cpu::prefetch;

const BUCKETS: usize = 1 << 17;
const EMPTY: u64 = u64::MAX >> 1;
/// Set in a bucket's last slot when a pair that belongs there went on to the next bucket.
const SPILLED: u64 = !EMPTY;

/// A slot holds a left token, a right token and their merged token, from the high bits down.
#[repr(align(32))]
struct Bucket([u64; 4]);

pub struct Pairs {
    buckets: Table<Bucket, BUCKETS>,
    /// The pairs of ASCII characters again, close together, because most words start as those.
    ascii: Box<[[Rank; 128]; 128]>,
}

impl Pairs {
    pub fn new(data: &Data, spellings: &Spellings) -> Self {
        let mut pairs = Self {
            buckets: Table::new(|| Bucket([EMPTY; 4])),
            ascii: boxed(|| [NO_RANK; 128]),
        };
        for (rank, left, right) in data.merges() {
            let (text, length) = spellings.upcoming(rank);
            pairs.prefetch(Self::bucket(text, length));
            let (text, length) = spellings.of(rank);
            pairs.insert(
                Self::bucket(text, length),
                key(left, right) | u64::from(rank),
            );
            if let [first @ ..128, second @ ..128] = text[..length] {
                pairs.ascii[usize::from(first)][usize::from(second)] = rank;
            }
        }
        pairs
    }

    #[inline(always)]
    fn insert(&mut self, bucket: u32, entry: u64) {
        for index in bucket as usize.. {
            let Bucket(slots) = &mut self.buckets[index % BUCKETS];
            let used = slots.iter().filter(|&&slot| slot != EMPTY).count();
            if let Some(slot) = slots.get_mut(used) {
                *slot = entry;
                return;
            }
            slots[3] |= SPILLED;
        }
    }

    /// The bucket of any pair that spells the first `length` bytes of `text`.
    #[inline(always)]
    pub fn bucket(text: &[u8], length: usize) -> u32 {
        let key = ShortKey::new(text, length.min(ShortKey::CAPACITY));
        place(key.digest().wrapping_add(length as u64), BUCKETS) as u32
    }

    #[inline(always)]
    pub fn prefetch(&self, bucket: u32) {
        prefetch(&self.buckets[bucket as usize % BUCKETS]);
    }

    #[inline(always)]
    pub fn merged_ascii(&self, first: u8, second: u8) -> Rank {
        self.ascii[usize::from(first % 128)][usize::from(second % 128)]
    }

    /// The merged token, or `NO_RANK`. Either is as likely, so no branch depends on which it is.
    #[inline(always)]
    pub fn merged(&self, bucket: u32, left: Rank, right: Rank) -> Rank {
        let (key, mut index) = (key(left, right), bucket as usize);
        let mut rank = u64::from(NO_RANK);
        loop {
            // Only in the pair's own slot does the key cancel out and leave something small.
            let Bucket([a, b, c, d]) = self.buckets[index % BUCKETS];
            rank = rank
                .min((a ^ key).min(b ^ key))
                .min((c ^ key).min(d & !SPILLED ^ key));
            if d & SPILLED == 0 {
                return rank as Rank;
            }
            index += 1;
        }
    }
}

fn key(left: Rank, right: Rank) -> u64 {
    (u64::from(left) << RANK_BITS | u64::from(right)) << RANK_BITS
}
