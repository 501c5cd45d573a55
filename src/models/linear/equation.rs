//! What every fitted linear model offers.

use crate::data::Dataset;
use crate::diagnostics::{Evidence, ResidualSource};
use crate::error::Result;
use crate::least_squares::Equation;

/// Defines the accessors of a model's coefficients, given the path to its `Equation`.
macro_rules! coefficient_accessors {
    ($($equation:ident).+) => {
        /// The intercept, or 0 if none was fitted.
        pub fn intercept(&self) -> f64 {
            let equation = &self.$($equation).+;
            if equation.expansion.intercept { equation.estimates[0] } else { 0.0 }
        }

        /// The coefficient of each term but the intercept. An aliased term's is 0.
        pub fn coefficients(&self) -> &[f64] {
            let equation = &self.$($equation).+;
            &equation.estimates[usize::from(equation.expansion.intercept)..]
        }

        /// The name of each of the [`coefficients`](Self::coefficients), such as `area` or `town=Pori`.
        pub fn coefficient_names(&self) -> Vec<String> {
            self.$($equation).+.expansion.slope_names()
        }
    };
}
pub(super) use coefficient_accessors;

/// An equation that can tell its training rows, for the models that have no least-squares inference.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Trained {
    pub equation: Equation,
    pub fingerprint: u64,
}

impl Trained {
    pub fn new(equation: Equation, data: &Dataset) -> Self {
        Self { equation, fingerprint: data.fingerprint() }
    }

    pub fn evidence(&self, data: &Dataset) -> Result<Evidence> {
        let data = data.narrowed_to(&self.equation.expansion.schema)?;
        let source =
            if data.fingerprint() == self.fingerprint { ResidualSource::Training } else { ResidualSource::Supplied };
        Evidence::new(&data, self.equation.predict(data.features())?, source)
    }
}

/// Defines the accessors and the predictions of a model with a `trained` field. `$evidence` adjusts its evidence.
macro_rules! trained_model {
    ($model:ty, $evidence:expr) => {
        impl $model {
            super::equation::coefficient_accessors!(trained.equation);

            /// The columns that the model was fitted to.
            pub fn schema(&self) -> &crate::data::Schema {
                &self.trained.equation.expansion.schema
            }
        }

        impl crate::regressor::Model for $model {
            fn predict(&self, features: &crate::data::Table) -> Result<Vec<f64>> {
                self.trained.equation.predict(features)
            }

            fn predict_row(&self, row: &[f64]) -> Result<f64> {
                self.trained.equation.predict_row(row)
            }

            fn evidence(&self, data: &Dataset) -> Result<crate::diagnostics::Evidence> {
                let adjust: fn(&$model, &Dataset, crate::diagnostics::Evidence) -> _ = $evidence;
                Ok(adjust(self, data, self.trained.evidence(data)?))
            }
        }
    };
}
pub(super) use trained_model;
