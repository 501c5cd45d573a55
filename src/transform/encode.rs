//! From labels to numbers, and from numbers to labels.

use super::bins::check_labels;
use super::learned::{Chosen, Columns, Learned, check_size, labels, numbers};
use super::{ColumnKinds, FittedTransformer, Transformer};
use crate::data::{Categorical, Numeric, Origin, Table};
use crate::error::{Error, Result, all_within, no_infinity};
use crate::numeric::order::sorted;
use crate::numeric::reduce::{map_column, map_each, without_gaps};
use std::sync::Arc;

/// The code among `levels` of each of the column's own levels. Any other label is an error.
fn known_codes(name: &str, column: &Categorical, levels: &[String]) -> Result<Vec<u32>> {
    let known = column.codes_among(levels);
    let is_unseen = |&code: &u32| known.get(code as usize) == Some(&Categorical::MISSING);
    match known.contains(&Categorical::MISSING).then(|| column.codes().iter().position(is_unseen)).flatten() {
        Some(row) => {
            let level = column.label(row).unwrap_or_default().to_owned();
            Err(Error::UnseenLevel { row, column: name.to_owned(), level })
        }
        None => Ok(known),
    }
}

/// Replaces each categorical column by a column of 0 and 1 for each level, named `column=level`.
///
/// The linear and tree models need no such step. An unseen level is an error; see [`RareLevels`](super::RareLevels).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[must_use]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct OneHot {
    drop_first: bool,
}

impl OneHot {
    /// A column for every level.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether to leave out each column's first level, which an intercept makes redundant.
    pub fn drop_first(self, drop_first: bool) -> Self {
        Self { drop_first }
    }
}

impl Transformer for OneHot {
    type Fitted = FittedOneHot;
    const ACTS_ON: ColumnKinds = ColumnKinds::Categorical;

    fn fit(&self, table: &Table) -> Result<FittedOneHot> {
        let levels = Learned::from_labels(table, |_, column| Ok(column.shared_levels().clone()))?;
        Ok(FittedOneHot { levels, first: usize::from(self.drop_first) })
    }
}

/// What [`OneHot`] fits.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct FittedOneHot {
    levels: Learned<Arc<[String]>>,
    first: usize,
}

impl FittedOneHot {
    fn indicators(&self, name: &str, levels: &[String]) -> impl Iterator<Item = (u32, String)> {
        (0..).zip(levels).skip(self.first).map(move |(code, level)| (code, format!("{name}={level}")))
    }
}

impl FittedTransformer for FittedOneHot {
    fn transform(&self, table: &Table) -> Result<Table> {
        if let Some((widest, _)) = self.levels.iter().max_by_key(|(_, levels)| levels.len()) {
            let columns = self.levels.iter().map(|(_, levels)| levels.len()).sum();
            let advice = "drop it if it is an identifier or a date, or apply `RareLevels`";
            check_size(&format!("one-hot coding, most of all of `{widest}`,"), table.n_rows(), columns, advice)?;
        }
        self.levels.replace(table, |name, levels, column| {
            let column = labels(name, column)?;
            let known = known_codes(name, &column, levels)?;
            let indicator = |(level, label): &(u32, String)| {
                let own = known.iter().position(|code| code == level).map_or(Categorical::MISSING, |own| own as u32);
                let is_own =
                    move |code: u32| if code == Categorical::MISSING { f64::NAN } else { f64::from(code == own) };
                (
                    label.clone(),
                    Numeric::shared(map_column(column.codes(), is_own)).derived(Origin::part_of(name)).into(),
                )
            };
            Ok(map_each(&Vec::from_iter(self.indicators(name, levels)), table.n_rows(), indicator))
        })
    }

    fn inverse_transform(&self, table: &Table) -> Result<Table> {
        let mut columns: Columns = table.iter().map(|(name, column)| (name.to_owned(), column.clone())).collect();
        for (name, levels) in self.levels.iter() {
            let (mut codes, mut place) = (
                vec![if self.first == 1 && !levels.is_empty() { 0 } else { Categorical::MISSING }; table.n_rows()],
                columns.len(),
            );
            for (level, label) in self.indicators(name, levels) {
                let values = table.numeric(&label)?;
                all_within(&label, values, |v| v == 0.0 || v == 1.0 || v.is_nan(), "an indicator must be 0 or 1")
                    .map_err(|e| table.locate(e))?;
                for (code, &value) in codes.iter_mut().zip(values).filter(|(_, value)| **value != 0.0) {
                    *code = if value == 1.0 { level } else { Categorical::MISSING };
                }
                place = place.min(columns.iter().position(|(other, _)| *other == label).unwrap_or(place));
                columns.retain(|(other, _)| *other != label);
            }
            columns.insert(
                place.min(columns.len()),
                (name.to_owned(), Categorical::from_codes(levels, codes.into()).into()),
            );
        }
        table.with_same_rows(columns)
    }
}

