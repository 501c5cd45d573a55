//! From the columns of a table to the terms of a design.

use super::chebyshev::Chebyshev;
use super::design::{Design, Term};
use crate::data::{Categorical, Column, Dataset, Schema, Table};
use crate::error::{Error, Result};

const MOST_LEVELS: usize = 2_000;
const MOST_TERMS: usize = 10_000;
pub(super) const MOST_DEGREE: usize = 100;
const INTERCEPT: &str = "(intercept)";

/// A recipe, learned in training, that gives any table with the same columns the same terms.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Expansion {
    pub schema: Schema,
    pub intercept: bool,
    pub(super) polynomial: Option<Chebyshev>,
}

impl Expansion {
    /// Numeric columns as they are, and an indicator for each level but the first.
    pub fn of_columns(table: &Table, intercept: bool) -> Result<Self> {
        Self::of_schema(table.schema().clone(), intercept)
    }

    pub(super) fn of_schema(schema: Schema, intercept: bool) -> Result<Self> {
        let expansion = Self { schema, intercept, polynomial: None };
        let mut terms = usize::from(intercept);
        for (position, name) in expansion.schema.names().iter().enumerate() {
            let got = expansion.schema.levels(position).map_or(1, <[String]>::len);
            if got > MOST_LEVELS {
                let advice = "drop it if it is an identifier or a date, or merge its rare levels";
                return Err(Error::TooLarge {
                    what: format!("the number of levels of `{name}`"),
                    got,
                    limit: MOST_LEVELS,
                    advice,
                });
            }
            terms += got;
        }
        match terms {
            0 => {
                Err(Error::TooFew { what: "a fit without an intercept".to_owned(), unit: "feature", needed: 1, got: 0 })
            }
            1..=MOST_TERMS => Ok(expansion),
            got => Err(Error::TooLarge {
                what: "the number of terms".to_owned(),
                got,
                limit: MOST_TERMS,
                advice: "use fewer columns",
            }),
        }
    }

    /// The powers of the one feature, up to `degree`.
    pub fn of_powers(data: &Dataset, degree: usize, intercept: bool) -> Result<Self> {
        let lowest = usize::from(!intercept);
        if !(lowest..=MOST_DEGREE).contains(&degree) {
            return Err(Error::parameter("degree", degree as f64, format!("from {lowest} to {MOST_DEGREE}")));
        }
        let table = data.features();
        let (name, x) = table.only_column("a polynomial")?;
        let basis = Chebyshev::covering(x, data.weights(), degree, intercept);
        let mut distinct = Vec::new();
        for (row, &value) in x.iter().enumerate() {
            let counts = data.weights().is_none_or(|weights| weights[row] > 0.0) && (intercept || value != 0.0);
            if counts && !distinct.contains(&value) {
                distinct.push(value);
            }
            if distinct.len() == basis.terms() {
                return Ok(Self { schema: table.schema().clone(), intercept, polynomial: Some(basis) });
            }
        }
        table.check_finite(name, x)?;
        let what = format!("a polynomial of degree {degree} in `{name}`");
        Err(Error::TooFew { what, unit: "distinct values", needed: basis.terms(), got: distinct.len() })
    }

    /// Each term's column, and its level if it has one. Without an intercept, the first
    /// categorical column keeps its first level, as in R.
    pub(super) fn column_terms(&self) -> impl Iterator<Item = (usize, Option<usize>)> {
        let mut has_baseline = self.intercept;
        (0..self.schema.names().len()).flat_map(move |position| {
            let levels = self.schema.levels(position);
            let range =
                levels.map_or(0..1, |levels| usize::from(std::mem::replace(&mut has_baseline, true))..levels.len());
            range.map(move |level| (position, levels.map(|_| level)))
        })
    }

    /// The position in the schema of the column that each term comes from; the intercept has none.
    pub fn term_columns(&self) -> Vec<Option<usize>> {
        let intercept = self.intercept.then_some(None).into_iter();
        match &self.polynomial {
            Some(basis) => intercept.chain(vec![Some(0); basis.degree]).collect(),
            None => intercept.chain(self.column_terms().map(|(position, _)| Some(position))).collect(),
        }
    }

