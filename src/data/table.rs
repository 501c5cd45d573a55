//! Named columns of equal length.

use super::{Categorical, Column, Dataset, Numeric, Schema};
use crate::error::{Error, Result, all_finite, same_length};
use crate::numeric::reduce::{GRAIN, both, fill_rows, keeping, map_each};
use crate::numeric::simd::vectorized;
use nalgebra::DMatrix;
use std::sync::Arc;

/// Named, immutable columns of numbers or labels.
///
/// Cloning, selecting and dropping columns copy no values. Rows are addressed by position, and
/// each remembers its [number in the source](Self::source_row), which messages and findings use.
///
/// ```
/// use residua::prelude::*;
///
/// let table = Table::from_columns([
///     ("area", Column::numeric([52.0, f64::NAN, 80.0])),
///     ("town", Column::categorical(["Oulu", "Pori", "Oulu"])),
/// ])?;
/// let complete = table.drop_incomplete();
/// assert_eq!(complete.numeric("area")?, [52.0, 80.0]);
/// assert_eq!(complete.source_rows(), [0, 2]);
/// # Ok::<(), residua::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Table {
    schema: Schema,
    columns: Arc<[Column]>,
    rows: usize,
    /// `None` while each row is still at its source position.
    source_rows: Option<Arc<[usize]>>,
}

impl Table {
    /// Makes a table from names and columns.
    ///
    /// # Errors
    /// If the columns differ in length or a name repeats.
    pub fn from_columns<N: Into<String>, C: Into<Column>>(columns: impl IntoIterator<Item = (N, C)>) -> Result<Self> {
        let columns: Vec<(String, Column)> = columns.into_iter().map(|(name, c)| (name.into(), c.into())).collect();
        Self::without_columns(columns.first().map_or(0, |(_, column)| column.len())).with_same_rows(columns)
    }

    /// Takes a matrix with one row per observation, without copying or scanning it.
    ///
    /// Its columns are matched by position until they get names from [`with_names`](Self::with_names).
    pub fn from_matrix(matrix: DMatrix<f64>) -> Self {
        let (rows, width) = matrix.shape();
        let values = Numeric::from(Vec::from(matrix.data));
        let columns: Arc<[Column]> = (0..width).map(|j| values.slice(j * rows..(j + 1) * rows).into()).collect();
        let schema = Schema::with_distinct((0..width).map(|j| format!("x{j}")).collect(), &columns, false);
        Self { schema, columns, rows, source_rows: None }
    }

    /// Copies rows of numbers into a table whose columns are matched by position.
    ///
    /// # Errors
    /// If the rows differ in length.
    pub fn from_rows<R: AsRef<[f64]>>(rows: impl IntoIterator<Item = R>) -> Result<Self> {
        let rows: Vec<R> = rows.into_iter().collect();
        let want = rows.first().map_or(0, |row| row.as_ref().len());
        if let Some(row) = rows.iter().position(|row| row.as_ref().len() != want) {
            return Err(Error::Shape { what: format!("the length of row {row}"), got: rows[row].as_ref().len(), want });
        }
        Ok(Self::from_matrix(DMatrix::from_fn(rows.len(), want, |i, j| rows[i].as_ref()[j])))
    }

    /// The columns are those of `schema`, and each has a value for every source row.
    #[cfg(any(feature = "csv", feature = "serde"))]
    pub(super) fn from_parts(schema: Schema, columns: Vec<Column>, source_rows: Vec<usize>) -> Self {
        Self { schema, columns: columns.into(), rows: source_rows.len(), source_rows: Some(source_rows.into()) }
    }

    pub(crate) fn without_columns(rows: usize) -> Self {
        Self::from_matrix(DMatrix::zeros(rows, 0))
    }

    /// A table of other columns whose rows keep this one's source numbers.
    pub(crate) fn with_same_rows(&self, columns: impl IntoIterator<Item = (String, Column)>) -> Result<Self> {
        let (names, columns): (Vec<String>, Vec<Column>) = columns.into_iter().unzip();
        names.iter().zip(&columns).try_for_each(|(name, column)| same_length(name, column.len(), self.rows))?;
        Ok(Self { schema: Schema::new(names, &columns, true)?, columns: columns.into(), ..self.clone() })
    }