/// Replaces each label by the position of its level, from 0. An unseen level is an error.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[must_use]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Ordinal {
    order: Option<Arc<[String]>>,
}

impl Ordinal {
    /// Numbers the levels in their own order, which for text is alphabetical.
    pub fn new() -> Self {
        Self::default()
    }

    /// Numbers the levels in this order, such as from `poor` to `excellent`.
    pub fn order<S: Into<String>>(self, levels: impl IntoIterator<Item = S>) -> Self {
        Self { order: Some(levels.into_iter().map(Into::into).collect()) }
    }
}

impl Transformer for Ordinal {
    type Fitted = FittedOrdinal;
    const ACTS_ON: ColumnKinds = ColumnKinds::Categorical;

    fn fit(&self, table: &Table) -> Result<FittedOrdinal> {
        self.order.iter().try_for_each(|order| check_labels(order, order.len()))?;
        Learned::from_labels(table, |_, column| Ok(self.order.as_ref().unwrap_or(column.shared_levels()).clone()))
            .map(FittedOrdinal)
    }
}

/// What [`Ordinal`] fits.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct FittedOrdinal(Learned<Arc<[String]>>);

impl FittedTransformer for FittedOrdinal {
    fn transform(&self, table: &Table) -> Result<Table> {
        self.0.replace(table, |name, levels, column| {
            let column = labels(name, column)?;
            let numbers =
                Vec::from_iter(known_codes(name, &column, levels)?.into_iter().map(f64::from).chain([f64::NAN]));
            let values = map_column(column.codes(), |code| numbers[(code as usize).min(numbers.len() - 1)]);
            Ok(vec![(name.to_owned(), Numeric::shared(values).into())])
        })
    }

    fn inverse_transform(&self, table: &Table) -> Result<Table> {
        self.0.replace(table, |name, levels, column| {
            let values = numbers(name, column)?;
            let is_code =
                |value: f64| value.is_nan() || (value.fract() == 0.0 && (0.0..levels.len() as f64).contains(&value));
            all_within(name, values, is_code, "it must be the number of a level")?;
            let codes = values.iter().map(|&value| if value.is_nan() { Categorical::MISSING } else { value as u32 });
            Ok(vec![(name.to_owned(), Categorical::from_codes(levels, codes.collect()).into())])
        })
    }
}

/// Makes each distinct number a level, for codes such as an hour or a postcode. Levels are in numeric order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct AsCategorical;

impl Transformer for AsCategorical {
    type Fitted = FittedAsCategorical;

    fn fit(&self, table: &Table) -> Result<FittedAsCategorical> {
        Learned::numeric_columns(table).map(FittedAsCategorical)
    }
}

/// What [`AsCategorical`] fits: the names of its columns.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct FittedAsCategorical(Learned<Chosen>);

impl FittedTransformer for FittedAsCategorical {
    fn transform(&self, table: &Table) -> Result<Table> {
        self.0.replace(table, |name, Chosen, column| {
            let values = numbers(name, column)?;
            no_infinity(name, values)?;
            let mut distinct = sorted(&without_gaps(values));
            distinct.dedup();
            let code = |&value: &f64| {
                if value.is_nan() { Categorical::MISSING } else { distinct.partition_point(|&v| v < value) as u32 }
            };
            let levels = distinct.iter().map(f64::to_string).collect();
            Ok(vec![(name.to_owned(), Categorical::from_codes(&levels, values.iter().map(code).collect()).into())])
        })
    }

    fn inverse_transform(&self, table: &Table) -> Result<Table> {
        self.0.replace(table, |name, Chosen, column| {
            let parse = |label: Option<&str>| {
                label.map_or(Ok(f64::NAN), |label| label.parse().map_err(|_| Error::was_numeric(name)))
            };
            Ok(vec![(name.to_owned(), labels(name, column)?.labels().map(parse).collect::<Result<Numeric>>()?.into())])
        })
    }
}
