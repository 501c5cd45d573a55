//! Shifting and scaling each column.

use super::learned::{Learned, map_checked};
use super::{ColumnKinds, FittedTransformer, TargetTransform, Transformer};
use crate::data::{Schema, Table};
use crate::error::{Error, Result, fraction, representable};
use crate::numeric::{ROUNDING, moments::Moments, order::quantiles, reduce::extremes};

/// Subtracts the mean and divides by the standard deviation, with divisor n as in scikit-learn.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[must_use]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct StandardScaler;

impl StandardScaler {
    /// The scaler.
    pub fn new() -> Self {
        Self
    }
}

/// Maps the smallest and largest training value to the ends of a range. New values may fall outside it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct MinMaxScaler {
    range: (f64, f64),
}

impl MinMaxScaler {
    /// Scales to the range from 0 to 1.
    pub fn new() -> Self {
        Self { range: (0.0, 1.0) }
    }

    /// Scales to another range.
    pub fn range(self, low: f64, high: f64) -> Self {
        Self { range: (low, high) }
    }
}

impl Default for MinMaxScaler {
    fn default() -> Self {
        Self::new()
    }
}

/// Subtracts the median and divides by the distance between two quantiles, which outliers cannot move.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct RobustScaler {
    quantiles: (f64, f64),
}

impl RobustScaler {
    /// Divides by the interquartile range.
    pub fn new() -> Self {
        Self { quantiles: (0.25, 0.75) }
    }

    /// Divides by the distance between other quantiles, given from 0 to 1.
    pub fn quantiles(self, low: f64, high: f64) -> Self {
        Self { quantiles: (low, high) }
    }
}

impl Default for RobustScaler {
    fn default() -> Self {
        Self::new()
    }
}

/// Checks two probabilities, of which `high` must be the larger.
pub(super) fn quantile_range(low: f64, high: f64) -> Result<()> {
    if fraction("low", low)? < fraction("high", high)? {
        Ok(())
    } else {
        Err(Error::parameter("high", high, format!("above {low}")))
    }
}

#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Scaling {
    center: f64,
    /// `None` where there was no spread to divide by.
    scale: Option<f64>,
}

impl Scaling {
    fn standard(moments: Moments) -> Result<Self> {
        Self::new(moments.mean(), moments.spread, moments.mean())
    }

    /// `size` is that of the values between which the spread was measured.
    fn new(center: f64, spread: f64, size: f64) -> Result<Self> {
        Ok(Self {
            center,
            scale: Some(representable("the scale", spread)?).filter(|&spread| spread > ROUNDING * size.abs()),
        })
    }
}

/// What the scalers fit: `(value − center) / scale` for each numeric column.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct FittedScaler {
    columns: Learned<Scaling>,
    /// Where 0 and 1 then go.
    range: (f64, f64),
}

impl FittedScaler {
    fn new(table: &Table, learn: impl Fn(&[f64]) -> Result<Scaling> + Sync + Send) -> Result<Self> {
        Ok(Self { columns: Learned::from_numbers(table, |_, values| learn(values))?, range: (0.0, 1.0) })
    }

    /// The standard scaler for the numeric columns of `schema`, given the moments at each position.
    pub(crate) fn standard(schema: &Schema, moments: impl Fn(usize) -> Option<Moments>) -> Result<Self> {
        let scaling = |(position, name): (usize, &String)| {
            let own = || moments(position).ok_or_else(|| Error::EmptyColumn { column: name.clone() });
            schema.levels(position).is_none().then(|| Scaling::standard(own()?)).transpose()
        };
        let parts = schema.names().iter().enumerate().map(scaling).collect::<Result<_>>()?;
        Ok(Self { columns: Learned { schema: schema.clone(), parts }, range: (0.0, 1.0) })
    }

    /// What is subtracted from a column: its mean, minimum or median.
    pub fn center(&self, column: &str) -> Option<f64> {
        Some(self.columns.get(column)?.center)
    }

    /// What a column is then divided by.
    pub fn scale(&self, column: &str) -> Option<f64> {
        Some(self.columns.get(column)?.scale.unwrap_or(1.0))
    }

    /// The columns that had no spread beyond rounding, and so have a scale of 1.
    pub fn unscaled(&self) -> Vec<&str> {
        self.columns.iter().filter(|(_, scaling)| scaling.scale.is_none()).map(|(name, _)| name).collect()
    }
}

const OVERFLOW: &str = "scaling it overflows; correct or drop that row";

impl FittedTransformer for FittedScaler {
    fn transform(&self, table: &Table) -> Result<Table> {
        let (low, width) = (self.range.0, self.range.1 - self.range.0);
        self.columns.map_numbers(table, |name, &Scaling { center, scale }, values| {
            let scale = scale.unwrap_or(1.0);
            map_checked(name, values, OVERFLOW, move |value| (value - center) / scale * width + low)
        })
    }

    fn inverse_transform(&self, table: &Table) -> Result<Table> {
        let (low, width) = (self.range.0, self.range.1 - self.range.0);
        self.columns.map_numbers(table, |name, &Scaling { center, scale }, values| {
            let scale = scale.unwrap_or(1.0);
            map_checked(name, values, OVERFLOW, move |value| (value - low) / width * scale + center)
        })
    }
}

impl Transformer for StandardScaler {
    type Fitted = FittedScaler;
    const ACTS_ON: ColumnKinds = ColumnKinds::Numeric;

    fn fit(&self, table: &Table) -> Result<FittedScaler> {
        FittedScaler::new(table, |values| Scaling::standard(Moments::of(values)))
    }
}

impl Transformer for MinMaxScaler {
    type Fitted = FittedScaler;
    const ACTS_ON: ColumnKinds = ColumnKinds::Numeric;

    fn fit(&self, table: &Table) -> Result<FittedScaler> {
        let (low, high) = self.range;
        if !(low < high && (high - low).is_finite()) {
            return Err(Error::parameter("high", high, format!("finite and above {low}")));
        }
        let scaler = FittedScaler::new(table, |values| {
            let (min, max) = extremes(values);
            Scaling::new(min, max - min, max)
        });
        Ok(FittedScaler { range: self.range, ..scaler? })
    }
}

impl Transformer for RobustScaler {
    type Fitted = FittedScaler;
    const ACTS_ON: ColumnKinds = ColumnKinds::Numeric;

    fn fit(&self, table: &Table) -> Result<FittedScaler> {
        let (low, high) = self.quantiles;
        quantile_range(low, high)?;
        FittedScaler::new(table, |values| {
            let at = quantiles(values, &[low, 0.5, high]);
            Scaling::new(at[1], at[2] - at[0], at[2])
        })
    }
}

impl TargetTransform for StandardScaler {}
impl TargetTransform for MinMaxScaler {}
impl TargetTransform for RobustScaler {}
