//! Which plots show a diagnosis best.

use super::figure::Plot;
use super::view::View;
use crate::data::{Column, Numeric};
use crate::diagnostics::{Finding, FindingKind, Remedy};
use crate::numeric::moments::{correlation, mean_and_rms};
use crate::numeric::reduce::map_values;
use crate::transform::{AddTerm, Transformer};

impl View<'_> {
    /// The plot in which a finding is seen.
    pub(crate) fn for_finding(&self, finding: &Finding) -> Plot {
        let Some((view, remark)) = self.as_searched(finding.kind) else { return self.showing(finding) };
        Plot { remark: Some(remark.to_owned()), ..view.showing(finding) }
    }

    /// The errors as the search for this kind saw them, if it had taken other findings out. Those would hide it.
    fn as_searched(&self, kind: FindingKind) -> Option<(Self, &'static str)> {
        let (remainder, has_pattern) =
            (self.diagnostics.remainder.as_ref()?, self.diagnostics.finding(FindingKind::NonLinearity).is_some());
        let mut scores = remainder.scores.to_vec();
        let remark = match (kind, &remainder.spreads) {
            (FindingKind::Heteroscedasticity, Some(spreads)) if has_pattern => {
                scores.iter_mut().zip(spreads.iter()).for_each(|(score, spread)| *score *= spread);
                "With the missed pattern taken out."
            }
            (FindingKind::NonNormality | FindingKind::Autocorrelation, _) if has_pattern => {
                "With the pattern and any uneven spread taken out."
            }
            (FindingKind::NonNormality, _) => "With the uneven spread taken out.",
            _ => return None,
        };
        let residuals = Numeric::from(map_values(&scores, |score| if score.is_nan() { 0.0 } else { score }));
        let sigma = Some(mean_and_rms(&residuals, None, 0.0, None).1).filter(|&sigma| sigma > 0.0)?;
        Some((
            Self {
                standardized: map_values(&scores, |score| score / sigma).into(),
                residuals,
                sigma,
                residual_label: "remaining residual".to_owned(),
                ..self.clone()
            },
            remark,
        ))
    }

    fn showing(&self, finding: &Finding) -> Plot {
        let column = finding.columns.first().and_then(|name| Some((name, self.features.column(name).ok()?)));
        match (finding.kind, column) {
            (FindingKind::NonLinearity, _)
                if finding.remedies.first().is_some_and(|own| matches!(own, Remedy::AddInteraction { .. })) =>
            {
                self.interaction(&finding.remedies[0])
            }
            (FindingKind::Heteroscedasticity, Some((name, Column::Numeric(values)))) => {
                Some(self.spread_against(name, values))
            }
            (FindingKind::NonLinearity | FindingKind::Bias | FindingKind::Heteroscedasticity, Some((name, column))) => {
                Some(self.against_column(name, column))
            }
            (FindingKind::Heteroscedasticity, None) => Some(self.scale_location()),
            (FindingKind::Autocorrelation, _) => Some(self.autocorrelation()),
            (FindingKind::NonNormality, _) => Some(self.qq()),
            (FindingKind::InfluentialPoints, _) => self.leverage(),
            (FindingKind::Collinearity, _) => super::vif(self.diagnostics).ok(),
            (FindingKind::Bias | FindingKind::Overfitting | FindingKind::Underfitting, _) => Some(self.actual()),
            _ => None,
        }
        .unwrap_or_else(|| self.against_predicted())
    }

    /// An interaction shows against the product of its columns, and against neither alone.
    fn interaction(&self, remedy: &Remedy) -> Option<Plot> {
        let Remedy::AddInteraction { columns } = remedy else { return None };
        let terms =
            AddTerm::product(columns).fit_transform(&self.features.select(columns).ok()?).ok()?.drop(columns).ok()?;
        let strength = |column: &Column| {
            column.as_numeric().and_then(|values| correlation(values, &self.residuals)).map_or(0.0, f64::abs)
        };
        let (name, column) = terms.iter().max_by(|a, b| strength(a.1).total_cmp(&strength(b.1)))?;
        Some(Plot { title: "Residuals against a centred product".to_owned(), ..self.against_column(name, column) })
    }

    /// Up to `most` features: those that findings name, and then those that the residuals follow most.
    pub(crate) fn telling_features(&self, most: usize) -> Vec<(&str, &Column)> {
        let named = Vec::from_iter(
            self.diagnostics
                .findings
                .iter()
                .filter(|own| own.kind != FindingKind::Collinearity)
                .flat_map(|own| own.columns.iter().take(3)),
        );
        let explained = |name: &str, column: &Column| match column {
            Column::Numeric(_) => self
                .diagnostics
                .feature_patterns
                .iter()
                .find(|own| own.column == name)
                .map_or(0.0, |own| own.correlation.unwrap_or(0.0).powi(2) + own.curvature.unwrap_or(0.0).powi(2)),
            Column::Categorical(labels) => {
                let mut sums = vec![0.0; labels.levels().len() + 1];
                let scores = labels.codes().iter().zip(&*self.standardized).filter(|own| !own.1.is_nan());
                scores.for_each(|(&code, z)| sums[labels.levels().len().min(code as usize)] += z);
                // Each level explains one row's worth by chance.
                sums.iter().zip(labels.counts()).map(|(sum, count)| sum * sum / count as f64 - 1.0).sum::<f64>()
                    / column.len() as f64
            }
        };
        let rank = |name: &str| named.iter().position(|own| *own == name).unwrap_or(usize::MAX);
        let mut all = Vec::from_iter(
            self.features.iter().map(|(name, column)| (rank(name), explained(name, column), (name, column))),
        );
        all.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
        all.into_iter().take(most).map(|own| own.2).collect()
    }
}
