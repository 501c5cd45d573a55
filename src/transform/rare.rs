//! Merging the levels that are too rare to learn from.

use super::learned::{Learned, labels};
use super::{ColumnKinds, FittedTransformer, Transformer};
use crate::data::{Categorical, Table};
use crate::error::{Result, fraction};
use crate::numeric::order::snapped;
use std::sync::Arc;

/// Merges each column's rare levels into one, which also takes every level unseen in training.
///
/// If a column has no rare level, a model learns nothing about a merged one, so unseen levels go to
/// the most frequent level instead.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct RareLevels {
    count: usize,
    share: f64,
    label: String,
}

impl RareLevels {
    /// Merges the levels with fewer than `count` rows.
    pub fn below(count: usize) -> Self {
        Self { count, share: 0.0, label: "other".to_owned() }
    }

    /// Merges the levels with less than `share` of the rows, from 0 to 1.
    pub fn below_share(share: f64) -> Self {
        Self { share, ..Self::below(0) }
    }

    /// The name of the merged level; `other` by default. A level that already has it joins the merged one.
    pub fn label(self, label: impl Into<String>) -> Self {
        Self { label: label.into(), ..self }
    }
}

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(remote = "Self"))]
struct Merge {
    /// The levels that are left, the merged one last.
    levels: Arc<[String]>,
    fallback: u32,
}

impl Transformer for RareLevels {
    type Fitted = FittedRareLevels;
    const ACTS_ON: ColumnKinds = ColumnKinds::Categorical;

    fn fit(&self, table: &Table) -> Result<FittedRareLevels> {
        let fewest = self.count.max(snapped(fraction("share", self.share)? * table.n_rows() as f64).ceil() as usize);
        let learn = |_: &str, column: &Categorical| {
            let counts = column.counts();
            let common =
                column.levels().iter().zip(&counts).filter(|&(level, &count)| count >= fewest && *level != self.label);
            let mut levels: Vec<String> = common.map(|(level, _)| level.clone()).collect();
            let fallback = match column.most_frequent() {
                Some(code) if levels.len() == counts.len() => code,
                _ => {
                    levels.push(self.label.clone());
                    levels.len() - 1
                }
            };
            Ok(Merge { levels: levels.into(), fallback: fallback as u32 })
        };
        Learned::from_labels(table, learn).map(FittedRareLevels)
    }
}

/// What [`RareLevels`] fits.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct FittedRareLevels(Learned<Merge>);

impl FittedRareLevels {
    /// The levels that a column is left with.
    pub fn levels(&self, column: &str) -> Option<&[String]> {
        Some(&self.0.get(column)?.levels)
    }
}

impl FittedTransformer for FittedRareLevels {
    fn transform(&self, table: &Table) -> Result<Table> {
        self.0.replace(table, |name, Merge { levels, fallback }, column| {
            let column = labels(name, column)?;
            let mut codes = column.codes_among(levels);
            codes.iter_mut().filter(|code| **code == Categorical::MISSING).for_each(|code| *code = *fallback);
            Ok(vec![(name.to_owned(), Categorical::from_codes(levels, column.recoded(&codes).collect()).into())])
        })
    }
}

#[cfg(feature = "serde")]
crate::checked::checked!(Merge, |own| (own.fallback as usize) < own.levels.len());
