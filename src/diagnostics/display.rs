//! The printed form: the verdict first, then the evidence.

use super::{Diagnostics, Finding, Harm, Remedy, ResidualSource, Verdict};
use crate::residuals::Influence;
use crate::text::{self, Grid};
use std::fmt;

const REMEDIES_SHOWN: usize = 4;
const ROWS_SHOWN: usize = 5;

impl fmt::Display for Harm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Predictions => "harms predictions",
            Self::Inference => "harms only intervals and p-values",
        })
    }
}

impl Finding {
    pub(crate) fn first_remedies(&self) -> impl Iterator<Item = &Remedy> {
        self.remedies.iter().take(REMEDIES_SHOWN)
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{} ({:?}; {})", self.kind, self.kind, self.harm)?;
        text::paragraph(f, "   ", &self.evidence)?;
        self.first_remedies().try_for_each(|remedy| text::paragraph(f, "   → ", &remedy.to_string()))
    }
}

impl Diagnostics {
    pub(crate) fn verdict_sentence(&self) -> String {
        let (all, rows) = (self.findings.len(), text::count(self.metrics.rows, "row"));
        let problems = text::count(all, "problem");
        match (self.verdict, self.findings.iter().filter(|finding| finding.harm == Harm::Predictions).count()) {
            (Verdict::ProblemsFound, 0) => {
                format!("{problems} found, harming intervals and p-values but not the predictions.")
            }
            (Verdict::ProblemsFound, _) if all == 1 => format!("{problems} found, and it harms the predictions."),
            (Verdict::ProblemsFound, harmful) => {
                format!("{problems} found, {harmful} harming the predictions. Mend the first, then diagnose again.")
            }
            (Verdict::NoProblemFound, _) => format!("No problem found in {rows}."),
            (Verdict::TooFewRows, _) => {
                format!(
                    "Cannot tell: too few rows. Nothing stood out in {rows}, but so few can hide even large faults."
                )
            }
            (Verdict::PerfectFit, _) => {
                "A perfect fit, so there are no errors to test. Unless the data is synthetic, the \
                                         target leaks: look for a feature that is computed from it."
                    .to_owned()
            }
        }
    }

    pub(crate) fn source_sentence(&self) -> &'static str {
        match self.source {
            ResidualSource::Training => "on the training rows, which understate the error on new ones",
            ResidualSource::LeaveOneOut => "with each training row left out of its own prediction",
            ResidualSource::OutOfBag => "out of bag: each training row predicted by the trees that did not see it",
            ResidualSource::OutOfFold => "out of fold: each row predicted by a model that did not see it",
            ResidualSource::Supplied => "on the rows supplied, which are a fair test only if the model never saw them",
        }
    }

    fn test_grid(&self) -> Grid {
        let rows = self.tests.iter().map(|test| {
            let p_value = test.p_text().trim_start_matches("= ").to_owned();
            [format!("{}: {}", test.name, test.null), text::number(test.statistic), test.df.to_string(), p_value]
        });
        let untested = self.durbin_watson.filter(|_| self.influence.is_none());
        let untested = untested
            .map(|d| ["Durbin-Watson (2 is ideal)".to_owned(), text::number(d), String::new(), text::optional(None)]);
        Grid::new(["test: what it assumes", "statistic", "df", "p"], rows.chain(untested))
    }

    fn influence_grid(influence: &Influence) -> Grid {
        let rows = influence.linear.data.features();
        let at_row = |name: &str, largest: Option<(usize, f64)>| {
            largest.map(|(position, value)| {
                [name.to_owned(), text::number(value), format!("row {}", rows.source_row(position))]
            })
        };
        let by_value = |a: &(usize, f64), b: &(usize, f64)| a.1.total_cmp(&b.1);
        let distances = influence.cooks_distance.iter().enumerate().filter_map(|(position, d)| Some((position, (*d)?)));
        let vif = influence.vif.iter().max_by(|a, b| a.1.total_cmp(b.1));
        let largest = [
            at_row("leverage", influence.leverage.iter().copied().enumerate().max_by(by_value)),
            at_row("Cook's distance", distances.max_by(by_value)),
            vif.map(|(name, &vif)| ["VIF".to_owned(), text::number(vif), name.clone()]),
        ];
        Grid::new(["", "largest", "at"], largest.into_iter().flatten())
    }

    /// The tables that follow the findings, each with its heading.
    pub(crate) fn tables(&self) -> Vec<(String, Grid)> {
        let mut tables = vec![(format!("Errors {}", self.source_sentence()), self.metrics.grid())];
        if self.verdict == Verdict::PerfectFit {
            return tables;
        }
        let scale = if self.transformed_residuals.is_some() { ", on the scale of the fit" } else { "" };
        tables.push((format!("Residuals (actual − predicted{scale})"), self.residual_summary.grid()));
        if !self.tests.is_empty() {
            tables.push((
                "Classical tests (one fault trips several, so go by the findings)".to_owned(),
                self.test_grid(),
            ));
        }
        tables.extend(self.influence.iter().map(|influence| ("Influence".to_owned(), Self::influence_grid(influence))));
        if !self.outliers.is_empty() {
            let (count, expected) =
                (text::count(self.outliers.len(), "row"), text::significant(0.0027 * self.metrics.rows as f64, 1));
            let rows = self.outliers.iter().take(ROWS_SHOWN).map(|outlier| {
                [outlier.row.to_string()]
                    .into_iter()
                    .chain([outlier.actual, outlier.predicted, outlier.score].map(text::number))
            });
            let heading = format!("{count} beyond 3 standard deviations, where normal errors would give {expected}");
            tables.push((heading, Grid::new(["row", "actual", "predicted", "z"], rows)));
        }
        let rows = self.error_by_range.iter().map(|range| {
            let label = format!("{} to {}", text::number(range.from), text::number(range.to));
            [label, range.rows.to_string()]
                .into_iter()
                .chain([range.mean_residual, range.mae, range.rmse].map(text::number))
        });
        tables.push((
            "Error by range of the prediction".to_owned(),
            Grid::new(["predicted", "rows", "mean residual", "MAE", "RMSE"], rows),
        ));
        tables
    }
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        text::paragraph(f, "Verdict: ", &self.verdict_sentence())?;
        for (number, finding) in (1..).zip(&self.findings) {
            write!(f, "\n{number}. {finding}")?;
        }
        if !self.notes.is_empty() {
            writeln!(f, "\nNotes")?;
            self.notes.iter().try_for_each(|note| text::paragraph(f, "  - ", &note.text))?;
        }
        self.tables().iter().try_for_each(|(heading, grid)| write!(f, "\n{heading}\n{grid}"))
    }
}
