//! Dynamic programming over a core of items that grows outwards from the greedy stop.

use super::greedy::{Greedy, Side, product};
use super::{Item, bound, table};

/// The most states alive at once.
const MAX_STATES: usize = 1 << 19;
/// The most states visited in all, which also bounds the archive of trails.
const MAX_WORK: usize = 1 << 27;
/// How many cells the table fills in the time that one state takes.
const CELLS_PER_STATE: usize = 16;
const TRAIL_BITS: usize = u32::BITS as usize;

/// The bundles that a state flipped: a bit for each recent one, and a link to the archived rest.
#[derive(Clone, Copy, Default)]
struct Trail {
    recent: u32,
    earlier: u32,
}

/// A choice that differs from greedy within the core only. It may be over budget for now.
#[derive(Clone, Copy)]
struct State {
    weight: i64,
    value: i64,
    trail: Trail,
}

/// Identical items that flip together. Bundles of 1, 2, 4, ... add up to any number of them.
#[derive(Clone, Copy)]
struct Bundle {
    side: usize,
    /// Where the run of identical items starts in the side's sorted items.
    run: usize,
    count: usize,
}

#[derive(Default)]
struct Best {
    value: i64,
    trail: Trail,
    /// How many bundles `trail` covers.
    depth: usize,
    /// An item from beyond those bundles that is flipped too.
    extra: Option<Bundle>,
}

pub struct Found {
    pub value: i64,
    /// The indices of the items that the best choice found treats otherwise than greedy does.
    pub flips: Vec<usize>,
    pub proven: bool,
}

struct Search<'a> {
    greedy: &'a Greedy<'a>,
    sides: [Side<'a>; 2],
    /// Rising in both weight and value: any other state is no better than a lighter one.
    states: Vec<State>,
    spare: Vec<State>,
    bundles: Vec<Bundle>,
    last_bundles: [Option<Bundle>; 2],
    archive: Vec<Trail>,
    best: Best,
}

pub fn run<'a>(greedy: &'a Greedy<'a>, sides: [Side<'a>; 2]) -> Found {
    let start = State {
        weight: greedy.weight,
        value: greedy.value,
        trail: Trail::default(),
    };
    let mut search = Search {
        greedy,
        sides,
        states: Vec::with_capacity(32),
        spare: Vec::with_capacity(32),
        bundles: Vec::with_capacity(32),
        last_bundles: [None; 2],
        archive: Vec::new(),
        best: Best {
            value: start.value,
            ..Best::default()
        },
    };
    search.states.push(start);
    let proven = search.prove();
    Found {
        value: search.best.value,
        flips: search.flips(),
        proven,
    }
}

