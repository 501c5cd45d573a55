//! Cross-products that grow batch by batch.
//!
//! Each batch is summed to about 30 digits in its own frame, and sums are moved to a shared frame
//! before they are added. The solver then treats them as it treats an ill-conditioned table.

use super::design::{Design, Term};
use super::expansion::Expansion;
use super::fit::Fit;
use super::frame::{Axis, Frame};
use super::products;
use super::solve::Solution;
use crate::data::{Column, Dataset, Schema};
use crate::error::{Error, Result};
use crate::numeric::double::Double;
use crate::numeric::unit_scale;
use std::collections::HashSet;

/// The sums for a constant, each numeric column, every level of each categorical one, and the target.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(remote = "Self"))]
pub(crate) struct RunningProducts {
    pub schema: Schema,
    frame: Frame,
    /// The upper triangle, column-major.
    products: Vec<Double>,
    rows: usize,
    is_weighted: bool,
}

#[cfg(feature = "serde")]
crate::checked::checked!(RunningProducts, |own| {
    let width = starts(&own.schema)[own.schema.names().len()] + 1;
    own.frame.axes.len() == width && own.products.len() == width * width && own.rows > 0
});

/// Where each column's sums start, and then where the target's are.
fn starts(schema: &Schema) -> Vec<usize> {
    let mut starts = vec![1];
    (0..schema.names().len()).for_each(|j| starts.push(starts[j] + schema.levels(j).map_or(1, <[String]>::len)));
    starts
}

/// The columns of `first` with the levels of both. Levels that were in code-point order stay so.
fn united(first: &Schema, second: &Schema) -> Result<Schema> {
    let levels = |(position, place): (usize, usize)| {
        let (own, other) = first.levels(position).zip(second.levels(place))?;
        let known = HashSet::<&String>::from_iter(own);
        let mut all = Vec::from_iter(own.iter().chain(other.iter().filter(|level| !known.contains(level))).cloned());
        if own.is_sorted() && other.is_sorted() {
            all.sort_unstable();
        }
        Some(all.into())
    };
    let levels = first.places_in(second)?.into_iter().enumerate().map(levels).collect();
    let origins = (0..first.names().len()).map(|j| first.origin(j).cloned());
    Ok(Schema::from_parts(first.names().to_vec(), levels, origins.collect(), first.is_named()))
}

impl RunningProducts {
    /// `data` has a row of positive weight.
    pub fn of(data: &Dataset) -> Result<Self> {
        let (features, schema) = (data.features(), data.features().schema().clone());
        let expansion = Expansion::of_schema(schema.clone(), true)?;
        expansion.design(features)?;
        let mut design = Design::intercept(data.n_rows()).weighted(data.weights());
        for column in features.columns() {
            match column {
                Column::Numeric(values) => design.columns.push(Term::Values(values)),
                Column::Categorical(own) => design
                    .columns
                    .extend((0..own.levels().len() as u32).map(|code| Term::Level { codes: own.codes(), code })),
            }
        }
        let design = design.and([data.target()]);
        let frame = Frame::surveyed(&design);
        let products = Some(products::exact(&design, &frame)).filter(|own| own.iter().all(|sum| sum.high.is_finite()));
        let products = products.ok_or_else(|| expansion.blame(features, "the fit"))?;
        Ok(Self { schema, frame, products, rows: data.n_counted_rows(), is_weighted: data.weights().is_some() })
    }

    fn product(&self, i: usize, j: usize) -> Double {
        self.products[i.max(j) * self.frame.axes.len() + i.min(j)]
    }

    /// The sums in another frame, for its columns that stand at `sources` here. A column with no source is 0.
    fn moved(&self, frame: &Frame, sources: &[Option<usize>]) -> Vec<Double> {
        // Each new column is `ratio` times an old one, plus `offset`.
        let change = |(source, new): (&Option<usize>, &Axis)| {
            let (source, old) = source.map(|source| (source, self.frame.axes[source]))?;
            let ratio = if self.product(source, source).high == 0.0 { 0.0 } else { new.scale / old.scale };
            Some((source, ratio, Double::sum(old.shift / old.scale * new.scale, -new.shift)))
        };
        let (changes, width) = (Vec::from_iter(sources.iter().zip(&frame.axes).map(change)), sources.len());
        let mut products = vec![Double::default(); width * width];
        for (i, j) in (0..width).flat_map(|j| (0..=j).map(move |i| (i, j))) {
            if let (Some((a, a_ratio, a_offset)), Some((b, b_ratio, b_offset))) = (changes[i], changes[j]) {
                let with = |own: usize| self.product(own, b) * b_ratio + self.product(own, 0) * b_offset;
                products[j * width + i] =
                    (with(a) * a_ratio + with(0) * a_offset) * (frame.weight_scale / self.frame.weight_scale);
            }
        }
        products
    }

