//! A verdict on over- and underfitting.

use super::capacity::{Direction, moves};
use super::cross_validation::{Estimate, held_out, run};
use super::folds::Folds;
use crate::data::Dataset;
use crate::error::Result;
use crate::metrics::Metric;
use crate::regressor::{AnyRegressor, Regressor};
use crate::text;
use std::fmt;

/// Whether a model is too flexible for its data, or too simple.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Balance {
    /// Too flexible: it learns noise.
    Overfitting,
    /// Too simple: it misses structure.
    Underfitting,
    /// There is no sign of either.
    Balanced,
}

impl Balance {
    /// The rule of thumb, from R² alone. It overfits if the test rows leave 0.05 more unexplained, and
    /// half as much again. Otherwise it underfits if the training R² is under 0.3, or 0.01 under the test's.
    pub fn from_scores(train_r2: f64, test_r2: f64) -> Self {
        if train_r2 - test_r2 > 0.05 && 1.0 - test_r2 > 1.5 * (1.0 - train_r2) {
            Self::Overfitting
        } else if train_r2 < 0.3 || test_r2 > train_r2 + 0.01 {
            Self::Underfitting
        } else {
            Self::Balanced
        }
    }
}

/// A move that was tried, and helped.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Advice {
    /// The setting to move.
    pub setting: &'static str,
    /// Which way.
    pub direction: Direction,
    /// The move, in a sentence.
    pub instruction: String,
    /// The regressor with the move made.
    pub regressor: AnyRegressor,
}

/// The result of [`assess`].
#[derive(Clone, Debug)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Assessment {
    /// The verdict.
    pub balance: Balance,
    /// The mean R² on the training rows, if it is defined.
    pub train_r2: Option<f64>,
    /// The out-of-fold R².
    pub test_r2: Estimate,
    /// What to change, if the regressor is a built-in one and out of balance.
    pub advice: Option<Advice>,
}

/// Says whether a regressor overfits or underfits, and which setting to move.
///
/// A sound forest fits its own rows far better than others, so the gap alone proves little. A built-in
/// regressor is therefore tried both simpler and more flexible, and the verdict follows what helps.
/// Any other gets the [rule of thumb](Balance::from_scores).
///
/// # Errors
/// As for [`cross_validate`](super::cross_validate).
pub fn assess(regressor: impl Regressor + 'static, data: &Dataset, folds: &Folds) -> Result<Assessment> {
    let (regressor, plan) = (regressor.boxed(), folds.plan(data)?);
    let own = run(data, &plan, Metric::R2, true, |_, train| regressor.fit(train))?;
    let (train_r2, test_r2) = (own.train_score, own.score);
    let sides = [(Balance::Overfitting, true), (Balance::Underfitting, false)];
    let candidates = Vec::from_iter(
        sides
            .into_iter()
            .flat_map(|(side, simpler)| moves(&regressor, simpler).into_iter().map(move |own| (side, own))),
    );
    let by_rule = train_r2.filter(|_| candidates.is_empty()).map(|train| Balance::from_scores(train, test_r2.value));
    let helpful = candidates.into_iter().filter_map(|(side, step)| {
        let tried = held_out(&step.regressor, data, &plan, Metric::R2).ok()?;
        // Past this, what is left is rounding.
        (test_r2.value < 1.0 - 1e-12 && tried.beats(&own)).then_some((tried.score.value, side, step))
    });
    let best = helpful.max_by(|a, b| a.0.total_cmp(&b.0));
    let balance = best.as_ref().map(|best| best.1).or(by_rule).unwrap_or(Balance::Balanced);
    let advice = best.map(|(_, _, own)| Advice {
        setting: own.setting,
        direction: own.direction,
        instruction: own.instruction,
        regressor: own.regressor,
    });
    Ok(Assessment { balance, train_r2, test_r2, advice })
}

impl fmt::Display for Assessment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (verdict, general) = match self.balance {
            Balance::Overfitting => ("Overfitting", "Simplify the model, or add rows."),
            Balance::Underfitting => ("Underfitting", "Make the model more flexible, or add features."),
            Balance::Balanced => ("Balanced", "No change of flexibility is called for."),
        };
        let (train, advice) =
            (text::optional(self.train_r2), self.advice.as_ref().map_or(general, |own| &own.instruction));
        text::paragraph(
            f,
            "",
            &format!("{verdict}: R² is {train} on the training rows and {} on others. {advice}", self.test_r2),
        )
    }
}