    pub fn term_names(&self) -> Vec<String> {
        let names = self.schema.names();
        let intercept = self.intercept.then(|| INTERCEPT.to_owned()).into_iter();
        let power = |power: usize| if power == 1 { names[0].clone() } else { format!("{}^{power}", names[0]) };
        let column = |(position, level): (usize, Option<usize>)| match level.zip(self.schema.levels(position)) {
            Some((level, levels)) => format!("{}={}", names[position], levels[level]),
            None => names[position].clone(),
        };
        match &self.polynomial {
            Some(basis) => intercept.chain((1..=basis.degree).map(power)).collect(),
            None => intercept.chain(self.column_terms().map(column)).collect(),
        }
    }

    /// The names of the terms but the intercept.
    pub fn slope_names(&self) -> Vec<String> {
        self.term_names().split_off(usize::from(self.intercept))
    }

    /// The terms of `data` with its target and weights.
    pub fn problem<'a>(&'a self, data: &'a Dataset) -> Result<Design<'a>> {
        Ok(self.design(data.features())?.and([data.target()]).weighted(data.weights()))
    }

    /// The categorical columns that give no term, because they have one level.
    pub fn idle_columns(&self) -> Vec<String> {
        let mut idle = vec![true; self.schema.names().len()];
        self.column_terms().for_each(|(position, _)| idle[position] = false);
        self.schema.names().iter().zip(idle).filter(|(_, idle)| *idle).map(|(name, _)| name.clone()).collect()
    }

    /// The terms for the rows of `table`. Its numbers are not read, so they may not be finite.
    pub fn design<'a>(&'a self, table: &'a Table) -> Result<Design<'a>> {
        let found = self.schema.find_in(table)?;
        let mut columns = Vec::with_capacity(found.len() + 2);
        columns.extend(self.intercept.then_some(Term::Constant));
        if let (Some(basis), [Column::Numeric(x)]) = (&self.polynomial, &found[..]) {
            columns.extend((columns.len()..basis.terms()).map(|order| Term::Polynomial { x, basis, order }));
            return Ok(Design { rows: table.n_rows(), columns, weights: None });
        }
        let mut codes = Vec::new();
        for (position, column) in found.iter().enumerate().filter(|_| !self.schema.is_numeric()) {
            let labels = column.as_categorical().map(|labels| self.level_codes(position, labels));
            codes.push(labels.transpose().map_err(|error| table.locate(error))?.unwrap_or_default());
        }
        columns.extend(self.column_terms().map(|(position, level)| match found[position] {
            Column::Numeric(values) => Term::Values(values),
            Column::Categorical(labels) => {
                Term::Level { codes: labels.codes(), code: codes[position][level.unwrap_or(0)] }
            }
        }));
        Ok(Design { rows: table.n_rows(), columns, weights: None })
    }

    /// The code in `labels` of each training level, having checked that every row has such a level.
    fn level_codes(&self, position: usize, labels: &Categorical) -> Result<Vec<u32>> {
        let (column, levels) =
            (self.schema.names()[position].clone(), self.schema.levels(position).unwrap_or_default());
        let in_training = labels.codes_among(levels);
        let unknown = |&code: &u32| in_training.get(code as usize).is_none_or(|&known| known == Categorical::MISSING);
        if let Some(row) = labels.codes().iter().position(unknown) {
            return Err(match labels.label(row) {
                Some(level) => Error::UnseenLevel { row, column, level: level.to_owned() },
                None => Error::MissingValue { row, column },
            });
        }
        let mut codes = vec![Categorical::MISSING; levels.len()];
        in_training.iter().zip(0..).for_each(|(&level, code)| codes[level as usize] = code);
        Ok(codes)
    }

    /// Why `what`, computed from `table`, was not finite.
    pub fn blame(&self, table: &Table, what: &'static str) -> Error {
        let columns = self.schema.find_in(table).unwrap_or_default();
        let check = |(name, column): (&String, &Column)| table.check_finite(name, column.as_numeric()?).err();
        self.schema.names().iter().zip(columns).find_map(check).unwrap_or_else(|| Error::overflow(what))
    }
}
