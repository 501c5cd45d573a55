//! What the transforms that treat each column alone have in common.

use crate::data::{Categorical, Column, Numeric, Schema, Table};
use crate::error::{Error, Result, no_infinity};
use crate::numeric::buffer::{Buffer, Zeroed};
use crate::numeric::reduce::{first_rejected, map_each, map_to, without_gaps};
use std::borrow::Cow;
use std::hint::select_unpredictable;

/// Transforms that add columns make at most this many, and this many values.
const MOST_COLUMNS: usize = 10_000;
const MOST_VALUES: usize = 1_000_000_000;

pub(super) type Columns = Vec<(String, Column)>;

/// Something learned for each of some columns of a table.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(remote = "Self"))]
pub(super) struct Learned<P> {
    pub schema: Schema,
    /// One for each column of the schema; `None` for those that pass through.
    pub parts: Vec<Option<P>>,
}

impl<P: Send + Sync> Learned<P> {
    pub fn from_columns(
        table: &Table,
        learn: impl Fn(&str, &Column) -> Result<Option<P>> + Sync + Send,
    ) -> Result<Self> {
        let parts = map_each(&Vec::from_iter(table.iter()), table.n_rows(), |&(name, column)| learn(name, column));
        let parts = parts.into_iter().collect::<Result<_>>().map_err(|error| table.locate(error))?;
        Ok(Self { schema: table.schema().clone(), parts })
    }

    /// Learns from the values that are present in each numeric column, of which there must be one.
    pub fn from_numbers(table: &Table, learn: impl Fn(&str, &[f64]) -> Result<P> + Sync + Send) -> Result<Self> {
        Self::from_columns(table, |name, column| {
            column.as_numeric().map(|values| learn(name, &present(name, values)?)).transpose()
        })
    }

    pub fn from_labels(table: &Table, learn: impl Fn(&str, &Categorical) -> Result<P> + Sync + Send) -> Result<Self> {
        Self::from_columns(table, |name, column| column.as_categorical().map(|labels| learn(name, labels)).transpose())
    }

    pub fn get(&self, column: &str) -> Option<&P> {
        self.parts[self.schema.position(column).ok()?].as_ref()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &P)> {
        self.schema.names().iter().zip(&self.parts).filter_map(|(name, part)| Some((name.as_str(), part.as_ref()?)))
    }

    /// Replaces each learned column of `table` by the columns that `change` makes of it.
    pub fn replace(
        &self,
        table: &Table,
        change: impl Fn(&str, &P, &Column) -> Result<Columns> + Sync + Send,
    ) -> Result<Table> {
        let table = self.schema.lend_names(table)?;
        self.iter().try_for_each(|(name, _)| table.column(name).map(drop))?;
        let changed = map_each(&Vec::from_iter(table.iter()), table.n_rows(), |&(name, column)| {
            match self.schema.contains(name).then(|| self.get(name)).flatten() {
                Some(part) => change(name, part, column),
                None => Ok(vec![(name.to_owned(), column.clone())]),
            }
        });
        let changed = changed.into_iter().collect::<Result<Vec<_>>>().map_err(|error| table.locate(error))?;
        table.with_same_rows(changed.into_iter().flatten())
    }

    /// Replaces the values of each learned column, which must be numeric.
    pub fn map_numbers(
        &self,
        table: &Table,
        map: impl Fn(&str, &P, &[f64]) -> Result<Buffer> + Sync + Send,
    ) -> Result<Table> {
        self.replace(table, |name, part, column| {
            let values = numbers(name, column)?;
            Ok(vec![(name.to_owned(), values.replaced_by(map(name, part, values)?).into())])
        })
    }
}

pub(super) fn numbers<'a>(name: &str, column: &'a Column) -> Result<&'a Numeric> {
    match column {
        Column::Numeric(values) => Ok(values),
        Column::Categorical(_) => Err(Error::was_numeric(name)),
    }
}

/// A column with no value at all was read as numeric for want of evidence, and is as good as labels.
pub(super) fn labels<'a>(name: &str, column: &'a Column) -> Result<Cow<'a, Categorical>> {
    match column {
        Column::Categorical(labels) => Ok(Cow::Borrowed(labels)),
        Column::Numeric(values) if values.iter().all(|value| value.is_nan()) => {
            Ok(Cow::Owned(Categorical::new(values.iter().map(|_| None::<&str>))))
        }
        Column::Numeric(_) => Err(Error::was_categorical(name)),
    }
}

/// The values that are not missing. There must be one, and none may be infinite.
pub(super) fn present<'a>(name: &str, values: &'a [f64]) -> Result<Cow<'a, [f64]>> {
    let present = match first_rejected(values, f64::is_finite) {
        None => Cow::Borrowed(values),
        Some(_) => no_infinity(name, values).map(|()| without_gaps(values))?,
    };
    if present.is_empty() { Err(Error::EmptyColumn { column: name.to_owned() }) } else { Ok(present) }
}

/// Applies `function` to each value that is not missing. Where its result is not finite, the value
/// is refused: `want` says why.
#[inline(always)]
pub(super) fn map_checked<Z: Zeroed>(
    name: &str,
    values: &[f64],
    want: &'static str,
    function: impl Fn(f64) -> f64 + Sync,
) -> Result<Z> {
    let (mapped, any_infinite) = map_to::<Z, _>(
        values,
        #[inline(always)]
        move |value: f64| {
            // With a branch here, the loop would not be vectorised.
            let result = function(value);
            select_unpredictable(value.is_finite(), select_unpredictable(result.is_nan(), f64::INFINITY, result), value)
        },
    );
    let Some(row) = any_infinite.then(|| first_rejected(mapped.as_ref(), |value| !value.is_infinite())).flatten()
    else {
        return Ok(mapped);
    };
    no_infinity(name, &values[..=row])?;
    Err(Error::OutOfDomain { row, column: name.to_owned(), value: values[row], want })
}

/// Marks a column of which nothing is learned. `Some(())` would be saved as `None`.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Chosen;

impl Learned<Chosen> {
    pub fn numeric_columns(table: &Table) -> Result<Self> {
        Self::from_columns(table, |_, column| Ok(column.as_numeric().map(|_| Chosen)))
    }
}

/// Refuses an expansion that is too large to be meant.
pub(super) fn check_size(what: &str, rows: usize, columns: usize, advice: &'static str) -> Result<()> {
    for (unit, got, limit) in
        [("columns", columns, MOST_COLUMNS), ("values", columns.saturating_mul(rows), MOST_VALUES)]
    {
        if got > limit {
            return Err(Error::TooLarge { what: format!("the number of {unit} from {what}"), got, limit, advice });
        }
    }
    Ok(())
}

#[cfg(feature = "serde")]
crate::checked::checked!(Learned<P>, |own| own.parts.len() == own.schema.names().len());
