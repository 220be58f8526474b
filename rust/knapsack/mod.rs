//! Exact 0/1 knapsack.
//!
//! A best choice differs from the greedy one in few items, and those are about as efficient as the
//! first item that greedy has no room for. `search` tries them, nearest first, until bounds prove
//! the rest useless. If that takes too much work, `table` finishes the job. `few` tries every
//! choice of a handful of items.
//!
//! Work is counted in states, never in time, so the Python twin makes the same choice.

mod bound;
mod few;
mod greedy;
mod search;
mod table;
#[cfg(test)]
mod tests;

use greedy::Greedy;

/// Totals below this keep every sum within `i64` and every product within `i128`.
const MAX_TOTAL: u64 = 1 << 62;

#[derive(Clone, Copy)]
struct Item {
    value: i64,
    weight: i64,
    index: usize,
}

impl Item {
    fn is_like(&self, other: &Item) -> bool {
        self.value == other.value && self.weight == other.weight
    }
}

/// The ascending indices of a most valuable choice whose weights fit `budget`.
///
/// Items of no value are left out, and of identical items the earliest are chosen.
pub fn solve(values: &[u64], weights: &[u64], budget: u64) -> Result<Vec<usize>, String> {
    if values.len() != weights.len() {
        return Err(format!(
            "got {} values but {} weights",
            values.len(),
            weights.len()
        ));
    }
    let mut chosen = vec![false; values.len()];
    let mut items = Vec::with_capacity(values.len());
    let (mut total_value, mut total_weight) = (0u64, 0u64);
    for (index, (&value, &weight)) in values.iter().zip(weights).enumerate() {
        if weight == 0 {
            chosen[index] = value > 0;
        } else if value > 0 && weight <= budget {
            total_value = total_value.saturating_add(value);
            total_weight = total_weight.saturating_add(weight);
            items.push(Item {
                value: value as i64,
                weight: weight as i64,
                index,
            });
        }
    }
    if total_value >= MAX_TOTAL || total_weight >= MAX_TOTAL {
        return Err("the values, and the weights, must each add up to less than 2**62".into());
    }
    if total_weight <= budget {
        items.iter().for_each(|item| chosen[item.index] = true);
    } else if items.len() <= few::MAX_ITEMS {
        let choice = few::solve(&items, budget as i64);
        for (bit, item) in items.iter().enumerate() {
            chosen[item.index] = choice >> bit & 1 == 1;
        }
    } else {
        choose(&mut items, budget as i64, &mut chosen)?;
    }
    Ok((0..chosen.len()).filter(|&index| chosen[index]).collect())
}

fn choose(items: &mut [Item], budget: i64, chosen: &mut [bool]) -> Result<(), String> {
    let (greedy, sides) = Greedy::new(items, budget);
    let found = search::run(&greedy, sides);
    for index in greedy
        .taken
        .iter()
        .map(|item| item.index)
        .chain(found.flips)
    {
        chosen[index] ^= true;
    }
    if found.proven {
        return Ok(());
    }
    let rest = greedy.undecided(found.value);
    rest.items
        .iter()
        .for_each(|item| chosen[item.index] = false);
    for index in table::solve(rest.items, rest.budget)? {
        chosen[index] = true;
    }
    Ok(())
}
