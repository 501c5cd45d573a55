//! A fitted nearest-neighbour model.

use super::kd_tree::KdTree;
use super::nearest::{Candidate, Nearest};
use super::scan::Scan;
use super::{Distance, Knn, NeighborWeights};
use crate::data::{Column, Dataset, Schema, Table, TrainingRows};
use crate::diagnostics::{Evidence, ResidualSource};
use crate::error::{Error, Result};
use crate::numeric::moments::Moments;
use crate::numeric::reduce::{fill_rows, map_each, map_values};
use crate::numeric::unit_scale;
use crate::regressor::Model;
use crate::text;

/// Queries that are searched for together.
const BATCH: usize = 200;

#[derive(Clone, Debug)]
enum Index {
    Tree(KdTree),
    Scan(Scan),
}

/// A training row near a query.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Neighbor {
    /// Its [source row](Table::source_row).
    pub row: usize,
    /// Its distance from the query.
    pub distance: f64,
    /// Its target.
    pub target: f64,
}

/// What [`Knn`] fits. It holds a copy of the training rows.
#[derive(Clone, Debug)]
pub struct KnnModel {
    settings: Knn,
    schema: Schema,
    /// A power of two that keeps squared distances in range.
    unit: f64,
    index: Index,
    /// The target, weights and source rows.
    outcomes: Dataset,
    training: TrainingRows,
    /// A column that has nearly all the variance, and its share.
    dominant: Option<(usize, f64)>,
}

impl KnnModel {
    pub(super) fn new(settings: Knn, data: &Dataset) -> Result<Self> {
        let (data, schema) = (data.without_weightless(), data.features().schema().clone());
        let (features, rows) = (data.features(), data.n_rows());
        crate::error::indexable_rows(rows)?;
        if !(1..=rows).contains(&settings.k) {
            return Err(Error::parameter(
                "k",
                settings.k as f64,
                format!("from 1 to the number of training rows, {rows}"),
            ));
        }
        if let Some((name, _)) = features.iter().find(|(_, column)| column.as_numeric().is_none()) {
            return Err(Error::ColumnKind {
                column: name.to_owned(),
                got: "categorical",
                want: "distances need numbers; apply `OneHot` first",
            });
        }
        if features.n_columns() == 0 {
            return Err(Error::TooFew { what: "a distance".to_owned(), unit: "feature", needed: 1, got: 0 });
        }
        let columns = finite_columns(&schema, features)?;
        let spreads = map_each(&columns, rows, |column| Moments::of(column).spread);
        let (widest, &spread) = spreads.iter().enumerate().max_by(|a, b| a.1.total_cmp(b.1)).unwrap_or((0, &0.0));
        let share = spreads.iter().map(|other| settings.distance.part(other / spread)).sum::<f64>().recip();
        let dominant =
            (share > 0.9 && spreads.iter().filter(|&&spread| spread > 0.0).count() > 1).then_some((widest, share));

        let unit = unit_scale(spread);
        let scaled = map_each(&columns, rows, |column| map_values(column, |value| value * unit));
        // A tree prunes well only with many more rows than a box has corners.
        let scans =
            settings.distance == Distance::Euclidean && columns.len() > 8 && columns.len() + 7 > rows.ilog2() as usize;
        let index = if scans { Index::Scan(Scan::new(&scaled)) } else { Index::Tree(KdTree::new(scaled)) };
        Ok(Self {
            settings,
            schema,
            unit,
            index,
            outcomes: data.select::<&str>([])?,
            training: TrainingRows::of(&data),
            dominant,
        })
    }

    /// The columns that the model was fitted to.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// The neighbours of each row of `features`, nearest first. With shared ties there may be more than `k`.
    ///
    /// # Errors
    /// As for `predict`.
    pub fn neighbors(&self, features: &Table) -> Result<Vec<Vec<Neighbor>>> {
        let neighbor = |&(sum, row): &Candidate| Neighbor {
            row: self.outcomes.features().source_row(row as usize),
            distance: self.settings.distance.of_sum(sum) / self.unit,
            target: self.outcomes.target()[row as usize],
        };
        self.search(features, self.settings.k, |_| None, |found| found.iter().map(neighbor).collect())
    }

