//! Standard scaling, batch by batch.

use super::{filled, join};
use crate::data::{Schema, Table};
use crate::error::{Result, no_infinity};
use crate::numeric::moments::{Moments, Tally};
use crate::numeric::reduce::{map_each, without_gaps};
use crate::transform::FittedScaler;

/// The mean and spread of each numeric column so far. Missing values are passed over.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct ScalerSums(Option<(Schema, Vec<Tally>)>);

impl ScalerSums {
    /// The sums of no rows.
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes in a batch. Later ones are matched to the first by name.
    ///
    /// # Errors
    /// If a column is absent or has changed its kind, or a value is infinite.
    pub fn add(&mut self, batch: &Table) -> Result<()> {
        let batch = self.0.as_ref().map_or_else(|| Ok(batch.clone()), |own| own.0.narrow(batch))?;
        let tallies = map_each(&Vec::from_iter(batch.iter()), batch.n_rows(), |&(name, column)| {
            let values = column.as_numeric().unwrap_or_default();
            let whole = Moments::of(values);
            if whole.is_finite() {
                return Ok(Tally::new(whole, values.len() as f64));
            }
            no_infinity(name, values).map_err(|error| batch.locate(error))?;
            let present = without_gaps(values);
            Ok(Tally::new(Moments::of(&present), present.len() as f64))
        });
        self.merge(&Self(Some((batch.schema().clone(), tallies.into_iter().collect::<Result<_>>()?))))
    }

    /// Takes in the rows of other sums.
    ///
    /// # Errors
    /// If the two have different columns.
    pub fn merge(&mut self, other: &Self) -> Result<()> {
        join(&mut self.0, other.0.as_ref(), |(schema, own), (other_schema, others)| {
            let merged = |(own, place): (&Tally, usize)| others.get(place).map_or(*own, |other| own.merged(other));
            Ok((schema.clone(), own.iter().zip(schema.places_in(other_schema)?).map(merged).collect()))
        })
    }

    /// What [`StandardScaler`](crate::transform::StandardScaler) would fit to all the rows.
    ///
    /// # Errors
    /// If there is no batch, or a numeric column has had no value.
    pub fn fit(&self) -> Result<FittedScaler> {
        let (schema, tallies) = filled(&self.0, "a scaler")?;
        FittedScaler::standard(schema, |position| tallies.get(position).and_then(Tally::moments))
    }
}
