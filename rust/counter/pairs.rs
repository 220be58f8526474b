//! The token, if any, that two neighbouring tokens merge into.

use std::hint::select_unpredictable;

use super::cpu::prefetch;
use super::data::{Data, NO_RANK, RANK_BITS, Rank};
use super::table::{Table, place};

const BUCKETS: usize = 1 << 17;
const EMPTY: u64 = u64::MAX >> 1;
/// Set in a bucket's last slot when a pair that belongs there went on to the next bucket.
const SPILLED: u64 = !EMPTY;

/// A slot holds a left token, a right token and their merged token, from the high bits down.
#[repr(align(32))]
struct Bucket([u64; 4]);

pub struct Pairs {
    buckets: Table<Bucket, BUCKETS>,
    /// The pairs of single bytes again, close together, because every word starts as those.
    of_bytes: Box<[[Rank; 256]; 257]>,
}

impl Pairs {
    pub fn new(data: &Data) -> Self {
        let mut buckets = Table::new(|| Bucket([EMPTY; 4]));
        let mut of_bytes = super::table(|| [NO_RANK; 256]);
        for (rank, left, right) in data.merges() {
            if left.max(right) < 256 {
                of_bytes[left as usize][right as usize] = rank;
            }
            let (key, mut index) = locate(left, right);
            loop {
                let Bucket(slots) = &mut buckets[index];
                let used = slots.iter().filter(|&&slot| slot != EMPTY).count();
                if let Some(slot) = slots.get_mut(used) {
                    *slot = key | u64::from(rank);
                    break;
                }
                slots[3] |= SPILLED;
                index = (index + 1) % BUCKETS;
            }
        }
        Self { buckets, of_bytes }
    }

    #[inline(always)]
    pub fn prefetch(&self, left: Rank, right: Rank) {
        prefetch(&self.buckets[locate(left, right).1]);
    }

    /// Like `merged`, for the token of a byte after that of another or `NO_RANK`.
    #[inline(always)]
    pub fn merged_bytes(&self, left: Rank, right: Rank) -> Rank {
        self.of_bytes[left.min(256) as usize][right as usize % 256]
    }

    /// The merged token, or `NO_RANK`. Either is as likely, so no branch depends on which it is.
    #[inline(always)]
    pub fn merged(&self, left: Rank, right: Rank) -> Rank {
        let (key, mut index) = locate(left, right);
        let mut rank = u64::from(NO_RANK);
        loop {
            // Only in the pair's own slot does the key cancel out and leave something small.
            let Bucket([a, b, c, d]) = self.buckets[index];
            rank = rank
                .min((a ^ key).min(b ^ key))
                .min((c ^ key).min(d & !SPILLED ^ key));
            if d & SPILLED == 0 {
                return rank as Rank;
            }
            index = (index + 1) % BUCKETS;
        }
    }
}

#[inline(always)]
fn locate(left: Rank, right: Rank) -> (u64, usize) {
    let pair = u64::from(left) << RANK_BITS | u64::from(right);
    // A part at the edge has no pair to find, and one bucket that stays cached can say so.
    let index = select_unpredictable(left.max(right) == NO_RANK, 0, place(pair, BUCKETS));
    (pair << RANK_BITS, index)
}
