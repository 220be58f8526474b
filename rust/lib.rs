//! The kernels of cyrrus. They see strings and integers, and know nothing of slides or roles.

pub mod counter;
mod cpu;
pub mod knapsack;
pub mod matcher;

#[cfg(feature = "python")]
mod py;
