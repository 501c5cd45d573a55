//! A table's columns as trees read them.

use crate::data::{Categorical, Column, Schema, Table};
use crate::error::{Error, Result};
use crate::numeric::reduce::{first_rejected, map_each};
use std::borrow::Cow;

const MOST_LEVELS: usize = 10_000;

/// Numbers, or the codes of the training levels as numbers. NaN is missing.
pub(super) struct Feature<'a> {
    pub values: Cow<'a, [f64]>,
    pub levels: Option<usize>,
    pub has_gaps: bool,
}

/// The columns of `table` that `schema` names. `table` has been through [`Schema::narrow`].
pub(super) fn features<'a>(schema: &Schema, table: &'a Table) -> Result<Vec<Feature<'a>>> {
    let columns = Vec::from_iter(schema.find_in(table)?.into_iter().enumerate());
    let feature = |&(position, column): &(usize, &'a Column)| {
        let (name, levels) = (&schema.names()[position], schema.levels(position));
        if let Some(got) = levels.map(<[String]>::len).filter(|&count| count > MOST_LEVELS) {
            let advice = "drop it if it is an identifier or a date, or apply `RareLevels`";
            return Err(Error::TooLarge {
                what: format!("the number of levels of `{name}`"),
                got,
                limit: MOST_LEVELS,
                advice,
            });
        }
        let values: Cow<'a, [f64]> = match column {
            Column::Numeric(values) => Cow::Borrowed(values),
            Column::Categorical(labels) => {
                let number = |code: u32| if code == Categorical::MISSING { f64::NAN } else { code.into() };
                labels.recoded(&labels.codes_among(levels.unwrap_or_default())).map(number).collect()
            }
        };
        let has_gaps = first_rejected(&values, f64::is_finite).is_some();
        if has_gaps {
            crate::error::no_infinity(name, &values).map_err(|error| table.locate(error))?;
        }
        Ok(Feature { values, levels: levels.map(<[String]>::len), has_gaps })
    };
    map_each(&columns, table.n_rows(), feature).into_iter().collect()
}
