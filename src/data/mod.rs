//! Tables, datasets and the ways to get data into them.

mod column;
#[cfg(feature = "csv")]
mod csv;
mod dataset;
mod display;
mod fingerprint;
mod schema;
#[cfg(feature = "serde")]
mod stored;
mod table;

#[cfg(feature = "csv")]
pub use self::csv::{CsvBatches, CsvOptions, DecimalMark};
pub(crate) use column::Origin;
pub use column::{Categorical, Column, Numeric};
pub use dataset::Dataset;
pub(crate) use fingerprint::TrainingRows;
pub use schema::Schema;
pub use table::{Row, Table};
