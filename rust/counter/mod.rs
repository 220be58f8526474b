//! Exact byte-pair token counts.

mod classes;
mod data;
mod split;

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use classes::Classes;
use data::{Data, NO_RANK, Rank};
use split::{Pattern, Splitter};

/// Counts the tokens of one encoding. Threads share one counter.
pub struct Counter {
    splitter: Splitter,
    bytes: [Rank; 256],
    pairs: HashMap<(Rank, Rank), Rank>,
}

impl Counter {
    /// Opens the data file of the encoding called `name`.
    pub fn new(name: &str, data: &[u8]) -> Result<Self, String> {
        let pattern = match name {
            "o200k_base" => Pattern::O200k,
            "cl100k_base" => Pattern::Cl100k,
            _ => return Err(format!("unknown encoding '{name}'")),
        };
        let damaged = "the encoding's data is damaged";
        let data = Data::parse(data).ok_or(damaged)?;
        let classes = Classes::new(&data).ok_or(damaged)?;
        let mut bytes = [0; 256];
        for (rank, &byte) in (0..).zip(data.single_bytes) {
            bytes[byte as usize] = rank;
        }
        let pairs = data
            .merges()
            .map(|(rank, left, right)| ((left, right), rank))
            .collect();
        Ok(Self {
            splitter: Splitter { pattern, classes },
            bytes,
            pairs,
        })
    }

    pub fn count(&self, mut text: &str) -> usize {
        let mut total = 0;
        while !text.is_empty() {
            let (piece, rest) = text.split_at(self.splitter.first_piece(text));
            total += self.merge(piece);
            text = rest;
        }
        total
    }

    fn merge(&self, piece: &str) -> usize {
        let mut parts: Vec<_> = piece
            .bytes()
            .map(|byte| self.bytes[byte as usize])
            .collect();
        let mut count = parts.len();
        let mut next: Vec<_> = (1..=count).collect();
        let mut previous: Vec<_> = (0..=count).map(|at| at.wrapping_sub(1)).collect();
        let pair = |parts: &[Rank], next: &[usize], at: usize| {
            let rank = self.pairs.get(&(*parts.get(at)?, *parts.get(next[at])?))?;
            Some(Reverse((*rank, at)))
        };
        let mut queue: BinaryHeap<_> = (0..count)
            .filter_map(|at| pair(&parts, &next, at))
            .collect();
        while let Some(best @ Reverse((rank, at))) = queue.pop() {
            if pair(&parts, &next, at) == Some(best) {
                (parts[at], parts[next[at]]) = (rank, NO_RANK);
                next[at] = next[next[at]];
                previous[next[at]] = at;
                count -= 1;
                queue.extend(
                    [previous[at], at]
                        .into_iter()
                        .filter_map(|at| pair(&parts, &next, at)),
                );
            }
        }
        count
    }
}