    /// This table with further columns at its end.
    pub(crate) fn with_more(&self, columns: impl IntoIterator<Item = (String, Column)>) -> Result<Self> {
        self.with_same_rows(self.iter().map(|(name, column)| (name.to_owned(), column.clone())).chain(columns))
    }

    /// Replaces the column at `position` by another of the same length.
    pub(crate) fn with_column_at(&self, position: usize, column: Column) -> Self {
        let mut columns = self.columns.to_vec();
        columns[position] = column;
        let schema = Schema::with_distinct(self.names().to_vec(), &columns, self.schema.is_named());
        Self { schema, columns: columns.into(), ..self.clone() }
    }

    /// Takes the source numbers of `other`, unless this table has its own.
    pub(crate) fn numbered_like(self, other: &Self) -> Self {
        Self { source_rows: self.source_rows.clone().or_else(|| other.source_rows.clone()), ..self }
    }

    /// Names, or renames, every column.
    ///
    /// # Errors
    /// If there is not one distinct name for each column.
    pub fn with_names<N: Into<String>>(&self, names: impl IntoIterator<Item = N>) -> Result<Self> {
        let names: Vec<String> = names.into_iter().map(Into::into).collect();
        same_length("names", names.len(), self.n_columns())?;
        self.with_same_rows(names.into_iter().zip(self.columns.iter().cloned()))
    }

    /// Adds a column at the end, or replaces the one of that name.
    ///
    /// # Errors
    /// If its length is not the table's.
    pub fn with_column(&self, name: impl Into<String>, column: impl Into<Column>) -> Result<Self> {
        let new = (name.into(), column.into());
        let mut columns: Vec<_> = self.iter().map(|(name, column)| (name.to_owned(), column.clone())).collect();
        match columns.iter_mut().find(|(name, _)| *name == new.0) {
            Some(old) => *old = new,
            None => columns.push(new),
        }
        self.with_same_rows(columns)
    }

    /// Makes a dataset that predicts the column `name` from all the others.
    ///
    /// # Errors
    /// If that column is absent or categorical, or has a missing or infinite value.
    pub fn with_target(&self, name: &str) -> Result<Dataset> {
        Dataset::named(self.drop([name])?, self.shared_numeric(name)?.clone(), name)
    }

    /// The number of rows.
    pub fn n_rows(&self) -> usize {
        self.rows
    }

    /// The number of columns.
    pub fn n_columns(&self) -> usize {
        self.columns.len()
    }

    /// The names and kinds of the columns.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// The column names, in order.
    pub fn names(&self) -> &[String] {
        self.schema.names()
    }

