//! The errors, less the patterns found so far and without the pull of extreme rows.

use super::sheet::Sheet;
use crate::least_squares::{Design, Solution};
use crate::numeric::ROUNDING;
use crate::numeric::distributions::t_critical;
use crate::numeric::moments::mean_and_rms;
use crate::numeric::order::{median_and_mad, quantiles};

/// Rows more than this many MADs from the median are left out of the fit.
pub(super) const SCREEN: f64 = 4.0;
const MOST_FITS: usize = 5;

/// A weighted regression of the errors on some terms.
pub(super) struct Regression {
    pub solution: Solution,
    /// The weights in the fit; 0 for a row that is left out.
    pub weights: Vec<f64>,
    /// The errors less their fitted values, for every row.
    pub residuals: Vec<f64>,
    /// See [`Solution::unit_variances`].
    pub variances: Vec<f64>,
}

impl Regression {
    pub fn of(terms: &Design<'_>, errors: &[f64], weights: Vec<f64>) -> Option<Self> {
        let solution = Solution::rough(&terms.clone().and([errors]).weighted(Some(&weights)))?;
        let mut residuals = solution.predict(terms);
        residuals.iter_mut().zip(errors).for_each(|(fitted, error)| *fitted = error - *fitted);
        Some(Self { variances: solution.unit_variances(terms), solution, weights, residuals })
    }

    /// What a row's residual would be if the row were left out of the fit, unless it has leverage 1.
    pub fn deleted(&self, row: usize) -> Option<f64> {
        let room = 1.0 - self.weights[row] * self.variances[row];
        (room > 1e-8).then(|| self.residuals[row] / room)
    }

    /// The weighted sum of the squares of the deleted residuals. The other rows can do nothing for
    /// a row of leverage 1, so it keeps its error.
    pub fn press(&self, errors: &[f64]) -> f64 {
        self.weights
            .iter()
            .enumerate()
            .map(|(row, weight)| weight * self.deleted(row).unwrap_or(errors[row]).powi(2))
            .sum()
    }

    pub fn rows(&self) -> usize {
        self.weights.iter().filter(|&&weight| weight > 0.0).count()
    }

    pub fn df(&self) -> usize {
        self.rows().saturating_sub(self.solution.rank)
    }

    pub fn sigma(&self) -> f64 {
        self.solution.in_target_units((self.solution.residual_squares / self.df().max(1) as f64).sqrt())
    }
}

pub(super) struct Cleaned<'a> {
    pub sheet: &'a Sheet,
    pub base: Design<'a>,
    /// The rows that are not far out in any feature.
    pub central: Vec<bool>,
    /// The columns of the patterns found in the mean.
    pub terms: Vec<Vec<f64>>,
    /// Each row's spread, if a pattern was found in it.
    pub spreads: Option<Vec<f64>>,
    pub screened: Screened,
}

pub(super) struct Screened {
    pub fit: Regression,
    /// Each residual over its standard deviation, up to a common factor. It is NaN for a row of leverage 1.
    pub scores: Vec<f64>,
    pub median: f64,
    pub mad: f64,
}

impl<'a> Cleaned<'a> {
    pub fn new(sheet: &'a Sheet, central: Vec<bool>) -> Option<Self> {
        Self::with(sheet, central, Vec::new(), None)
    }

    pub fn with(sheet: &'a Sheet, central: Vec<bool>, terms: Vec<Vec<f64>>, spreads: Option<Vec<f64>>) -> Option<Self> {
        let base = sheet.base();
        let screened = Screened::of(sheet, &base.clone().and(&terms), spreads.as_deref(), central.clone())?;
        Some(Self { sheet, base, central, terms, spreads, screened })
    }

