//! Exact 0/1 knapsack.

/// The ascending indices of a most valuable choice whose weights fit `budget`.
pub fn solve(_values: &[u64], _weights: &[u64], _budget: u64) -> Result<Vec<usize>, String> {
    Err("no solver is built in yet".into())
}
