//! Fitting a function of the target, and predicting in the target's own units.

use crate::data::{Dataset, Numeric, Table};
use crate::diagnostics::Evidence;
use crate::error::{Error, Result, same_length};
use crate::numeric::reduce::{extremes, map_values};
use crate::numeric::simd::add_multiple;
use crate::regressor::{AnyModel, AnyRegressor, Model, Regressor};
use crate::transform::{AnyFitted, AnyTargetTransform, FittedTransformer, TargetTransform};

/// More residuals than twice this are summarised in this many ranges.
const SMEARING_RANGES: usize = 64;

/// A regressor fitted to a transformed target, whose predictions are transformed back.
///
/// Its diagnostics report errors in the user's units, and check assumptions on the scale of the fit.
///
/// ```
/// use residua::{prelude::*, transform::FittedPower};
///
/// let data = residua::datasets::perch().with_target("weight")?;
/// let model = TransformedTarget::new(LinearRegression::new(), BoxCox::new()).fit(&data)?;
/// let lambda = model.transform::<FittedPower>().and_then(|power| power.lambda("weight"));
/// assert!((lambda.unwrap() - 0.298).abs() < 0.001);
/// # Ok::<(), residua::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct TransformedTarget {
    pub(crate) regressor: AnyRegressor,
    transform: AnyTargetTransform,
    smearing: bool,
}

impl TransformedTarget {
    /// Fits `regressor` to `transform` of the target.
    pub fn new(regressor: impl Regressor + 'static, transform: impl TargetTransform + 'static) -> Self {
        Self { regressor: regressor.boxed(), transform: AnyTargetTransform::new(transform), smearing: false }
    }

    /// Whether to average the inverse over the training residuals, as in Duan (1983).
    ///
    /// The plain inverse of a logarithm predicts the median, and smearing the mean. It assumes that
    /// the residuals have constant spread, and where they do not it often raises the error.
    pub fn smearing(self, smearing: bool) -> Self {
        Self { smearing, ..self }
    }
}

impl Regressor for TransformedTarget {
    type Model = TransformedTargetModel;

    fn fit(&self, data: &Dataset) -> Result<TransformedTargetModel> {
        let transform = Mapping { fitted: self.transform.fit(data)?, name: data.target_name().to_owned() };
        let transformed = transform.forward(data)?;
        let inner = self.regressor.fit(&transformed)?;
        let smear =
            if self.smearing { smear(&transformed, inner.evidence(&transformed)?.predicted()) } else { Vec::new() };
        let model = TransformedTargetModel { inner, transform, smear };
        // A transform with no inverse should fail now, and not at the first prediction.
        model.transform.inverse(&Table::without_columns(1), transformed.target().iter().take(1).copied().collect())?;
        Ok(model)
    }
}

/// The residuals with their shares of the weight. Many are replaced by two points in each of some
/// ranges, with the mean and variance of that range.
fn smear(data: &Dataset, predicted: &[f64]) -> Vec<(f64, f64)> {
    let residuals: Vec<f64> =
        data.target().iter().zip(predicted).map(|(actual, predicted)| actual - predicted).collect();
    let total = crate::numeric::moments::total_weight(data.weights(), residuals.len());
    let shares = (0..residuals.len()).map(|row| data.weights().map_or(1.0, |weights| weights[row]) / total);
    let points = residuals.iter().copied().zip(shares).filter(|&(_, share)| share > 0.0);
    if residuals.len() <= 2 * SMEARING_RANGES {
        return points.collect();
    }
    let (low, high) = extremes(&residuals);
    let mut ranges = [[0.0; 3]; SMEARING_RANGES];
    for (residual, share) in points {
        let sums =
            &mut ranges[(((residual - low) / (high - low) * SMEARING_RANGES as f64) as usize).min(SMEARING_RANGES - 1)];
        *sums = [sums[0] + share, sums[1] + share * residual, sums[2] + share * residual * residual];
    }
    let pair = |[share, sum, squares]: [f64; 3]| {
        let (mean, spread) = (sum / share, (squares / share - (sum / share).powi(2)).max(0.0).sqrt());
        [(mean - spread, share / 2.0), (mean + spread, share / 2.0)]
    };
    ranges.into_iter().filter(|sums| sums[0] > 0.0).flat_map(pair).collect()
}

/// A fitted transform of the one column that has this name.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Mapping {
    fitted: AnyFitted,
    name: String,
}

impl Mapping {
    fn apply(&self, rows: &Table, values: Numeric, change: impl FnOnce(&Table) -> Result<Table>) -> Result<Vec<f64>> {
        let changed = change(&rows.with_same_rows([(self.name.clone(), values.into())])?)?;
        same_length("the transformed target", changed.n_rows(), rows.n_rows())?;
        match changed.columns() {
            [_] => Ok(changed.numeric(&changed.names()[0])?.to_vec()),
            columns => Err(Error::Shape {
                what: "the number of columns from a target transform".to_owned(),
                got: columns.len(),
                want: 1,
            }),
        }
    }

    fn forward(&self, data: &Dataset) -> Result<Dataset> {
        data.with_target_values(
            self.apply(data.features(), data.shared_target().clone(), |table| self.fitted.transform(table))?,
        )
    }

    fn inverse(&self, rows: &Table, values: Vec<f64>) -> Result<Vec<f64>> {
        self.apply(rows, values.into(), |table| self.fitted.inverse_transform(table))
    }
}

/// What [`TransformedTarget`] fits.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct TransformedTargetModel {
    inner: AnyModel,
    transform: Mapping,
    /// Residuals and their shares; none without smearing.
    smear: Vec<(f64, f64)>,
}

impl TransformedTargetModel {
    /// The model of the transformed target.
    pub fn inner(&self) -> &AnyModel {
        &self.inner
    }

    /// The fitted transform, if it is an `F`.
    pub fn transform<F: FittedTransformer>(&self) -> Option<&F> {
        self.transform.fitted.as_any().downcast_ref()
    }

    /// `data` with its target transformed, as the inner model saw it.
    ///
    /// # Errors
    /// If a value is outside the transform's domain.
    pub fn transform_target(&self, data: &Dataset) -> Result<Dataset> {
        self.transform.forward(data)
    }

    pub(crate) fn in_user_units(&self, rows: &Table, predicted: Vec<f64>) -> Result<Vec<f64>> {
        if self.smear.is_empty() {
            return self.transform.inverse(rows, predicted);
        }
        let mut mean = vec![0.0; predicted.len()];
        for &(residual, share) in &self.smear {
            add_multiple(
                &mut mean,
                share,
                &self.transform.inverse(rows, map_values(&predicted, |value| value + residual))?,
            );
        }
        Ok(mean)
    }
}

impl Model for TransformedTargetModel {
    fn predict(&self, features: &Table) -> Result<Vec<f64>> {
        self.in_user_units(features, self.inner.predict(features)?)
    }

    fn predict_row(&self, row: &[f64]) -> Result<f64> {
        Ok(self.in_user_units(&Table::without_columns(1), vec![self.inner.predict_row(row)?])?[0])
    }

    fn evidence(&self, data: &Dataset) -> Result<Evidence> {
        let evidence = self.inner.evidence(&self.transform.forward(data)?)?;
        let predicted = self.in_user_units(data.features(), evidence.predicted().to_vec())?;
        evidence.in_units_of(data, predicted)
    }

    fn wrapped(&self) -> Option<&AnyModel> {
        Some(&self.inner)
    }
}
