//! What leaving each row out would do to a least-squares fit.
//!
//! The formulas are those of Belsley, Kuh and Welsch (1980), "Regression Diagnostics".

use super::{Collinearity, LinearResiduals};
use crate::data::{Dataset, Table};
use crate::error::Result;
use nalgebra::DMatrix;
use std::collections::BTreeMap;

/// Each row's pull on a least-squares fit, in the order of the rows.
///
/// A value is `None` where it is undefined: at leverage 1, where the fit passes through the row
/// whatever its target, and in a perfect fit.
///
/// ```
/// use residua::residuals::Influence;
///
/// let influence = Influence::of(&residua::datasets::perch().with_target("weight")?)?;
/// assert!((influence.leverage.iter().sum::<f64>() - 2.0).abs() < 1e-12);
/// # Ok::<(), residua::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Influence {
    /// How far each row's own target moves its fitted value, from 0 to 1.
    pub leverage: Vec<f64>,
    /// How far all fitted values move without the row. Above 1 is large.
    pub cooks_distance: Vec<Option<f64>>,
    /// The [variance inflation factor](super::vif) of each column, by name.
    pub vif: BTreeMap<String, f64>,
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(crate) collinearity: Vec<Collinearity>,
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(crate) linear: LinearResiduals,
    /// The residual standard error, unless the fit is perfect.
    #[cfg_attr(feature = "serde", serde(skip))]
    sigma: Option<f64>,
}

impl Influence {
    /// The influence in a least-squares fit of `data` with an intercept. For any other least-squares
    /// model, see [`LinearModel::influence`](crate::models::linear::LinearModel::influence).
    ///
    /// # Errors
    /// If the fit fails.
    pub fn of(data: &Dataset) -> Result<Self> {
        Self::from_fit(&LinearResiduals::of(data)?)
    }

    pub(crate) fn from_fit(linear: &LinearResiduals) -> Result<Self> {
        let (fit, collinearity) = (&linear.fit, Collinearity::of_fit(linear)?);
        let mut influence = Self {
            leverage: fit.leverage(&linear.data)?,
            cooks_distance: Vec::new(),
            vif: Collinearity::by_name(&collinearity),
            collinearity,
            linear: linear.clone(),
            sigma: fit.sigma().filter(|_| !fit.solution.is_perfect),
        };
        let rank = fit.solution.rank as f64;
        influence.cooks_distance =
            influence.per_row(|residual, h| Some(residual * residual * h / (rank.max(1.0) * (1.0 - h) * (1.0 - h))));
        Ok(influence)
    }

    /// A function of each row's weighted residual over σ, and its leverage.
    fn per_row(&self, value: impl Fn(f64, f64) -> Option<f64>) -> Vec<Option<f64>> {
        let at =
            |(&residual, &h): (&f64, &f64)| self.sigma.filter(|_| h < 1.0).and_then(|sigma| value(residual / sigma, h));
        self.linear.residuals.iter().zip(&self.leverage).map(at).collect()
    }

    /// The σ of the fit without a row, over that of the whole fit.
    fn deleted_sigma(&self, residual: f64, leverage: f64) -> Option<f64> {
        let df = self.linear.fit.residual_df() as f64;
        let left = df - residual * residual / (1.0 - leverage);
        // What is left cancels to rounding if all the other rows fit exactly.
        (df > 1.0).then(|| if left > 1e-12 * df { (left / (df - 1.0)).sqrt() } else { 0.0 })
    }

    pub(crate) fn externally_studentized_at(&self, position: usize) -> Option<f64> {
        let h = self.leverage[position];
        self.external(self.linear.residuals[position] / self.sigma.filter(|_| h < 1.0)?, h)
    }

    fn external(&self, residual: f64, leverage: f64) -> Option<f64> {
        Some(residual / ((1.0 - leverage).sqrt() * self.deleted_sigma(residual, leverage)?))
    }

    /// Each residual over its standard error: R's `rstandard`.
    pub fn internally_studentized(&self) -> Vec<Option<f64>> {
        self.per_row(|residual, h| Some(residual / (1.0 - h).sqrt()))
    }

    /// The same with σ estimated without the row, which gives Student's t: R's `rstudent`.
    /// It is infinite if all the other rows fit exactly.
    pub fn externally_studentized(&self) -> Vec<Option<f64>> {
        self.per_row(|residual, h| self.external(residual, h))
    }

    /// Each row's actual value minus its prediction by the fit to all the other rows.
    pub fn leave_one_out(&self) -> Vec<Option<f64>> {
        let rows = self.linear.data.target().iter().zip(&*self.linear.predicted).zip(&self.leverage);
        rows.map(|((actual, predicted), &h)| (h < 1.0).then(|| (actual - predicted) / (1.0 - h))).collect()
    }

    /// How far each row moves its own fitted value, in standard errors.
    pub fn dffits(&self) -> Vec<Option<f64>> {
        self.per_row(|residual, h| {
            Some(self.external(residual, h)? * (h / (1.0 - h)).sqrt()).filter(|value| !value.is_nan())
        })
    }

    /// How far each row moves each coefficient, in standard errors: a column for each estimated term,
    /// with missing values where that is undefined.
    ///
    /// # Errors
    /// If two terms have the same name.
    pub fn dfbetas(&self) -> Result<Table> {
        let (fit, data) = (&self.linear.fit, &self.linear.data);
        let pull = self.per_row(|residual, h| Some(residual / ((1.0 - h) * self.deleted_sigma(residual, h)?)));
        let basis = fit.solution.orthonormal_rows(&self.linear.terms()?, 0..data.n_rows());
        let row_factor =
            |row: usize| pull[row].unwrap_or(f64::NAN) * data.weights().map_or(1.0, |weights| weights[row].sqrt());
        let basis = DMatrix::from_fn(basis.nrows(), basis.ncols(), |row, j| basis[(row, j)]);
        let loadings = fit.loadings();
        let column = |(term, name): (usize, String)| {
            let direction = (loadings.row(term) / loadings.row(term).amax()).normalize();
            (name, (&basis * direction.transpose()).map_with_location(|row, _, value| value * row_factor(row)).into())
        };
        let terms = fit
            .equation
            .expansion
            .term_names()
            .into_iter()
            .enumerate()
            .filter(|(term, _)| !fit.solution.is_aliased(*term));
        data.features().with_same_rows(terms.map(column))
    }
}
