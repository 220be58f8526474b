//! The greedy choice, and the items on either side of where it stops.

use std::cmp::Ordering;

use super::Item;

/// Spans this short are sorted rather than split again.
const SHORT_SPAN: usize = 8;

pub fn product(a: i64, b: i64) -> i128 {
    i128::from(a) * i128::from(b)
}

/// Most value per weight first. Identical items end up side by side, in input order.
fn by_efficiency(a: &Item, b: &Item) -> Ordering {
    product(b.value, a.weight)
        .cmp(&product(a.value, b.weight))
        .then_with(|| (a.weight, a.index).cmp(&(b.weight, b.index)))
}

fn common_divisor(numbers: impl Iterator<Item = i64>) -> i64 {
    let mut divisor = 0;
    for mut number in numbers {
        while divisor != 0 {
            (number, divisor) = (divisor, number % divisor);
        }
        divisor = number;
        if divisor == 1 {
            break;
        }
    }
    divisor
}

/// The most efficient items, up to the first that does not fit.
pub struct Greedy<'a> {
    pub taken: &'a [Item],
    /// Starts with the item that did not fit, whose efficiency is the price of room.
    pub left_out: &'a [Item],
    pub value: i64,
    pub weight: i64,
    /// Rounded down to what the weights can add up to.
    pub budget: i64,
    /// The least by which the values of two choices can differ.
    pub step: i64,
}

/// What remains to be chosen once the items that cannot change sides are set aside.
pub struct Undecided {
    pub items: Vec<Item>,
    pub budget: i64,
    pub settled_value: i64,
}

impl<'a> Greedy<'a> {
    /// Takes linear time, as items are only partitioned. They must not all fit.
    pub fn new(items: &'a mut [Item], budget: i64) -> (Self, [Side<'a>; 2]) {
        let budget = budget - budget % common_divisor(items.iter().map(|item| item.weight));
        let step = common_divisor(items.iter().map(|item| item.value));
        let (mut start, mut end, mut weight) = (0, items.len(), 0);
        let (mut before, mut after) = (Vec::with_capacity(16), Vec::with_capacity(16));
        // A tight budget stops greedy early. Splitting there first spares the rounds that would find that out.
        let total: i64 = items.iter().map(|item| item.weight).sum();
        let likely_end =
            SHORT_SPAN + 3 * (product(budget, end as i64) / i128::from(total)) as usize;
        while end - start > SHORT_SPAN {
            let middle = match start.midpoint(end) {
                middle if start == 0 => middle.min(likely_end),
                middle => middle,
            };
            items[start..end].select_nth_unstable_by(middle - start, by_efficiency);
            let half: i64 = items[start..middle].iter().map(|item| item.weight).sum();
            if weight + half <= budget {
                before.push(middle - start);
                (start, weight) = (middle, weight + half);
            } else {
                after.push(end - middle);
                end = middle;
            }
        }
        items[start..end].sort_unstable_by(by_efficiency);
        let mut stop = start;
        while weight + items[stop].weight <= budget {
            weight += items[stop].weight;
            stop += 1;
        }
        before.push(stop - start);
        after.push(end - stop);

        let (taken, left_out) = items.split_at(stop);
        let greedy = Greedy {
            taken,
            left_out,
            value: taken.iter().map(|item| item.value).sum(),
            weight,
            budget,
            step,
        };
        let sides = [Side::new(1, left_out, after), Side::new(-1, taken, before)];
        (greedy, sides)
    }

    /// A test of whether a choice worth `target` could treat an item otherwise than greedy does.
    fn may_flip(&self, target: i64) -> impl Fn(&Item) -> bool {
        let price = self.left_out[0];
        let slack = product(self.value - target, price.weight)
            + product(self.budget - self.weight, price.value);
        move |item| {
            (product(item.value, price.weight) - product(item.weight, price.value)).abs() <= slack
        }
    }

    /// The smaller problem that holds every choice worth `target` or more.
    pub fn undecided(&self, target: i64) -> Undecided {
        let may_flip = self.may_flip(target);
        let settled = || self.taken.iter().filter(|item| !may_flip(item));
        let all = self.taken.iter().chain(self.left_out);
        Undecided {
            items: all.copied().filter(&may_flip).collect(),
            budget: self.budget - settled().map(|item| item.weight).sum::<i64>(),
            settled_value: settled().map(|item| item.value).sum(),
        }
    }
}

/// The items on one side of the stop, nearest first. Each span is sorted only if it is reached.
pub struct Side<'a> {
    /// 1 where a flip adds the item, and -1 where it removes it.
    pub sign: i64,
    unsorted: &'a [Item],
    /// The lengths of the spans of `unsorted`, nearest last.
    spans: Vec<usize>,
    pub sorted: Vec<Item>,
    /// The first of `sorted` that the search has not used.
    pub next: usize,
}

impl<'a> Side<'a> {
    fn new(sign: i64, unsorted: &'a [Item], spans: Vec<usize>) -> Self {
        Side {
            sign,
            unsorted,
            spans,
            sorted: Vec::with_capacity(4 * SHORT_SPAN),
            next: 0,
        }
    }

    /// Moves on to the nearest unused item whose flip could lead to `target`.
    pub fn peek(&mut self, greedy: &Greedy, target: i64) -> Option<Item> {
        let may_flip = greedy.may_flip(target);
        loop {
            match self.sorted.get(self.next) {
                Some(item) if may_flip(item) => return Some(*item),
                Some(_) => self.next += 1,
                None => self.sort_span(&may_flip)?,
            }
        }
    }

    pub fn sort_all(&mut self, greedy: &Greedy, target: i64) {
        while self.sort_span(greedy.may_flip(target)).is_some() {}
    }

    /// Appends the useful items of the nearest span to `sorted`, unless no span is left.
    fn sort_span(&mut self, may_flip: impl Fn(&Item) -> bool) -> Option<()> {
        let length = self.spans.pop()?;
        let span = match self.sign {
            1 => self.unsorted.split_off(..length),
            _ => self.unsorted.split_off(self.unsorted.len() - length..),
        }?;
        let start = self.sorted.len();
        self.sorted.extend(span.iter().copied().filter(may_flip));
        self.sorted[start..].sort_unstable_by(by_efficiency);
        if self.sign < 0 {
            self.sorted[start..].reverse();
        }
        Some(())
    }
}