    pub fn design(&self) -> Design<'_> {
        self.base.clone().and(&self.terms)
    }

    pub fn add_terms(&mut self, terms: Vec<Vec<f64>>) -> Option<()> {
        self.terms.extend(terms);
        self.screen_again()
    }

    pub fn clear_terms(&mut self) -> Option<()> {
        if std::mem::take(&mut self.terms).is_empty() { Some(()) } else { self.screen_again() }
    }

    pub fn set_spread(&mut self, spreads: Option<Vec<f64>>) -> Option<()> {
        self.spreads = spreads;
        self.screen_again()
    }

    fn screen_again(&mut self) -> Option<()> {
        self.screened = Screened::of(self.sheet, &self.design(), self.spreads.as_deref(), self.central.clone())?;
        Some(())
    }

    pub fn is_kept(&self, row: usize) -> bool {
        self.screened.fit.weights[row] > 0.0
    }

    /// The size below which residuals are the rounding of the target or of the errors.
    fn rounding(&self) -> f64 {
        let size = mean_and_rms(self.sheet.data.target(), None, 0.0, None).1 * self.sheet.unit;
        16.0 * ROUNDING * size + 1e-11
    }

    /// Whether the rows that are kept have errors beyond rounding, and beyond a trace of the patterns.
    pub fn has_noise(&self) -> bool {
        let weights = Some(&self.screened.fit.weights[..]);
        let size = |values: &[f64]| mean_and_rms(values, None, 0.0, weights).1;
        let trace = if self.terms.is_empty() { 0.0 } else { 0.03 * size(&self.sheet.errors) };
        self.screened.fit.df() >= 2 && size(&self.screened.fit.residuals) > self.rounding().max(trace)
    }

    /// The size of studentised residual that marks a row as extreme.
    pub fn cutoff(&self) -> f64 {
        (1.2 * t_critical(0.01 / self.sheet.rows() as f64, self.screened.fit.df().max(1) as f64)).max(5.0)
    }

    /// The rows past the cutoff with their studentised residuals, furthest first.
    pub fn extremes(&self) -> Vec<(usize, f64)> {
        let Screened { fit, scores, .. } = &self.screened;
        let (sigma, rounding) = (fit.sigma(), self.rounding());
        let limit = self.cutoff() * sigma;
        let is_extreme = |&row: &usize| scores[row].abs() > limit && fit.residuals[row].abs() > 100.0 * rounding;
        let mut extremes: Vec<_> = (0..scores.len()).filter(is_extreme).map(|row| (row, scores[row] / sigma)).collect();
        extremes.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
        extremes
    }
}

impl Screened {
    /// Fits the rows that are `kept`, then those that agree with that fit, until they stay the same.
    fn of(sheet: &Sheet, terms: &Design<'_>, spreads: Option<&[f64]>, mut kept: Vec<bool>) -> Option<Self> {
        let mut precisions = sheet.data.weights().map_or_else(|| vec![1.0; sheet.rows()], <[f64]>::to_vec);
        precisions
            .iter_mut()
            .zip(spreads.unwrap_or_default())
            .for_each(|(precision, spread)| *precision /= spread * spread);
        for fits in 1.. {
            let weights =
                precisions.iter().zip(&kept).map(|(&precision, &kept)| if kept { precision } else { 0.0 }).collect();
            let fit = Regression::of(terms, &sheet.errors, weights)?;
            let score = |row: usize| {
                let own = fit.variances[row] * precisions[row];
                let room = if kept[row] { 1.0 - own } else { 1.0 + own };
                if room > 1e-8 { fit.residuals[row] * (precisions[row] / room).sqrt() } else { f64::NAN }
            };
            let scores: Vec<f64> = (0..kept.len()).map(score).collect();
            let (median, mad) = centre_and_scale(&scores)?;
            let agreeing: Vec<bool> =
                scores.iter().map(|score| score.is_nan() || (score - median).abs() <= SCREEN * mad).collect();
            // A few changes among many rows move nothing.
            let changes = agreeing.iter().zip(&kept).filter(|(new, old)| new != old).count();
            let too_few = agreeing.iter().filter(|&&agrees| agrees).count() < fit.solution.rank + 2;
            if changes <= kept.len() / 1000 && (fits > 1 || agreeing.iter().zip(&kept).all(|(new, old)| *new || !old))
                || too_few
                || fits == MOST_FITS
            {
                return Some(Self { fit, scores, median, mad });
            }
            kept = agreeing;
        }
        None
    }
}

/// The median and the MAD, the latter widened where ties shrink it so far that over a fifth of the
/// rows would be screened out. A large sample of the scores is as good as all.
fn centre_and_scale(scores: &[f64]) -> Option<(f64, f64)> {
    let step = (scores.len() / 50_000) | 1;
    let mut defined: Vec<f64> = scores.iter().step_by(step).copied().filter(|score| !score.is_nan()).collect();
    let (median, mad) = (!defined.is_empty()).then(|| median_and_mad(&defined))?;
    if 5 * defined.iter().filter(|&&score| (score - median).abs() > SCREEN * mad).count() <= defined.len() {
        return Some((median, mad));
    }
    defined.iter_mut().for_each(|score| *score = (*score - median).abs());
    Some((median, quantiles(&defined, &[0.8])[0] / SCREEN))
}
