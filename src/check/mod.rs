//! Property tests for your own models: proptest strategies, and the contract that every model keeps.
//!
//! ```
//! use residua::{check, prelude::*};
//!
//! check::regressor(&Ridge::new(1.0))?;
//! check::transformer(&StandardScaler::new())?;
//! # Ok::<(), check::Violation>(())
//! ```

mod contract;
mod strategies;

pub use contract::{Violation, regressor, transformer};
pub use strategies::{Flavor, Problem, problems, tables};
