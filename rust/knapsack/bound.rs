//! A bound from how many items a choice can hold.
//!
//! Where value is weight plus or minus a constant, efficiency alone proves next to nothing: it
//! always promises a fraction of one more item. Counting items takes that promise away.

use super::Item;
use super::greedy::{Undecided, product};

/// A steeper price per item could overflow.
const MAX_ITEM_PRICE: i128 = 1 << 90;

/// Whether no choice is worth `target`, shown by pricing items on the line through `a` and `b`.
///
/// A choice is worth at most the price of the budget, plus the price of its number of items, plus
/// all that items are worth above the line. Any rising line gives a true bound.
pub fn rules_out(rest: &Undecided, target: i64, a: Item, b: Item) -> bool {
    let (light, heavy) = if a.weight < b.weight { (a, b) } else { (b, a) };
    // Prices are multiplied by `scale`, which keeps them whole.
    let (scale, weight_price) = (heavy.weight - light.weight, heavy.value - light.value);
    let above_slope = |item: &Item| product(item.value, scale) - product(item.weight, weight_price);
    let item_price = above_slope(&light);
    if scale == 0 || weight_price < 0 || item_price.abs() > MAX_ITEM_PRICE {
        return false;
    }
    let needed = target - rest.settled_value;
    let count = if item_price > 0 {
        let mut weights: Vec<i64> = rest.items.iter().map(|item| item.weight).collect();
        weights.sort_unstable();
        how_many_fit(weights.iter(), rest.budget)
    } else {
        let mut values: Vec<i64> = rest.items.iter().map(|item| item.value).collect();
        values.sort_unstable();
        how_many_fit(values.iter().rev(), needed - 1) + 1
    };
    let excess = |item| (above_slope(item) - item_price).max(0);
    let bound = product(rest.budget, weight_price)
        + item_price * count as i128
        + rest.items.iter().map(excess).sum::<i128>();
    bound < product(needed, scale)
}

fn how_many_fit<'a>(sizes: impl Iterator<Item = &'a i64>, mut room: i64) -> usize {
    sizes
        .take_while(|&size| {
            room -= size;
            room >= 0
        })
        .count()
}
