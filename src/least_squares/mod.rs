//! The one least-squares core. `docs/accuracy.md` explains the method.
//!
//! An [`Expansion`] turns a table into a [`Design`]. The solver shifts and scales blocks of its
//! rows by a `Frame`, sums their cross-products, and eliminates. A [`Fit`] holds the result.

mod chebyshev;
mod conditioning;
mod correlations;
mod design;
mod elimination;
mod equation;
mod expansion;
mod fit;
mod frame;
mod products;
mod ridge;
mod running;
mod solve;

pub(crate) use correlations::{Correlations, PartProducts};
pub(crate) use design::{Design, Term};
pub(crate) use equation::Equation;
pub(crate) use expansion::Expansion;
pub(crate) use fit::Fit;
pub(crate) use ridge::RidgePath;
pub(crate) use running::RunningProducts;
pub(crate) use solve::Solution;