    /// The columns, in order.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// Each column with its name.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &Column)> {
        self.names().iter().map(String::as_str).zip(self.columns())
    }

    /// Each numeric column with its name.
    pub(crate) fn numeric_columns(&self) -> impl Iterator<Item = (&str, &[f64])> {
        self.iter().filter_map(|(name, column)| Some((name, column.as_numeric()?)))
    }

    /// The column called `name`.
    ///
    /// # Errors
    /// If there is none.
    pub fn column(&self, name: &str) -> Result<&Column> {
        Ok(&self.columns[self.schema.position(name)?])
    }

    /// The values of a numeric column.
    ///
    /// # Errors
    /// If the column is absent or categorical.
    pub fn numeric(&self, name: &str) -> Result<&[f64]> {
        Ok(self.shared_numeric(name)?)
    }

    fn shared_numeric(&self, name: &str) -> Result<&Numeric> {
        match self.column(name)? {
            Column::Numeric(values) => Ok(values),
            Column::Categorical(_) => {
                Err(Error::ColumnKind { column: name.to_owned(), got: "categorical", want: "numbers are needed here" })
            }
        }
    }

    /// The name and values of the one column, which is all that `user` can take.
    pub(crate) fn only_column(&self, user: &str) -> Result<(&str, &[f64])> {
        match self.names() {
            [name] => Ok((name, self.numeric(name)?)),
            names => {
                Err(Error::Shape { what: format!("the number of features for {user}"), got: names.len(), want: 1 })
            }
        }
    }

    /// The labels of a categorical column.
    ///
    /// # Errors
    /// If the column is absent or numeric.
    pub fn categorical(&self, name: &str) -> Result<&Categorical> {
        let wrong_kind =
            || Error::ColumnKind { column: name.to_owned(), got: "numeric", want: "labels are needed here" };
        self.column(name)?.as_categorical().ok_or_else(wrong_kind)
    }

    /// The number that the row at `position` had before any filter or split, counting from 0.
    pub fn source_row(&self, position: usize) -> usize {
        self.source_rows.as_ref().and_then(|rows| rows.get(position)).copied().unwrap_or(position)
    }

    /// The [source row](Self::source_row) of every row.
    pub fn source_rows(&self) -> Vec<usize> {
        (0..self.rows).map(|position| self.source_row(position)).collect()
    }

    /// The position of a source row, in a table that is in source order.
    pub(crate) fn position_of(&self, source_row: usize) -> Option<usize> {
        match &self.source_rows {
            Some(rows) => rows.binary_search(&source_row).ok(),
            None => (source_row < self.rows).then_some(source_row),
        }
    }

    /// The positions of the rows in source order, or `None` if they are in that order.
    pub(crate) fn source_order(&self) -> Option<Vec<usize>> {
        let source_rows = self.source_rows.as_ref().filter(|rows| !rows.is_sorted())?;
        let mut positions: Vec<usize> = (0..self.rows).collect();
        positions.sort_by_key(|&position| source_rows[position]);
        Some(positions)
    }

    /// Keeps the named columns, in the order given.
    ///
    /// # Errors
    /// If one is absent or named twice.
    pub fn select<N: AsRef<str>>(&self, names: impl IntoIterator<Item = N>) -> Result<Self> {
        let columns = names.into_iter().map(|name| Ok((name.as_ref().to_owned(), self.column(name.as_ref())?.clone())));
        self.with_same_rows(columns.collect::<Result<Vec<_>>>()?)
    }

    /// Leaves out the named columns.
    ///
    /// # Errors
    /// If one is absent.
    pub fn drop<N: AsRef<str>>(&self, names: impl IntoIterator<Item = N>) -> Result<Self> {
        let mut keep = vec![true; self.n_columns()];
        for name in names {
            keep[self.schema.position(name.as_ref())?] = false;
        }
        self.select(self.names().iter().zip(keep).filter_map(|(name, keep)| keep.then_some(name)))
    }

    /// Keeps the rows at `positions`, in the order given. A position may repeat.
    ///
    /// # Errors
    /// If one is past the end.
    pub fn take(&self, positions: &[usize]) -> Result<Self> {
        match positions.iter().find(|&&position| position >= self.rows) {
            Some(&past) => {
                Err(Error::parameter("position", past as f64, format!("below the row count, {}", self.rows)))
            }
            None => Ok(self.gather(positions)),
        }
    }

    /// [`take`](Self::take) for positions that are known to exist.
    pub(crate) fn gather(&self, positions: &[usize]) -> Self {
        let (columns, source_rows) = both(
            positions.len() / 16,
            || map_each(&self.columns, positions.len(), |column| column.take(positions)),
            || Some(positions.iter().map(|&position| self.source_row(position)).collect()),
        );
        let schema = if self.schema.is_numeric() {
            self.schema.clone()
        } else {
            Schema::with_distinct(self.names().to_vec(), &columns, self.schema.is_named())
        };
        Self { schema, columns: columns.into(), rows: positions.len(), source_rows }
    }

    /// Keeps the rows for which `keep` gives `Ok(true)`.
    ///
    /// ```
    /// let perch = residua::datasets::perch();
    /// assert_eq!(perch.filter(|row| Ok(row.number("length")? > 42.0))?.n_rows(), 4);
    /// # Ok::<(), residua::Error>(())
    /// ```
    ///
    /// # Errors
    /// The first that `keep` returns, such as for a mistyped column name.
    pub fn filter(&self, keep: impl FnMut(Row<'_>) -> Result<bool>) -> Result<Self> {
        Ok(self.gather(&self.positions_where(None, keep)?))
    }

    pub(super) fn positions_where(
        &self,
        target: Option<(&str, &[f64])>,
        mut keep: impl FnMut(Row<'_>) -> Result<bool>,
    ) -> Result<Vec<usize>> {
        let kept =
            |position| keep(Row { table: self, target, position }).map(|keep| keep.then_some(position)).transpose();
        (0..self.rows).filter_map(kept).collect()
    }

    /// Leaves out every row that has a missing value.
    pub fn drop_incomplete(&self) -> Self {
        self.complete_positions().map_or_else(|| self.clone(), |positions| self.gather(&positions))
    }

    /// The positions of the complete rows, or `None` if all are.
    pub(super) fn complete_positions(&self) -> Option<Vec<usize>> {
        let complete = fill_rows(self.rows, GRAIN, |rows, complete: &mut [bool]| {
            complete.fill(true);
            vectorized(
                #[inline(always)]
                || {
                    for column in self.columns.iter() {
                        match column {
                            Column::Numeric(values) => complete
                                .iter_mut()
                                .zip(&values[rows.clone()])
                                .for_each(|(own, value)| *own &= !value.is_nan()),
                            Column::Categorical(labels) => complete
                                .iter_mut()
                                .zip(&labels.codes()[rows.clone()])
                                .for_each(|(own, &code)| *own &= code != Categorical::MISSING),
                        }
                    }
                },
            );
        });
        complete.contains(&false).then(|| keeping(0..self.rows, |position| complete[position]))
    }

    /// Copies the values into a matrix with one row per observation. Missing values stay NaN.
    ///
    /// # Errors
    /// If a column is categorical.
    pub fn to_matrix(&self) -> Result<DMatrix<f64>> {
        let columns = self.names().iter().map(|name| self.numeric(name)).collect::<Result<Vec<_>>>()?;
        Ok(DMatrix::from_vec(self.rows, self.n_columns(), columns.concat()))
    }

    /// Gives an error that names a position the source number of that row.
    pub(crate) fn locate(&self, error: Error) -> Error {
        error.map_row(|position| self.source_row(position))
    }

    /// Checks that `values`, which has one for each row, holds no NaN or infinity.
    pub(crate) fn check_finite(&self, name: &str, values: &[f64]) -> Result<()> {
        all_finite(name, values).map_err(|error| self.locate(error))
    }
}

/// Tables are equal if their names and values are, wherever the rows came from.
impl PartialEq for Table {
    fn eq(&self, other: &Self) -> bool {
        self.rows == other.rows && self.names() == other.names() && self.columns == other.columns
    }
}

/// One row, as a filter sees it.
#[derive(Clone, Copy, Debug)]
pub struct Row<'a> {
    table: &'a Table,
    target: Option<(&'a str, &'a [f64])>,
    position: usize,
}

impl<'a> Row<'a> {
    /// The value in a numeric column, or in a dataset's target. NaN is missing.
    ///
    /// # Errors
    /// If the column is absent or categorical.
    pub fn number(&self, column: &str) -> Result<f64> {
        match self.target {
            Some((name, values)) if name == column && !self.table.schema.contains(column) => Ok(values[self.position]),
            _ => Ok(self.table.numeric(column)?[self.position]),
        }
    }

    /// The label in a categorical column, or `None` if it is missing.
    ///
    /// # Errors
    /// If the column is absent or numeric.
    pub fn label(&self, column: &str) -> Result<Option<&'a str>> {
        Ok(self.table.categorical(column)?.label(self.position))
    }

    /// The row's [number in the source](Table::source_row).
    pub fn source_row(&self) -> usize {
        self.table.source_row(self.position)
    }
}
