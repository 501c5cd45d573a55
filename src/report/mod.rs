//! A diagnosis as one page of HTML, with no script and nothing to fetch.

mod markup;

use crate::diagnostics::{Diagnostics, Finding, Harm, Verdict};
use crate::error::{Error, Result};
use crate::models::linear::Summary;
use crate::plot::{Plot, View};
use crate::selection::{AutoMlModel, Improvement, Leaderboard};
use crate::text::{self, Grid};
use markup::{Prose, figure, table};
use maud::{DOCTYPE, Markup, PreEscaped, html};
use rayon::prelude::*;
use std::path::Path;

const FEATURES_SHOWN: usize = 6;

#[derive(Clone, Debug)]
struct Section {
    heading: &'static str,
    before: Vec<String>,
    grids: Vec<Grid>,
    after: Vec<String>,
}

/// A page with the verdict, each finding beside its plot and remedies, and then the tables.
///
/// ```
/// use residua::{prelude::*, report::Report};
///
/// let data = residua::datasets::perch().with_target("weight")?;
/// let model = LinearRegression::new().fit(&data)?;
/// let page = Report::new(&model.diagnostics(&data)?).title("Perch").coefficients(&model.summary()).to_html();
/// assert!(page.contains("The model misses a pattern"));
/// # Ok::<(), residua::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Report<'a> {
    diagnostics: &'a Diagnostics,
    title: String,
    remarks: Vec<String>,
    remedies: Option<Section>,
    sections: Vec<Section>,
    plots: Vec<Plot>,
}

impl Diagnostics {
    /// Writes the [`Report`] of this diagnosis to a file.
    ///
    /// # Errors
    /// If the file cannot be written.
    pub fn save_html(&self, path: impl AsRef<Path>) -> Result<()> {
        Report::new(self).save_html(path)
    }
}

impl<'a> Report<'a> {
    /// The page for a diagnosis.
    pub fn new(diagnostics: &'a Diagnostics) -> Self {
        let title = format!("Diagnosis of a model for {}", diagnostics.residuals.data.target_name());
        Self { diagnostics, title, remarks: Vec::new(), remedies: None, sections: Vec::new(), plots: Vec::new() }
    }

    /// The page's heading.
    pub fn title(self, title: impl Into<String>) -> Self {
        Self { title: title.into(), ..self }
    }

    /// Adds a sentence under the verdict, such as which rows were left out.
    pub fn remark(mut self, text: impl Into<String>) -> Self {
        self.remarks.push(text.into());
        self
    }

    /// Adds a table of coefficients.
    pub fn coefficients(mut self, summary: &Summary) -> Self {
        self.sections.push(Section {
            heading: "Coefficients",
            before: Vec::new(),
            grids: vec![summary.grid()],
            after: summary.remarks(),
        });
        self
    }

    /// Adds a comparison of models.
    pub fn leaderboard(mut self, leaderboard: &Leaderboard) -> Self {
        let before = vec![
            "Scores on held-out rows, ± one standard error. The best of many is flattered by its luck.".to_owned(),
        ];
        self.sections.push(Section {
            heading: "Leaderboard",
            before,
            grids: vec![leaderboard.grid()],
            after: leaderboard.remarks().collect(),
        });
        self
    }

    /// Adds the leaderboard, notes and progress of an automatic search.
    pub fn automl(self, model: &AutoMlModel) -> Self {
        let report = model.notes().iter().fold(self, Self::remark);
        report.leaderboard(model.leaderboard()).plot(crate::plot::automl_progress(model))
    }

    /// Adds the remedies that were tried, with what they gained.
    pub fn remedies(self, tried: &Improvement) -> Self {
        Self {
            remedies: Some(Section {
                heading: "Measured remedies",
                before: vec![tried.headline()],
                grids: tried.grids(),
                after: Vec::new(),
            }),
            ..self
        }
    }

    /// Adds a plot.
    pub fn plot(mut self, plot: Plot) -> Self {
        self.plots.push(plot);
        self
    }

    /// Writes [`to_html`](Self::to_html) to a file.
    ///
    /// # Errors
    /// If the file cannot be written.
    pub fn save_html(&self, path: impl AsRef<Path>) -> Result<()> {
        std::fs::write(&path, self.to_html()).map_err(Error::io(path.as_ref()))
    }

