//! Pulling extreme values in.

use super::learned::Learned;
use super::scale::quantile_range;
use super::{ColumnKinds, FittedTransformer, Transformer};
use crate::data::Table;
use crate::error::{Result, no_infinity, non_negative};
use crate::numeric::{order::quantiles, reduce::map_column};

/// Replaces each value beyond a limit, learned in training, by that limit.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Clipper {
    quantiles: (f64, f64),
    reach: f64,
}

impl Clipper {
    /// Clips at `reach` interquartile ranges beyond the quartiles; a box plot uses 1.5.
    ///
    /// A column whose quartiles are equal, such as a rare indicator, is left alone, as clipping would
    /// make it constant.
    pub fn box_plot(reach: f64) -> Self {
        Self { quantiles: (0.25, 0.75), reach }
    }

    /// Clips at two quantiles, given from 0 to 1, unless they are equal.
    pub fn quantiles(low: f64, high: f64) -> Self {
        Self { quantiles: (low, high), reach: 0.0 }
    }
}

impl Transformer for Clipper {
    type Fitted = FittedClipper;
    const ACTS_ON: ColumnKinds = ColumnKinds::Numeric;

    fn fit(&self, table: &Table) -> Result<FittedClipper> {
        let ((low, high), reach) = (self.quantiles, non_negative("reach", self.reach)?);
        quantile_range(low, high)?;
        let limits = |_: &str, values: &[f64]| {
            let at = quantiles(values, &[low, high]);
            let margin = if at[0] < at[1] { reach * at[1] - reach * at[0] } else { f64::INFINITY };
            Ok((at[0] - margin, at[1] + margin))
        };
        Learned::from_numbers(table, limits).map(FittedClipper)
    }
}

/// What [`Clipper`] fits.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct FittedClipper(#[cfg_attr(feature = "serde", serde(deserialize_with = "sound_limits"))] Learned<(f64, f64)>);

impl FittedClipper {
    /// The lower and upper limit of a column.
    pub fn limits(&self, column: &str) -> Option<(f64, f64)> {
        self.0.get(column).copied()
    }
}

impl FittedTransformer for FittedClipper {
    fn transform(&self, table: &Table) -> Result<Table> {
        self.0.map_numbers(table, |name, &(low, high), values| {
            no_infinity(name, values)?;
            Ok(map_column(values, move |value| value.clamp(low, high)))
        })
    }
}

#[cfg(feature = "serde")]
crate::checked::checked!(fn sound_limits: Learned<(f64, f64)>, |own| own.iter().all(|(_, (low, high))| low <= high));
