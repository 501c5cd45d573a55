//! How nearly the columns of a table depend on each other.

use super::LinearResiduals;
use crate::data::{Dataset, Origin, Table};
use crate::error::{Error, Result};
use crate::least_squares::Fit;
use std::collections::BTreeMap;

/// The generalised variance inflation factor of Fox and Monette (1992), as in R's `car::vif`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct GeneralizedVif {
    /// The column's name.
    pub column: String,
    /// The factor. It is infinite if the column is constant or part of an exact dependence.
    pub gvif: f64,
    /// The number of its terms: 1, or its levels less one.
    pub df: usize,
}

/// One column's dependence on the others.
#[derive(Clone, Debug)]
pub(crate) struct Collinearity {
    pub column: String,
    /// Its terms, by their place in the design.
    pub terms: Vec<usize>,
    /// GVIF^(1/df) once aliased terms are set aside.
    pub inflation: f64,
    /// Whether the column is constant or part of an exact dependence.
    pub is_exact: bool,
}

impl Collinearity {
    fn of_table(features: &Table, weights: Option<&[f64]>) -> Result<Vec<Self>> {
        Ok(Self::of_centered(&feature_fit(features, weights)?))
    }

    /// Inflation is defined against a fit with an intercept, whether or not the user's has one.
    pub fn of_fit(linear: &LinearResiduals) -> Result<Vec<Self>> {
        let (expansion, features) = (&linear.fit.equation.expansion, linear.data.features());
        if expansion.intercept {
            return Ok(Self::of_centered(&linear.fit));
        }
        let own_constant = expansion.schema.names().iter().take(usize::from(linear.fit.is_centered));
        Self::of_table(&expansion.schema.narrow(features)?.drop(own_constant)?, linear.data.weights())
    }

    /// The columns of a fit with an intercept.
    pub fn of_centered(fit: &Fit) -> Vec<Self> {
        let (solution, sources) = (&fit.solution, fit.equation.expansion.term_columns());
        let mut in_dependence = vec![false; solution.terms()];
        for aliased in (1..solution.terms()).filter(|&term| solution.is_aliased(term)) {
            solution.sources_of(aliased).into_iter().chain([aliased]).for_each(|term| in_dependence[term] = true);
        }
        // The columns that a transform made of one, such as its splines, are scored as that one.
        let schema = &fit.equation.expansion.schema;
        let name = |position: usize| match schema.origin(position) {
            Some(Origin::PartOf(source)) if !schema.contains(source) => &**source,
            _ => schema.names()[position].as_str(),
        };
        let positions = Vec::from_iter(0..schema.names().len());
        let column = |parts: &[usize]| {
            let before = |position: usize| sources.partition_point(|&source| source < Some(position));
            let terms = before(parts[0])..before(parts[0] + parts.len());
            let kept: Vec<usize> = terms.clone().filter(|&term| !solution.is_aliased(term)).collect();
            let inflation =
                if kept.is_empty() { 1.0 } else { (solution.ln_inflation_of(&kept) / kept.len() as f64).exp() };
            let is_exact = kept.is_empty() || in_dependence[terms.clone()].contains(&true);
            Self { column: name(parts[0]).to_owned(), terms: terms.collect(), inflation, is_exact }
        };
        positions.chunk_by(|&a, &b| name(a) == name(b)).map(column).collect()
    }

    fn vif(&self) -> f64 {
        if self.is_exact { f64::INFINITY } else { self.inflation }
    }

    pub fn by_name(columns: &[Self]) -> BTreeMap<String, f64> {
        columns.iter().map(|column| (column.column.clone(), column.vif())).collect()
    }
}

/// A fit whose target does not matter. One that the terms cannot reproduce is the quickest to solve.
fn feature_fit(features: &Table, weights: Option<&[f64]>) -> Result<Fit> {
    let data = Dataset::new(features.clone(), (0..features.n_rows()).map(|row| (row % 7) as f64).collect::<Vec<_>>())?;
    Fit::of_columns(&weights.map_or(Ok(data.clone()), |weights| data.with_weights(weights))?, true)
}

/// Each column's variance inflation factor, 1/(1 − R²) of its regression on the others and an intercept.
///
/// A categorical column gets GVIF^(1/df), which is on the same scale. The factor is infinite for a
/// constant column and for every column in an exact dependence.
///
/// # Errors
/// If a value is missing, or there are no rows.
pub fn vif(features: &Table) -> Result<BTreeMap<String, f64>> {
    Ok(Collinearity::by_name(&Collinearity::of_table(features, None)?))
}

/// Each column's generalised factor, in the order of the columns.
///
/// # Errors
/// As for [`vif`].
pub fn generalized_vif(features: &Table) -> Result<Vec<GeneralizedVif>> {
    let general = |own: Collinearity| GeneralizedVif {
        gvif: own.vif().powi(own.terms.len().max(1) as i32),
        df: own.terms.len(),
        column: own.column,
    };
    Ok(Collinearity::of_table(features, None)?.into_iter().map(general).collect())
}

/// The ratio of the largest to the smallest singular value of the centred and scaled features, with
/// levels as indicators. It is infinite if they are exactly dependent.
///
/// statsmodels reports it for the raw columns, where it mostly reflects their units.
///
/// # Errors
/// As for [`vif`], and if there are no features.
pub fn condition_number(features: &Table) -> Result<f64> {
    let solution = feature_fit(features, None)?.solution;
    match solution.terms() {
        1 => Err(Error::undefined("the condition number", "there is no feature that varies")),
        terms if solution.rank < terms => Ok(f64::INFINITY),
        _ => Ok(solution.condition_number()),
    }
}