impl Search<'_> {
    /// Improves `best` until nothing can beat it (true) or the work allowed is spent (false).
    fn prove(&mut self) -> bool {
        let greedy = self.greedy;
        let size = greedy.taken.len() + greedy.left_out.len();
        let max_work = table::cells(size, greedy.budget)
            .map_or(MAX_WORK, |cells| MAX_WORK.min(cells / CELLS_PER_STATE));
        let (mut work, mut next_review) = (0, 2 * size);
        loop {
            let target = self.best.value + greedy.step;
            let next = self.sides.each_mut().map(|side| side.peek(greedy, target));
            self.prune(next, target);
            if self.states.is_empty() {
                return true;
            }
            work += self.states.len();
            // These cost as much as a pass over the items, so they run at widening intervals.
            if work >= next_review {
                next_review = work + work / 2;
                self.look_ahead(target);
                let target = self.best.value + greedy.step;
                let [a, b] = next.map(|item| item.unwrap_or(greedy.left_out[0]));
                if bound::rules_out(&greedy.undecided(target), target, a, b) {
                    return true;
                }
            }
            if work > max_work || self.states.len() > MAX_STATES {
                return false;
            }
            let turn = self.bundles.len() % 2;
            let side = if next[turn].is_some() { turn } else { 1 - turn };
            let (weight, value) = self.open_bundle(side, target);
            self.branch(weight, value);
        }
    }

    /// Drops the states that miss `target` even if all further items are as good as the next.
    fn prune(&mut self, [to_add, to_remove]: [Option<Item>; 2], target: i64) {
        let budget = self.greedy.budget;
        let heaviest = budget + self.greedy.weight;
        self.states.retain(|state| {
            let next = if state.weight <= budget {
                to_add
            } else {
                to_remove
            };
            next.is_some_and(|item| {
                state.weight <= heaviest
                    && product(budget - state.weight, item.value)
                        >= product(target - state.value, item.weight)
            })
        });
    }

    /// Takes the next bundle of a side into the core, and returns the weight and value of its flip.
    fn open_bundle(&mut self, side: usize, target: i64) -> (i64, i64) {
        let items = &mut self.sides[side];
        let item = items.sorted[items.next];
        let (run, limit) = match self.last_bundles[side] {
            Some(last) if items.sorted[last.run].is_like(&item) => (last.run, 2 * last.count),
            _ => (items.next, 1),
        };
        let mut count = 0;
        while count < limit
            && (items.peek(self.greedy, target)).is_some_and(|next| next.is_like(&item))
        {
            items.next += 1;
            count += 1;
        }
        let bundle = Bundle { side, run, count };
        self.last_bundles[side] = Some(bundle);
        self.bundles.push(bundle);
        let times = items.sign * count as i64;
        (times * item.weight, times * item.value)
    }

    /// Merges the states with their copies that flip the newest bundle.
    fn branch(&mut self, weight: i64, value: i64) {
        let bit = (self.bundles.len() - 1) % TRAIL_BITS;
        if bit == 0 && self.bundles.len() > 1 {
            self.archive_trails();
        }
        let merged = &mut self.spare;
        merged.clear();
        let mut keep = |state: State| match merged.last_mut() {
            Some(last) if last.value >= state.value => {}
            Some(last) if last.weight == state.weight => *last = state,
            _ => merged.push(state),
        };
        let mut unflipped = self.states.iter().copied().peekable();
        for mut flipped in self.states.iter().copied() {
            flipped.weight += weight;
            flipped.value += value;
            flipped.trail.recent |= 1 << bit;
            while let Some(state) = unflipped.next_if(|state| state.weight <= flipped.weight) {
                keep(state);
            }
            keep(flipped);
        }
        unflipped.for_each(keep);
        std::mem::swap(&mut self.states, &mut self.spare);
        self.offer(0, 0, None);
    }

    /// Tries each item beyond the core as one last flip, which often fills the budget exactly.
    fn look_ahead(&mut self, target: i64) {
        for side in 0..2 {
            self.sides[side].sort_all(self.greedy, target);
            let Side { sign, next, .. } = self.sides[side];
            let mut run = 0;
            for position in 0..self.sides[side].sorted.len() {
                let item = self.sides[side].sorted[position];
                if !item.is_like(&self.sides[side].sorted[run]) {
                    run = position;
                }
                if position == run.max(next) {
                    let extra = Bundle {
                        side,
                        run,
                        count: 1,
                    };
                    self.offer(sign * item.weight, sign * item.value, Some(extra));
                }
            }
        }
    }

    /// Takes as `best` the heaviest state that fits with this change, if that is an improvement.
    fn offer(&mut self, weight: i64, value: i64, extra: Option<Bundle>) {
        let room = self.greedy.budget - weight;
        let fitting = self.states.partition_point(|state| state.weight <= room);
        if let Some(state) = self.states[..fitting].last()
            && state.value + value > self.best.value
        {
            self.best = Best {
                value: state.value + value,
                trail: state.trail,
                depth: self.bundles.len(),
                extra,
            };
        }
    }

    fn archive_trails(&mut self) {
        for state in &mut self.states {
            let earlier = self.archive.len() as u32;
            self.archive.push(state.trail);
            state.trail = Trail { recent: 0, earlier };
        }
    }

    /// Follows the best trail back. In a run, the items nearest to the stop are the ones to flip.
    fn flips(&self) -> Vec<usize> {
        let mut flipped = Vec::from_iter(self.best.extra);
        let mut trail = self.best.trail;
        for depth in (0..self.best.depth).rev() {
            if trail.recent >> (depth % TRAIL_BITS) & 1 == 1 {
                flipped.push(self.bundles[depth]);
            }
            if depth % TRAIL_BITS == 0 && depth > 0 {
                trail = self.archive[trail.earlier as usize];
            }
        }
        flipped.sort_unstable_by_key(|bundle| (bundle.side, bundle.run));
        flipped
            .chunk_by(|a, b| (a.side, a.run) == (b.side, b.run))
            .flat_map(|bundles| {
                let count = bundles.iter().map(|bundle| bundle.count).sum();
                &self.sides[bundles[0].side].sorted[bundles[0].run..][..count]
            })
            .map(|item| item.index)
            .collect()
    }
}
