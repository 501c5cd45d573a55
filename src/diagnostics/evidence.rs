//! What a model hands over to be diagnosed.

use super::Note;
use crate::data::{Dataset, Numeric, Table};
use crate::error::{Result, same_length};
use crate::residuals::{LinearResiduals, Residuals};

/// How the predictions behind a diagnosis were made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum ResidualSource {
    /// By a model that was fitted to these very rows.
    Training,
    /// For each row, without that row.
    LeaveOneOut,
    /// For each row, by the trees that did not see it.
    OutOfBag,
    /// For each fold, by a model fitted to the other folds.
    OutOfFold,
    /// In some other way. This makes no claim that the rows are new to the model.
    Supplied,
}

/// Predictions for a dataset, with what else a model knows of them.
#[derive(Clone, Debug)]
#[must_use]
pub struct Evidence {
    /// The features and target on which the assumptions are checked.
    pub(super) data: Dataset,
    pub(super) residuals: Residuals,
    pub(super) source: ResidualSource,
    pub(super) linear: Option<LinearResiduals>,
    pub(super) in_user_units: Option<Residuals>,
    pub(super) notes: Vec<Note>,
    pub(super) aims_at_mean: bool,
    pub(super) is_understated: bool,
    pub(super) training_predictions: Option<Vec<f64>>,
    pub(super) simpler_rival: Option<(String, Vec<f64>)>,
}

impl Evidence {
    /// Predictions for `data`, and how they were made.
    ///
    /// # Errors
    /// If there are no rows, or `predicted` has another length or a value that is not finite.
    pub fn new(data: &Dataset, predicted: impl Into<Numeric>, source: ResidualSource) -> Result<Self> {
        let residuals = Residuals::of(data, predicted)?;
        Ok(Self {
            data: data.clone(),
            residuals,
            source,
            linear: None,
            in_user_units: None,
            notes: Vec::new(),
            aims_at_mean: true,
            is_understated: false,
            training_predictions: None,
            simpler_rival: None,
        })
    }

    pub(crate) fn of_linear_fit(data: &Dataset, linear: LinearResiduals) -> Result<Self> {
        let evidence = Self::new(data, linear.predicted.clone(), ResidualSource::Training)?;
        Ok(Self { linear: Some(linear), ..evidence })
    }

    /// The predictions, in the user's units.
    pub fn predicted(&self) -> &[f64] {
        self.in_user_units.as_ref().unwrap_or(&self.residuals).predicted()
    }

    /// How the predictions were made.
    pub fn source(&self) -> ResidualSource {
        self.source
    }

    pub(crate) fn aims_at_mean(&self) -> bool {
        self.aims_at_mean
    }

    pub(crate) fn is_understated(&self) -> bool {
        self.is_understated
    }

    /// For predictions that combine those of `parts`: takes on their caveats, and judges no row that one of them cannot.
    pub(crate) fn made_of(self, parts: &[Self]) -> Result<Self> {
        let is_judged =
            |row: usize| parts.iter().all(|part| part.data.weights().is_none_or(|weights| weights[row] > 0.0));
        let weight = |row: usize| f64::from(is_judged(row)) * self.data.weights().map_or(1.0, |weights| weights[row]);
        let data = match (0..self.data.n_rows()).all(is_judged) {
            true => self.data.clone(),
            false => self.data.with_weights((0..self.data.n_rows()).map(weight).collect::<Numeric>())?,
        };
        // Columns that no part read may hold identifiers or the answer.
        let own = parts.iter().map(|part| part.data.features()).max_by_key(|features| features.n_columns());
        let data = own.map_or(Ok(data.clone()), |features| data.with_features(features.clone()))?;
        let (aims_at_mean, is_understated) =
            (parts.iter().all(Self::aims_at_mean), parts.iter().any(Self::is_understated));
        Ok(Self { aims_at_mean, is_understated, ..Self::new(&data, self.predicted(), self.source)? })
    }

    /// For a wrapper that transforms the target: gives the same rows and predictions in the user's
    /// units. Errors are then reported in those, and assumptions checked on the scale of the fit.
    ///
    /// # Errors
    /// As for [`new`](Self::new).
    pub fn in_units_of(self, data: &Dataset, predicted: impl Into<Numeric>) -> Result<Self> {
        same_length("data", data.n_rows(), self.data.n_rows())?;
        // The inner model may have given weight 0 to rows that it cannot judge.
        let data = self.data.weights().map_or(Ok(data.clone()), |weights| data.with_weights(weights))?;
        Ok(Self { in_user_units: Some(Residuals::of(&data, predicted)?), ..self })
    }

    /// For a wrapper that transforms the features: gives those that the user knows, for the same
    /// rows. Patterns are then looked for in these.
    ///
    /// # Errors
    /// If the number of rows differs.
    pub fn with_features(self, features: Table) -> Result<Self> {
        Ok(Self { data: self.data.with_features(features)?, ..self })
    }

    /// Says that the model predicts a quantile or a robust centre, so a mean error is no bias.
    pub fn not_aimed_at_the_mean(self) -> Self {
        Self { aims_at_mean: false, ..self }
    }

    /// Says that these are the training errors of a flexible model, and so far too small.
    pub fn understated(self) -> Self {
        Self { is_understated: true, ..self }
    }

    /// Gives the plain predictions for rows that the evidence predicts out of bag.
    pub(crate) fn with_training_predictions(self, predicted: Vec<f64>) -> Self {
        Self { training_predictions: Some(predicted), ..self }
    }

    /// Gives the equally honest predictions of a simpler setting.
    pub(crate) fn with_simpler_rival(self, name: String, predicted: Vec<f64>) -> Self {
        Self { simpler_rival: Some((name, predicted)), ..self }
    }

    /// Adds a sentence to the notes of the diagnosis.
    pub fn with_note(mut self, text: impl Into<String>) -> Self {
        self.notes.push(Note::new(text));
        self
    }
}
