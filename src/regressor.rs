//! The traits that every model stands behind.

use crate::data::{Dataset, Table};
use crate::diagnostics::{Diagnostics, Evidence, ResidualSource};
use crate::error::{Result, same_length};
use crate::metrics::Scorer;
use crate::transform::see_through;
use std::any::{Any, type_name};
use std::fmt::Debug;
use std::sync::Arc;

/// Settings that can be fitted to data. Fitting borrows them, so one value serves many fits.
///
/// ```
/// use residua::prelude::*;
///
/// #[derive(Debug)]
/// struct Mean;
/// #[derive(Debug)]
/// struct Constant(f64);
///
/// impl Regressor for Mean {
///     type Model = Constant;
///     fn fit(&self, data: &Dataset) -> residua::Result<Constant> {
///         Ok(Constant(residua::stats::mean(data.target())?))
///     }
/// }
///
/// impl Model for Constant {
///     fn predict(&self, features: &Table) -> residua::Result<Vec<f64>> {
///         Ok(vec![self.0; features.n_rows()])
///     }
/// }
///
/// let data = Dataset::from_xy([1.0, 2.0, 3.0], [2.0, 4.0, 9.0])?;
/// assert!(Mean.fit(&data)?.score(&data)?.abs() < 1e-15);
/// # Ok::<(), residua::Error>(())
/// ```
pub trait Regressor: Debug + Send + Sync {
    /// What fitting gives.
    type Model: Model;

    /// Learns a model from `data`.
    ///
    /// # Errors
    /// If a setting is out of range, or the data holds something that the model cannot use.
    fn fit(&self, data: &Dataset) -> Result<Self::Model>;

    /// Hides the type, so that different regressors fit in one list.
    fn boxed(self) -> AnyRegressor
    where
        Self: Sized + 'static,
    {
        AnyRegressor(Arc::new(self), type_name::<Self>())
    }
}

impl<R: Regressor + ?Sized> Regressor for &R {
    type Model = R::Model;

    fn fit(&self, data: &Dataset) -> Result<R::Model> {
        (**self).fit(data)
    }
}

/// A fitted model.
pub trait Model: Any + Debug + Send + Sync {
    /// One prediction for each row. Built-in models find their columns by name and ignore others.
    ///
    /// # Errors
    /// If a column is absent, or holds something that the model cannot use.
    fn predict(&self, features: &Table) -> Result<Vec<f64>>;

    /// The prediction for one row of numbers, in the order of the training columns.
    ///
    /// # Errors
    /// As for [`predict`](Self::predict), and if the model has categorical columns.
    fn predict_row(&self, row: &[f64]) -> Result<f64> {
        predict_as_table(self, row)
    }

    /// The [R²](crate::metrics::r2) of the predictions for `data`, with its weights.
    ///
    /// # Errors
    /// As for [`predict`](Self::predict), and if the target is constant.
    fn score(&self, data: &Dataset) -> Result<f64> {
        let predicted = self.predict(data.features())?;
        Scorer::with(data.target(), &predicted, data.weights())?.r2().map_err(|error| data.features().locate(error))
    }

    /// What the model can tell of its errors on `data`: by default, its predictions.
    ///
    /// Override this to give more honest predictions for training rows, and forward it in a wrapper.
    ///
    /// # Errors
    /// As for [`predict`](Self::predict).
    fn evidence(&self, data: &Dataset) -> Result<Evidence> {
        Evidence::new(data, self.predict(data.features())?, ResidualSource::Supplied)
    }

    /// Whether to trust the model on `data`, what is wrong with it, and what to do.
    ///
    /// # Errors
    /// As for [`predict`](Self::predict), and if there are no rows.
    fn diagnostics(&self, data: &Dataset) -> Result<Diagnostics> {
        Diagnostics::from_evidence(self.evidence(data)?)
    }

    /// The model inside, if this one is a wrapper.
    fn wrapped(&self) -> Option<&AnyModel> {
        None
    }

    /// The `M` that this model is or wraps, however deeply, such as the `LinearModel` of a pipeline.
    fn find<M: Model>(&self) -> Option<&M>
    where
        Self: Sized,
    {
        let mut layers =
            std::iter::successors(Some(self as &dyn Model), |model| model.wrapped().map(|inner| &*inner.0));
        layers.find_map(|model| (model as &dyn Any).downcast_ref())
    }
}

pub(crate) fn predict_as_table(model: &(impl Model + ?Sized), row: &[f64]) -> Result<f64> {
    let predicted = model.predict(&Table::from_rows([row])?)?;
    same_length("predicted", predicted.len(), 1)?;
    Ok(predicted[0])
}

trait FitAny: Any + Debug + Send + Sync {
    fn fit_any(&self, data: &Dataset) -> Result<AnyModel>;
}

impl<R: Regressor + 'static> FitAny for R {
    fn fit_any(&self, data: &Dataset) -> Result<AnyModel> {
        self.fit(data).map(AnyModel::new)
    }
}

/// Any regressor, from [`Regressor::boxed`]. It is cheap to clone.
#[derive(Clone)]
pub struct AnyRegressor(Arc<dyn FitAny>, &'static str);

impl AnyRegressor {
    /// The regressor inside, if it is an `R`.
    pub fn downcast_ref<R: Regressor + 'static>(&self) -> Option<&R> {
        self.as_any().downcast_ref()
    }
}

impl Regressor for AnyRegressor {
    type Model = AnyModel;

    fn fit(&self, data: &Dataset) -> Result<AnyModel> {
        self.0.fit_any(data)
    }

    fn boxed(self) -> Self {
        self
    }
}

/// Any fitted model. It is cheap to clone.
#[derive(Clone)]
pub struct AnyModel(Arc<dyn Model>, &'static str);

impl AnyModel {
    /// Hides the type of `model`.
    pub fn new<M: Model>(model: M) -> Self {
        let hidden = (&model as &dyn Any).downcast_ref::<Self>().cloned();
        hidden.unwrap_or_else(|| Self(Arc::new(model), type_name::<M>()))
    }

    /// The model inside, if it is an `M`.
    pub fn downcast_ref<M: Model>(&self) -> Option<&M> {
        self.as_any().downcast_ref()
    }
}

see_through!(AnyRegressor, AnyModel);

impl Model for AnyModel {
    fn predict(&self, features: &Table) -> Result<Vec<f64>> {
        self.0.predict(features)
    }

    fn predict_row(&self, row: &[f64]) -> Result<f64> {
        self.0.predict_row(row)
    }

    fn evidence(&self, data: &Dataset) -> Result<Evidence> {
        self.0.evidence(data)
    }

    fn wrapped(&self) -> Option<&AnyModel> {
        Some(self)
    }
}

/// Implements [`Model`] for a wrapper that only adds information to its field `inner`.
macro_rules! forward_model {
    ($wrapper:ty) => {
        impl $crate::Model for $wrapper {
            fn predict(&self, features: &$crate::Table) -> $crate::Result<Vec<f64>> {
                self.inner.predict(features)
            }

            fn predict_row(&self, row: &[f64]) -> $crate::Result<f64> {
                self.inner.predict_row(row)
            }

            fn evidence(&self, data: &$crate::Dataset) -> $crate::Result<$crate::diagnostics::Evidence> {
                self.inner.evidence(data)
            }

            fn wrapped(&self) -> Option<&$crate::AnyModel> {
                Some(&self.inner)
            }
        }
    };
}
pub(crate) use forward_model;