    /// The figures of the findings, of the errors as a whole, and of the features. None is shown twice.
    fn figures(&self) -> [Vec<Markup>; 3] {
        let (view, findings) = (View::of(self.diagnostics), &self.diagnostics.findings);
        let general: [fn(&View<'_>) -> Option<Plot>; 8] = [
            |view| Some(view.actual()),
            |view| Some(view.against_predicted()),
            |view| Some(view.qq()),
            |view| Some(view.histogram()),
            |view| Some(view.scale_location()),
            |view| view.leverage(),
            |view| Some(view.against_order()),
            |view| Some(view.autocorrelation()),
        ];
        let has_errors = self.diagnostics.verdict != Verdict::PerfectFit;
        let drawn = |plot: Plot| ([plot.title.clone(), plot.x.label.clone(), plot.y.label.clone()], figure(&plot));
        let features = view.telling_features(if has_errors { FEATURES_SHOWN } else { 0 });
        let (first, (second, third)): (Vec<_>, (Vec<_>, Vec<_>)) = rayon::join(
            || findings.par_iter().map(|finding| drawn(view.for_finding(finding))).collect(),
            || {
                rayon::join(
                    || {
                        general[..if has_errors { general.len() } else { 1 }]
                            .par_iter()
                            .filter_map(|make| make(&view).map(drawn))
                            .collect()
                    },
                    || features.par_iter().map(|(name, column)| drawn(view.against_column(name, column))).collect(),
                )
            },
        );
        let new = |all: Vec<([String; 3], Markup)>| {
            all.into_iter().filter(|own| first.iter().all(|shown| shown.0 != own.0)).map(|own| own.1).collect()
        };
        let (second, third) = (new(second), new(third));
        [first.into_iter().map(|own| own.1).collect(), second, third]
    }

    /// The page. The same input gives the same bytes.
    pub fn to_html(&self) -> String {
        let (diagnostics, [beside, general, features]) = (self.diagnostics, self.figures());
        let prose = Prose::for_names_in(diagnostics);
        let (tone, word) = match diagnostics.verdict {
            Verdict::ProblemsFound if diagnostics.findings.iter().any(|own| own.harm == Harm::Predictions) => {
                ("bad", "Mend this fit")
            }
            Verdict::ProblemsFound => ("mixed", "Trust the predictions more than the intervals"),
            Verdict::NoProblemFound => ("good", "No fault found"),
            Verdict::TooFewRows | Verdict::PerfectFit => ("unsure", "Not proven"),
        };
        let (metrics, all_features) = (&diagnostics.metrics, diagnostics.features.n_columns());
        let key_figures = [
            ("R²", text::optional(metrics.r2)),
            ("RMSE", text::number(metrics.rmse)),
            ("MAE", text::number(metrics.mae)),
            ("Rows", metrics.rows.to_string()),
        ];
        let section = |own: &Section| {
            html! {
                section {
                    h2 { (own.heading) }
                    @for sentence in &own.before { p { (prose.render(sentence)) } }
                    @for grid in &own.grids { (table(grid, &prose)) }
                    @for sentence in &own.after { p.small { (prose.render(sentence)) } }
                }
            }
        };
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:";
                    link rel="icon" href="data:,";
                    title { (text::inert(&self.title)) }
                    style { (PreEscaped(include_str!("style.css"))) }
                }
                body {
                    h1 { (text::inert(&self.title)) }
                    section class={"verdict " (tone)} {
                        h2 { (word) }
                        p { (diagnostics.verdict_sentence()) }
                        dl { @for (name, value) in key_figures { div { dt { (name) } dd { (value) } } } }
                        p.small { "Errors were measured " (diagnostics.source_sentence()) ". Rows are numbered from 0." }
                        @for remark in &self.remarks { p.small { (prose.render(remark)) } }
                    }
                    @for (number, (own, figure)) in (1..).zip(diagnostics.findings.iter().zip(beside)) { (finding(number, own, figure, &prose)) }
                    @if !diagnostics.notes.is_empty() {
                        section { h2 { "Notes" } ul { @for note in &diagnostics.notes { li { (prose.render(&note.text)) } } } }
                    }
                    @if let Some(remedies) = &self.remedies { (section(remedies)) }
                    section {
                        h2 { "The errors as a whole" }
                        p.small { "Darker dots stand for more rows. Ringed yellow dots are flagged rows, and the solid orange line is the trend." }
                        div.plots { @for figure in general { (figure) } }
                    }
                    @if !features.is_empty() {
                        section {
                            h2 { "The errors by feature" }
                            @if all_features > FEATURES_SHOWN { p.small { "Of " (all_features) " features, these are the ones that the errors follow most." } }
                            div.plots { @for figure in features { (figure) } }
                        }
                    }
                    @if !self.plots.is_empty() { section { h2 { "The model" } div.plots { @for plot in &self.plots { (figure(plot)) } } } }
                    @for own in &self.sections { (section(own)) }
                    section {
                        h2 { "Tables" }
                        @for (heading, grid) in diagnostics.tables() { h3 { (heading) } (table(&grid, &prose)) }
                    }
                }
            }
        };
        page.into_string()
    }
}

fn finding(number: usize, finding: &Finding, figure: Markup, prose: &Prose) -> Markup {
    html! {
        section.finding data-kind=(format!("{:?}", finding.kind)) {
            div {
                h2 { (number) ". " (finding.kind.to_string()) }
                p class=(if finding.harm == Harm::Predictions { "tag bad" } else { "tag mixed" }) { (finding.harm.to_string()) }
                p { (prose.render(&finding.evidence)) }
                h3 { "What to do" }
                ul { @for remedy in finding.first_remedies() { li { (prose.render(&remedy.to_string())) } } }
            }
            (figure)
        }
    }
}
