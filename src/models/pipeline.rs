//! Transforms and a regressor, fitted as one.

use crate::data::{Dataset, Schema, Table};
use crate::diagnostics::Evidence;
use crate::error::{Result, same_length};
use crate::regressor::{AnyModel, AnyRegressor, Model, Regressor};
use crate::transform::{AnyFitted, AnyTransformer, FittedTransformer, Transformer};

/// Transforms that run in order before a regressor.
///
/// Every step learns from the rows given to `fit` and no others, so test rows cannot leak into it.
///
/// ```
/// use residua::prelude::*;
///
/// let data = residua::datasets::perch().with_target("weight")?;
/// let log_log = Pipeline::new(TransformedTarget::new(LinearRegression::new(), Log)).step(Log).fit(&data)?;
/// let exponent = log_log.find::<LinearModel>().unwrap().coefficients()[0];
/// assert!((exponent - 3.2).abs() < 0.1);
/// # Ok::<(), residua::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Pipeline {
    steps: Vec<AnyTransformer>,
    pub(crate) regressor: AnyRegressor,
}

impl Pipeline {
    /// A pipeline that ends in `regressor` and has no steps yet.
    pub fn new(regressor: impl Regressor + 'static) -> Self {
        Self { steps: Vec::new(), regressor: regressor.boxed() }
    }

    /// Adds a transform after those already there.
    pub fn step(mut self, transformer: impl Transformer + 'static) -> Self {
        self.steps.push(AnyTransformer::new(transformer));
        self
    }
}

/// A downstream step may build its table afresh, and so lose the source rows.
fn apply(step: &dyn FittedTransformer, table: &Table) -> Result<Table> {
    let changed = step.transform(table)?;
    same_length("the transformed table", changed.n_rows(), table.n_rows())?;
    Ok(changed.numbered_like(table))
}

impl Regressor for Pipeline {
    type Model = PipelineModel;

    fn fit(&self, data: &Dataset) -> Result<PipelineModel> {
        let (mut steps, mut current) = (Vec::new(), data.clone());
        for step in &self.steps {
            let fitted = step.fit(&current)?;
            current = current.with_features(apply(&*fitted, current.features())?)?;
            steps.push(fitted);
        }
        Ok(PipelineModel { schema: data.features().schema().clone(), steps, inner: self.regressor.fit(&current)? })
    }
}

/// What [`Pipeline`] fits.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct PipelineModel {
    schema: Schema,
    steps: Vec<AnyFitted>,
    inner: AnyModel,
}

impl PipelineModel {
    /// The model after the last step. [`find`](Model::find) reaches one inside further wrappers.
    pub fn inner(&self) -> &AnyModel {
        &self.inner
    }

    /// The fitted step at `position`, if it is an `F`.
    pub fn step<F: FittedTransformer>(&self, position: usize) -> Option<&F> {
        self.steps.get(position)?.as_any().downcast_ref()
    }

    /// The columns that the pipeline was fitted to.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// The table that the inner model sees.
    ///
    /// # Errors
    /// If a column is absent, or a step fails.
    pub fn transform(&self, features: &Table) -> Result<Table> {
        self.steps.iter().try_fold(self.schema.narrow(features)?, |table, step| apply(&**step, &table))
    }
}

impl Model for PipelineModel {
    fn predict(&self, features: &Table) -> Result<Vec<f64>> {
        self.inner.predict(&self.transform(features)?)
    }

    fn predict_row(&self, row: &[f64]) -> Result<f64> {
        self.schema.check_row(row)?;
        crate::regressor::predict_as_table(self, row)
    }

    /// Patterns are looked for in the user's columns, so that findings name those.
    fn evidence(&self, data: &Dataset) -> Result<Evidence> {
        let evidence = self.inner.evidence(&data.with_features(self.transform(data.features())?)?)?;
        evidence.with_features(self.schema.narrow(data.features())?)
    }

    fn wrapped(&self) -> Option<&AnyModel> {
        Some(&self.inner)
    }
}
