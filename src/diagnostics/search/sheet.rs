//! Errors and features in the form that the searches read, whatever the model.

use crate::data::{Column, Dataset, Numeric};
use crate::least_squares::{Design, Term};
use crate::numeric::moments::{Moments, correlation, mean_and_rms};
use crate::numeric::reduce::map_each;
use crate::numeric::{gather, order, unit_scale};
use crate::residuals::{LinearResiduals, Residuals};
use std::cmp::Reverse;

const MOST_LEVELS: usize = 32;
const FEWEST_ROWS_IN_LEVEL: usize = 5;
/// The most terms on which the errors of a model that is not least squares are regressed.
const MOST_BASE_TERMS: usize = 100;

/// A numeric feature that varies, or the prediction.
#[derive(Clone)]
pub(in crate::diagnostics) struct Variable {
    /// `None` for the prediction.
    pub name: Option<String>,
    /// With the median where the feature is missing.
    pub values: Numeric,
    pub moments: Moments,
}

impl Variable {
    fn new(name: Option<&str>, values: &Numeric) -> Option<Self> {
        let moments = Moments::of(values);
        if moments.is_finite() {
            return (!moments.is_constant()).then(|| Self {
                name: name.map(str::to_owned),
                values: values.clone(),
                moments,
            });
        }
        let present: Vec<f64> = values.iter().copied().filter(|value| value.is_finite()).collect();
        let median = (1..values.len()).contains(&present.len()).then(|| order::median(&present))?;
        Self::new(name, &values.iter().map(|&value| if value.is_finite() { value } else { median }).collect())
    }

    /// The name as a sentence has it.
    pub fn label(&self) -> String {
        self.name.as_ref().map_or_else(|| "the prediction".to_owned(), |name| format!("`{name}`"))
    }
}

/// A categorical feature, with its levels numbered from the most common. The rare ones share the last.
#[derive(Clone)]
pub(in crate::diagnostics) struct Factor {
    pub name: String,
    pub codes: Vec<u32>,
    pub levels: usize,
}

impl Factor {
    fn new(name: &str, column: &Column) -> Option<Self> {
        let labels = column.as_categorical()?;
        let counts = labels.counts();
        let mut common: Vec<usize> = (0..counts.len()).filter(|&level| counts[level] >= FEWEST_ROWS_IN_LEVEL).collect();
        common.sort_by_key(|&level| Reverse(counts[level]));
        common.truncate(MOST_LEVELS);
        let mut new_code = vec![common.len() as u32; counts.len() + 1];
        common.iter().zip(0..).for_each(|(&level, code)| new_code[level] = code);
        let codes = labels.codes().iter().map(|&code| new_code[counts.len().min(code as usize)]).collect();
        let others = column.len() - common.iter().map(|&level| counts[level]).sum::<usize>();
        let levels = common.len() + usize::from(others >= FEWEST_ROWS_IN_LEVEL);
        (levels > 1).then(|| Self { name: name.to_owned(), codes, levels })
    }
}

#[derive(Clone)]
pub(in crate::diagnostics) struct Sheet {
    pub data: Dataset,
    pub predicted: Numeric,
    /// The raw residuals times `unit`, which brings them near 1.
    pub errors: Numeric,
    pub unit: f64,
    /// The numeric features, then the prediction unless it only repeats the one feature.
    pub variables: Vec<Variable>,
    pub factors: Vec<Factor>,
    pub linear: Option<LinearResiduals>,
}

impl Sheet {
    pub fn new(data: &Dataset, residuals: &Residuals, linear: Option<LinearResiduals>) -> Self {
        let predicted = residuals.shared_predicted().clone();
        let numeric = data.features().iter().filter_map(|(name, column)| match column {
            Column::Numeric(values) => Some((Some(name), values)),
            Column::Categorical(_) => None,
        });
        let repeats_feature = linear.is_some() && data.features().n_columns() == 1;
        let numeric: Vec<_> = numeric.chain((!repeats_feature).then_some((None, &predicted))).collect();
        let variables = map_each(&numeric, data.n_rows(), |&(name, values)| Variable::new(name, values));
        let unit = unit_scale(mean_and_rms(residuals.raw(), None, 0.0, data.weights()).1);
        Self {
            data: data.clone(),
            errors: residuals.raw().iter().map(|residual| residual * unit).collect(),
            unit,
            variables: variables.into_iter().flatten().collect(),
            factors: data.features().iter().filter_map(|(name, column)| Factor::new(name, column)).collect(),
            linear,
            predicted,
        }
    }

    /// Some of the rows. Variables keep their moments, so that a term means the same on any rows.
    pub fn gather(&self, rows: &[usize]) -> Self {
        let variable = |variable: &Variable| Variable { values: variable.values.take(rows), ..variable.clone() };
        let factor =
            |factor: &Factor| Factor { name: factor.name.clone(), codes: gather(&factor.codes, rows), ..*factor };
        Self {
            data: self.data.gather(rows),
            predicted: self.predicted.take(rows),
            errors: self.errors.take(rows),
            unit: self.unit,
            variables: map_each(&self.variables, rows.len(), variable),
            factors: self.factors.iter().map(factor).collect(),
            linear: self.linear.as_ref().map(|linear| linear.gather(rows)),
        }
    }

    pub fn rows(&self) -> usize {
        self.errors.len()
    }

    pub fn weight(&self, row: usize) -> f64 {
        self.data.weights().map_or(1.0, |weights| weights[row])
    }

    pub fn prediction(&self) -> Option<&Variable> {
        self.variables.last().filter(|variable| variable.name.is_none())
    }

    /// The positions of the variables that are features, those most correlated with the prediction first.
    pub fn features_by_relevance(&self) -> Vec<usize> {
        let features = self.variables.iter().filter(|variable| variable.name.is_some());
        let irrelevance: Vec<f64> =
            features.map(|v| -correlation(&v.values, &self.predicted).map_or(0.0, f64::abs)).collect();
        order::ascending(&irrelevance)
    }

    /// The terms that the errors are regressed on before any search, the first of them constant: a
    /// least-squares model's own, or else the prediction and as many features as the rows can bear.
    pub fn base(&self) -> Design<'_> {
        let mut design = Design::intercept(self.rows());
        if let Some((linear, terms)) = self.linear.as_ref().and_then(|linear| Some((linear, linear.terms().ok()?))) {
            let needed = |&(j, term): &(usize, Term<'_>)| match term {
                Term::Constant => false,
                Term::Polynomial { .. } => true,
                _ => !linear.fit.solution.is_aliased(j),
            };
            design.columns.extend(terms.columns.into_iter().enumerate().filter(needed).map(|(_, term)| term));
            return design;
        }
        let room = (self.rows() / 5).clamp(2, MOST_BASE_TERMS);
        let features: Vec<usize> = if self.variables.len() < room {
            (0..self.variables.len()).collect()
        } else {
            self.features_by_relevance()
        };
        let features = features.into_iter().map(|j| &self.variables[j]).filter(|variable| variable.name.is_some());
        design = design.and(self.prediction().into_iter().chain(features).map(|variable| &*variable.values));
        for factor in &self.factors {
            design.columns.extend((1..factor.levels as u32).map(|code| Term::Level { codes: &factor.codes, code }));
        }
        design.columns.truncate(room);
        design
    }
}