    fn search<T: Clone + Default + Send>(
        &self,
        features: &Table,
        k: usize,
        skipped: impl Fn(usize) -> Option<u32> + Sync,
        answer: impl Fn(&[Candidate]) -> T + Sync,
    ) -> Result<Vec<T>> {
        let (columns, rows) = (finite_columns(&self.schema, features)?, features.n_rows());
        let queries = |rows: &[usize]| {
            let mut queries = vec![0.0; rows.len() * columns.len()];
            for (j, column) in columns.iter().enumerate() {
                queries
                    .chunks_mut(columns.len())
                    .zip(rows)
                    .for_each(|(query, &row)| query[j] = column[row] * self.unit);
            }
            queries
        };
        let order = match &self.index {
            Index::Tree(tree) if rows > BATCH => {
                crate::numeric::order::ascending(&fill_rows(rows, 16 * BATCH, |rows, places| {
                    let queries = queries(&Vec::from_iter(rows));
                    places
                        .iter_mut()
                        .zip(queries.chunks(columns.len()))
                        .for_each(|(place, query)| *place = tree.place(query) as f64);
                }))
            }
            _ => (0..rows).collect(),
        };
        let found = fill_rows(rows, BATCH, |part, answers| {
            let rows = &order[part];
            let queries = queries(rows);
            let mut nearest = Nearest::new(k, self.settings.share_ties);
            match &self.index {
                Index::Tree(tree) => {
                    for ((query, &row), slot) in queries.chunks(columns.len()).zip(rows).zip(answers) {
                        nearest.restart(skipped(row));
                        tree.search(self.settings.distance, query, &mut nearest);
                        *slot = answer(&nearest.found);
                    }
                }
                Index::Scan(scan) => {
                    let mut all = vec![nearest; rows.len()];
                    all.iter_mut().zip(rows).for_each(|(nearest, &row)| nearest.restart(skipped(row)));
                    scan.search(&queries, &mut all);
                    answers.iter_mut().zip(all).for_each(|(slot, nearest)| *slot = answer(&nearest.found));
                }
            }
        });
        let mut answers = vec![T::default(); rows];
        order.into_iter().zip(found).for_each(|(row, answer)| answers[row] = answer);
        Ok(answers)
    }

    /// The weighted mean of the nearest `k` of `found`; NaN if they are too far off to be told apart.
    fn average(&self, found: &[Candidate], k: usize) -> f64 {
        let k = k.min(found.len());
        let (closest, last) = (found[0].0, found[k - 1].0);
        let end = if self.settings.share_ties { found.partition_point(|other| other.0 <= last) } else { k };
        let nearer = found.partition_point(|other| other.0 < last);
        let (target, weights) = (self.outcomes.target(), self.outcomes.weights());
        let (mut total, mut sum) = (0.0, 0.0);
        for &(own, row) in &found[..end] {
            let place = if own < last { 1.0 } else { (k - nearer) as f64 / (end - nearer) as f64 };
            let by_distance = self.settings.weights == NeighborWeights::Distance && own > closest;
            let closeness = if by_distance { self.settings.distance.of_sum(closest / own) } else { 1.0 };
            let weight = place * closeness * weights.map_or(1.0, |weights| weights[row as usize]);
            (total, sum) = (total + weight, sum + weight * target[row as usize]);
        }
        if last.is_finite() { sum / total } else { f64::NAN }
    }
}

fn finite_columns<'a>(schema: &Schema, table: &'a Table) -> Result<Vec<&'a [f64]>> {
    let columns: Vec<&[f64]> = schema.find_in(table)?.into_iter().filter_map(Column::as_numeric).collect();
    schema.names().iter().zip(&columns).try_for_each(|(name, values)| table.check_finite(name, values))?;
    Ok(columns)
}

