//! Adding one term to a table, and leaving columns out.

use super::learned::{Columns, Learned, check_size, labels, map_checked, numbers, present};
use super::{FittedTransformer, Transformer};
use crate::data::{Column, Numeric, Origin, Schema, Table};
use crate::error::{Error, Result, at_least, no_infinity};
use crate::numeric::elementary::ln;
use crate::numeric::moments::Moments;
use std::sync::Arc;

type Named = (String, Vec<f64>);

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
enum Form {
    Product,
    Logarithm,
    Above(f64),
}

/// Adds one term that is made from named columns, and keeps those columns.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct AddTerm {
    form: Form,
    columns: Vec<String>,
}

impl AddTerm {
    /// The product of the columns, named like `a*b`. Numbers are centred first. A categorical column
    /// gives a product for each level but its first, and its unseen levels count as the first.
    pub fn product<N: Into<String>>(columns: impl IntoIterator<Item = N>) -> Self {
        Self { form: Form::Product, columns: columns.into_iter().map(Into::into).collect() }
    }

    /// The square of a column's distance from its mean, named like `a*a`.
    pub fn square(column: impl Into<String>) -> Self {
        Self::product(vec![column.into(); 2])
    }

    /// The natural logarithm of a positive column, named like `ln(a)`.
    pub fn logarithm(column: impl Into<String>) -> Self {
        Self { form: Form::Logarithm, columns: vec![column.into()] }
    }

    /// 1 where a column is above `threshold` and 0 elsewhere, named like `a>2.5`.
    pub fn step(column: impl Into<String>, threshold: f64) -> Self {
        Self { form: Form::Above(threshold), columns: vec![column.into()] }
    }
}

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
enum Factor {
    Centre(f64),
    Levels(Arc<[String]>),
}

impl Transformer for AddTerm {
    type Fitted = FittedAddTerm;

    fn fit(&self, table: &Table) -> Result<FittedAddTerm> {
        at_least("columns.len()", self.columns.len(), 1)?;
        if let Form::Above(threshold) = self.form
            && threshold.is_nan()
        {
            return Err(Error::parameter("threshold", threshold, "a number"));
        }
        self.columns.iter().try_for_each(|name| match self.form {
            Form::Product => table.column(name).map(drop),
            _ => table.numeric(name).map(drop),
        })?;
        let factors = Learned::from_columns(table, |name, column| {
            Ok(match column {
                _ if !self.columns.iter().any(|own| own == name) => None,
                Column::Numeric(values) => Some(Factor::Centre(Moments::of(&present(name, values)?).mean())),
                Column::Categorical(labels) => Some(Factor::Levels(labels.shared_levels().clone())),
            })
        })?;
        Ok(FittedAddTerm { term: self.clone(), factors })
    }
}

/// What [`AddTerm`] fits.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct FittedAddTerm {
    term: AddTerm,
    factors: Learned<Factor>,
}

impl FittedAddTerm {
    /// What one column brings to the term: one factor, or one for each level.
    fn factors_of(&self, name: &str, column: &Column) -> Result<Vec<Named>> {
        let centre = match self.factors.get(name) {
            Some(Factor::Levels(levels)) => {
                check_size(&format!("`{name}`"), column.len(), levels.len(), "merge its rare levels")?;
                let labels = labels(name, column)?;
                let is = |level: &str| {
                    labels.labels().map(|own| own.map_or(f64::NAN, |own| f64::from(own == level))).collect()
                };
                return Ok(levels.iter().skip(1).map(|level| (format!("{name}={level}"), is(level))).collect());
            }
            Some(&Factor::Centre(centre)) => centre,
            None => 0.0,
        };
        let (values, want) = (numbers(name, column)?, "this term needs finite values, and a logarithm ones above 0");
        Ok(vec![match self.term.form {
            Form::Product => (name.to_owned(), map_checked(name, values, want, |x| x - centre)?),
            Form::Logarithm => {
                (format!("ln({name})"), map_checked(name, values, want, |x| if x > 0.0 { ln(x) } else { f64::NAN })?)
            }
            Form::Above(limit) => {
                (format!("{name}>{limit}"), map_checked(name, values, want, |x| f64::from(x > limit))?)
            }
        }])
    }

    fn terms(&self, table: &Table) -> Result<Columns> {
        let mut terms = vec![(String::new(), vec![1.0; table.n_rows()])];
        for (position, name) in self.term.columns.iter().enumerate() {
            let (factors, sign) = (self.factors_of(name, table.column(name)?)?, if position > 0 { "*" } else { "" });
            check_size("a product", table.n_rows(), terms.len() * factors.len(), "merge rare levels")?;
            let pairs = terms.iter().flat_map(|term| factors.iter().map(move |factor| (term, factor)));
            let product = |(a, b): (&Named, &Named)| {
                (format!("{}{sign}{}", a.0, b.0), a.1.iter().zip(&b.1).map(|(a, b)| a * b).collect())
            };
            terms = pairs.map(product).collect();
        }
        let column = |(name, values): Named| {
            no_infinity(&name, &values).map(|()| (name, Numeric::from(values).derived(Origin::Product).into()))
        };
        terms.into_iter().map(column).collect()
    }
}

impl FittedTransformer for FittedAddTerm {
    fn transform(&self, table: &Table) -> Result<Table> {
        let table = self.factors.schema.lend_names(table)?;
        table.with_more(self.terms(&table).map_err(|error| table.locate(error))?)
    }
}

/// Leaves out the named columns.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct DropColumns(Vec<String>);

impl DropColumns {
    /// Leaves out these.
    pub fn new<N: Into<String>>(columns: impl IntoIterator<Item = N>) -> Self {
        Self(columns.into_iter().map(Into::into).collect())
    }
}

impl Transformer for DropColumns {
    type Fitted = FittedDropColumns;

    fn fit(&self, table: &Table) -> Result<FittedDropColumns> {
        table.drop(&self.0)?;
        Ok(FittedDropColumns { schema: table.schema().clone(), dropped: self.0.clone() })
    }
}

/// What [`DropColumns`] fits.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct FittedDropColumns {
    schema: Schema,
    dropped: Vec<String>,
}

impl FittedTransformer for FittedDropColumns {
    fn transform(&self, table: &Table) -> Result<Table> {
        self.schema.lend_names(table)?.drop(&self.dropped)
    }
}
