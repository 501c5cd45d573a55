//! Binning as a step of a pipeline.

use super::bins::{Bins, assign, check_labels, interval_labels};
use super::learned::{Learned, numbers};
use super::{ColumnKinds, FittedTransformer, Transformer};
use crate::data::{Categorical, Table};
use crate::error::Result;
use std::sync::Arc;

/// Replaces each numeric column by a categorical one of intervals, as [`cut`](super::cut) does.
///
/// Where the edges are learned, the outer bins are open-ended, so every new value has a bin.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Binner {
    bins: Bins,
    labels: Option<Vec<String>>,
}

impl Binner {
    /// A number of bins of equal width, given edges, or any other [`Bins`].
    pub fn new(bins: impl Into<Bins>) -> Self {
        Self { bins: bins.into(), labels: None }
    }

    /// Up to `count` bins of about equal size.
    pub fn quantiles(count: usize) -> Self {
        Self::new(Bins::MergedQuantiles(count))
    }

    /// Names the bins, from the lowest.
    pub fn labels<S: Into<String>>(self, labels: impl IntoIterator<Item = S>) -> Self {
        Self { labels: Some(labels.into_iter().map(Into::into).collect()), ..self }
    }
}

impl Transformer for Binner {
    type Fitted = FittedBinner;
    const ACTS_ON: ColumnKinds = ColumnKinds::Numeric;

    fn fit(&self, table: &Table) -> Result<FittedBinner> {
        let learn = |name: &str, values: &[f64]| {
            let mut edges = self.bins.edges(name, values)?;
            let (last, is_given) = (edges.len() - 1, matches!(self.bins, Bins::Edges(_)));
            if !is_given {
                (edges[0], edges[last]) = (f64::NEG_INFINITY, f64::INFINITY);
            }
            let labels = match &self.labels {
                Some(labels) => check_labels(labels, last).map(|()| labels.clone())?,
                None => {
                    let all = table.numeric(name)?;
                    interval_labels(&edges, all, &assign(name, all, &edges)?, is_given)
                }
            };
            Ok((edges, labels.into()))
        };
        Learned::from_numbers(table, learn).map(FittedBinner)
    }
}

/// What [`Binner`] fits.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct FittedBinner(#[cfg_attr(feature = "serde", serde(deserialize_with = "sound_bins"))] EdgesAndLabels);

type EdgesAndLabels = Learned<(Vec<f64>, Arc<[String]>)>;

impl FittedBinner {
    /// The exact edges of a column's bins.
    pub fn edges(&self, column: &str) -> Option<&[f64]> {
        Some(&self.0.get(column)?.0)
    }
}

impl FittedTransformer for FittedBinner {
    fn transform(&self, table: &Table) -> Result<Table> {
        self.0.replace(table, |name, (edges, labels), column| {
            let codes = assign(name, numbers(name, column)?, edges)?;
            Ok(vec![(name.to_owned(), Categorical::from_codes(labels, codes.into()).into())])
        })
    }
}

#[cfg(feature = "serde")]
crate::checked::checked!(fn sound_bins: EdgesAndLabels, |own| own.iter().all(|(_, (edges, labels))| !labels.is_empty() && edges.len() == labels.len() + 1));
