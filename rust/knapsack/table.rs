//! The plain table, for inputs on which bounds prove little. It keeps single rows, and finds the
//! choice by working out how the two halves of the items share the budget.

use super::Item;

const MAX_BUDGET: i64 = 1 << 21;
const MAX_CELLS: usize = 1 << 34;

/// Identical items that are taken together.
struct Bundle {
    weight: usize,
    value: i64,
    /// Where the run of identical items starts.
    run: usize,
    count: usize,
}

/// The size of the table, unless it is too large to fill.
pub fn cells(items: usize, budget: i64) -> Option<usize> {
    let cells = items.checked_mul(usize::try_from(budget).ok()?)?;
    (budget <= MAX_BUDGET && cells <= MAX_CELLS).then_some(cells)
}

/// The indices of a best choice.
pub fn solve(mut items: Vec<Item>, budget: i64) -> Result<Vec<usize>, String> {
    items.sort_unstable_by_key(|item| (item.weight, -item.value, item.index));
    let bundles = bundle(&items);
    if cells(bundles.len(), budget).is_none() {
        return Err(
            "no best choice could be proven: on input this hard, the budget can be at most 2**21, \
             and the budget times the number of items at most 2**34"
                .into(),
        );
    }
    let mut counts = vec![0; items.len()];
    share(&bundles, budget as usize, &mut counts);
    let runs = counts.iter().enumerate();
    let chosen = runs.flat_map(|(run, &count)| &items[run..][..count]);
    Ok(chosen.map(|item| item.index).collect())
}

fn bundle(items: &[Item]) -> Vec<Bundle> {
    let mut bundles = Vec::new();
    let mut run = 0;
    for alike in items.chunk_by(Item::is_like) {
        let mut used = 0;
        while used < alike.len() {
            let count = (used + 1).min(alike.len() - used);
            bundles.push(Bundle {
                weight: alike[0].weight as usize * count,
                value: alike[0].value * count as i64,
                run,
                count,
            });
            used += count;
        }
        run += used;
    }
    bundles
}

/// Adds to `counts` how many items of each run a best choice takes.
fn share(bundles: &[Bundle], budget: usize, counts: &mut [usize]) {
    if bundles.iter().map(|bundle| bundle.weight).sum::<usize>() <= budget {
        for bundle in bundles {
            counts[bundle.run] += bundle.count;
        }
    } else if bundles.len() > 1 && budget > 0 {
        let (first, second) = bundles.split_at(bundles.len() / 2);
        let room = {
            let (firsts, seconds) = (best_values(first, budget), best_values(second, budget));
            // Of equal totals, `max_by_key` returns the last.
            (0..=budget).max_by_key(|&room| firsts[room] + seconds[budget - room])
        }
        .unwrap_or(0);
        share(first, room, counts);
        share(second, budget - room, counts);
    }
}

/// The most value that fits each budget from 0 to `budget`.
fn best_values(bundles: &[Bundle], budget: usize) -> Vec<i64> {
    let mut row = vec![0; budget + 1];
    let mut next = row.clone();
    for bundle in bundles.iter().filter(|bundle| bundle.weight <= budget) {
        let (too_small, roomy) = next.split_at_mut(bundle.weight);
        too_small.copy_from_slice(&row[..bundle.weight]);
        for ((cell, without), rest) in roomy.iter_mut().zip(&row[bundle.weight..]).zip(&row) {
            *cell = (rest + bundle.value).max(*without);
        }
        std::mem::swap(&mut row, &mut next);
    }
    row
}
