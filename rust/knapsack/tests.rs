use super::{Item, solve, table};

/// Makes a value from a weight and a random number.
type Family = fn(u64, u64) -> u64;

const FAMILIES: [Family; 6] = [
    |_, random| random % 100,
    |_, random| [10, 50, 100][random as usize % 3],
    |weight, _| weight + 10,
    |weight, _| weight.saturating_sub(10),
    |weight, _| weight,
    |weight, random| weight + 10 + random % 3,
];

fn problems() -> impl Iterator<Item = (Vec<u64>, Vec<u64>, u64)> {
    let mut seed = 1u64;
    let mut random = move || {
        seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1);
        seed >> 33
    };
    (0..1200).map(move |round| {
        let (size, spread) = (random() % 120, 2 + random() % 60);
        let weights: Vec<u64> = (0..size).map(|_| random() % spread).collect();
        let family = FAMILIES[round % FAMILIES.len()];
        let values = weights.iter().map(|&w| family(w, random())).collect();
        let budget = random() % (weights.iter().sum::<u64>() + 2);
        (values, weights, budget)
    })
}

fn assert_best(values: &[u64], weights: &[u64], budget: u64, chosen: &[usize]) {
    let mut row = vec![0; budget as usize + 1];
    for (&value, &weight) in values.iter().zip(weights) {
        for room in (weight as usize..row.len()).rev() {
            row[room] = row[room].max(row[room - weight as usize] + value);
        }
    }
    let total = |numbers: &[u64]| chosen.iter().map(|&index| numbers[index]).sum::<u64>();
    assert!(chosen.is_sorted_by(|a, b| a < b));
    assert!(total(weights) <= budget);
    assert_eq!(total(values), row[budget as usize]);
}

#[test]
fn solve_finds_the_optimum() {
    for (values, weights, budget) in problems() {
        let chosen = solve(&values, &weights, budget).unwrap();
        assert_best(&values, &weights, budget, &chosen);
    }
}

#[test]
fn the_table_alone_finds_the_optimum() {
    for (values, mut weights, budget) in problems() {
        weights.iter_mut().for_each(|weight| *weight += 1);
        let items = (0..values.len()).map(|index| Item {
            value: values[index] as i64,
            weight: weights[index] as i64,
            index,
        });
        let mut chosen = table::solve(items.collect(), budget as i64).unwrap();
        chosen.sort_unstable();
        assert_best(&values, &weights, budget, &chosen);
    }
}

#[test]
fn the_largest_numbers_do_not_overflow() {
    let scale = 1 << 47;
    for (values, weights, budget) in problems().take(300) {
        let scaled = |numbers: &[u64]| numbers.iter().map(|n| n * scale).collect::<Vec<_>>();
        let chosen = solve(&scaled(&values), &scaled(&weights), budget * scale).unwrap();
        assert_best(&values, &weights, budget, &chosen);
    }
    assert!(solve(&[u64::MAX, 1], &[1, 1], 1).is_err());
}