    /// Where each column of sums for `schema` stands here.
    fn sources(&self, schema: &Schema) -> Result<Vec<Option<usize>>> {
        let (starts, mut sources) = (starts(&self.schema), vec![Some(0)]);
        for (position, name) in schema.names().iter().enumerate() {
            let own = self.schema.position(name)?;
            let known: std::collections::HashMap<&String, usize> =
                self.schema.levels(own).unwrap_or_default().iter().zip(starts[own]..).collect();
            match schema.levels(position) {
                Some(levels) => sources.extend(levels.iter().map(|level| known.get(level).copied())),
                None => sources.push(Some(starts[own])),
            }
        }
        sources.push(starts.last().copied());
        Ok(sources)
    }

    pub fn merged(&self, other: &Self) -> Result<Self> {
        let schema = Expansion::of_schema(united(&self.schema, &other.schema)?, true)?.schema;
        let (first, second) = (self.sources(&schema)?, other.sources(&schema)?);
        let weight_scale = self.frame.weight_scale.min(other.frame.weight_scale);
        let [own_weight, other_weight] =
            [self, other].map(|own| own.products[0].high * (weight_scale / own.frame.weight_scale));
        let axis = |(a, b): (&Option<usize>, &Option<usize>)| {
            let (Some(a), Some(b)) = (*a, *b) else { return Axis::IDENTITY };
            let [from, to] = [self.frame.axes[a], other.frame.axes[b]].map(|axis| axis.shift / axis.scale);
            // A column that is constant so far says nothing of the scale.
            let size = |own: &Self, j: usize| {
                if own.product(j, j).high == 0.0 { 0.0 } else { own.frame.axes[j].scale.recip() }
            };
            let origin = from + (to - from) * (other_weight / (own_weight + other_weight));
            let scale =
                unit_scale(size(self, a).max(size(other, b)).max((to - from).abs()).max(f64::EPSILON * origin.abs()));
            Axis { scale, shift: origin * scale }
        };
        let frame = Frame { axes: first.iter().zip(&second).map(axis).collect(), weight_scale };
        let products = crate::numeric::gram::add_all(self.moved(&frame, &first), other.moved(&frame, &second));
        let (rows, is_weighted) = (self.rows.saturating_add(other.rows), self.is_weighted || other.is_weighted);
        Ok(Self { schema, frame, products, rows, is_weighted })
    }

    pub fn fit(&self, intercept: bool, ridge: f64) -> Result<Fit> {
        let (expansion, starts) = (Expansion::of_schema(self.schema.clone(), intercept)?, starts(&self.schema));
        let slopes = expansion.column_terms().map(|(position, level)| starts[position] + level.unwrap_or(0));
        let sources =
            Vec::from_iter(intercept.then_some(0).into_iter().chain(slopes).chain(starts.last().copied()).map(Some));
        // Without an intercept nothing can absorb a shift.
        let axis = |&source: &usize| match self.frame.axes[source] {
            own if intercept => own,
            own => Axis { scale: own.scale * unit_scale(own.shift.abs().max(1.0)), shift: 0.0 },
        };
        let frame = Frame { axes: sources.iter().flatten().map(axis).collect(), ..self.frame };
        let products = self.moved(&frame, &sources);
        let solution =
            Solution::of_products(frame, products, intercept, ridge).ok_or_else(|| Error::overflow("the fit"))?;
        let starts_constant =
            self.schema.levels(0).is_none() && self.product(1, 1).high == 0.0 && !solution.is_aliased(0);
        Fit::of_solution(expansion, solution, self.rows, self.is_weighted, intercept || starts_constant)
    }
}
