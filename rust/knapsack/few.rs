//! Trying every choice. For a few items that is quicker than any bound, as it has no branch to mispredict.

use super::Item;

pub const MAX_ITEMS: usize = 10;
const HALF_CHOICES: usize = 1 << MAX_ITEMS.div_ceil(2);

/// A best choice, as one bit an item. Of equally good choices it is the lowest number.
pub fn solve(items: &[Item], budget: i64) -> usize {
    let (low, high) = items.split_at(items.len() / 2);
    let mut tables = [[(0, 0); HALF_CHOICES]; 2];
    let [lows, highs] = &mut tables;
    let (lows, highs) = (totals(low, lows), totals(high, highs));
    let (mut best_value, mut best_high, mut best_low_value) = (0, 0, 0);
    for (choice, &(weight, value)) in highs.iter().enumerate() {
        if weight <= budget {
            let low_value = worth(lows, budget - weight).fold(0, i64::max);
            if value + low_value > best_value {
                (best_value, best_high, best_low_value) = (value + low_value, choice, low_value);
            }
        }
    }
    let best_low =
        worth(lows, budget - highs[best_high].0).position(|value| value == best_low_value);
    best_high << low.len() | best_low.expect("that value was found there")
}

/// Fills the start of `table` with the weight and value of each choice.
fn totals<'a>(items: &[Item], table: &'a mut [(i64, i64)]) -> &'a [(i64, i64)] {
    for (bit, item) in items.iter().enumerate() {
        let (without, with) = table.split_at_mut(1 << bit);
        for (total, (weight, value)) in with.iter_mut().zip(without) {
            *total = (*weight + item.weight, *value + item.value);
        }
    }
    &table[..1 << items.len()]
}

/// The value of each choice, or zero if it does not fit.
fn worth(totals: &[(i64, i64)], room: i64) -> impl Iterator<Item = i64> {
    totals
        .iter()
        .map(move |&(weight, value)| std::hint::select_unpredictable(weight <= room, value, 0))
}