impl Model for KnnModel {
    fn predict(&self, features: &Table) -> Result<Vec<f64>> {
        let predicted =
            self.search(features, self.settings.k, |_| None, |found| self.average(found, self.settings.k))?;
        predicted.iter().try_for_each(|&value| crate::error::representable("a distance or mean", value).map(drop))?;
        Ok(predicted)
    }

    fn predict_row(&self, row: &[f64]) -> Result<f64> {
        thread_local! {
            static SCRATCH: std::cell::Cell<Option<(Vec<f64>, Nearest)>> = const { std::cell::Cell::new(None) };
        }
        self.schema.check_finite_row(row)?;
        let Knn { k, share_ties, distance, .. } = self.settings;
        let (mut query, mut nearest) = SCRATCH.take().unwrap_or_else(|| (Vec::new(), Nearest::new(k, share_ties)));
        nearest.reuse_for(k, share_ties);
        query.clear();
        query.extend(row.iter().map(|value| value * self.unit));
        match &self.index {
            Index::Tree(tree) => tree.search(distance, &query, &mut nearest),
            Index::Scan(scan) => scan.search(&query, std::slice::from_mut(&mut nearest)),
        }
        let predicted = self.average(&nearest.found, k);
        SCRATCH.set(Some((query, nearest)));
        crate::error::representable("a distance or mean", predicted)
    }

    /// A training row is predicted without itself. The same search tries a larger `k`.
    fn evidence(&self, data: &Dataset) -> Result<Evidence> {
        let data = data.narrowed_to(&self.schema)?;
        let (own, k) = (self.training.recognize(&data), self.settings.k);
        let skipped = |row: usize| own[row].filter(|_| self.outcomes.n_rows() > 1);
        let wider = (3 * k + 2).min(self.outcomes.n_rows());
        let both =
            self.search(data.features(), wider, skipped, |found| (self.average(found, k), self.average(found, wider)))?;
        let (predicted, smoother): (Vec<f64>, Vec<f64>) = both.into_iter().unzip();
        let source = if (0..own.len()).any(|row| skipped(row).is_some()) {
            ResidualSource::LeaveOneOut
        } else {
            ResidualSource::Supplied
        };
        let mut evidence =
            Evidence::new(&data, predicted, source)?.with_simpler_rival(format!("`Knn::new({wider})`"), smoother);
        if let Some((column, share)) = self.dominant {
            let (name, share) = (text::names([&self.schema.names()[column]]), text::percent(share));
            evidence = evidence.with_note(format!("{name} makes up {share} of the distances, so the other features hardly count; put a `StandardScaler` first."));
        }
        Ok(evidence)
    }
}

/// The index is not stored but built again, so that it can change between releases.
#[cfg(feature = "serde")]
#[derive(serde::Serialize, serde::Deserialize)]
struct Stored {
    settings: Knn,
    schema: Schema,
    columns: Vec<Vec<f64>>,
    outcomes: Dataset,
}

#[cfg(feature = "serde")]
crate::checked::stored_as!(
    KnnModel,
    Stored,
    |own| {
        let mut columns = match &own.index {
            Index::Tree(tree) => tree.columns(own.schema.names().len()),
            Index::Scan(scan) => scan.columns(own.schema.names().len()),
        };
        columns.iter_mut().flatten().for_each(|value| *value /= own.unit);
        Stored { settings: own.settings, schema: own.schema.clone(), columns, outcomes: own.outcomes.clone() }
    },
    |Stored { settings, schema, columns, outcomes }| {
        crate::checked::require(schema.is_numeric() && columns.len() == schema.names().len(), "a neighbour model")?;
        let features = outcomes
            .features()
            .with_same_rows(schema.names().iter().cloned().zip(columns.into_iter().map(Into::into)))?;
        Ok(KnnModel { schema, ..KnnModel::new(settings, &outcomes.with_features(features)?)? })
    }
);
