//! Sentences, tables and figures as HTML. maud escapes all text.

use crate::diagnostics::Diagnostics;
use crate::plot::Plot;
use crate::text::{Grid, inert};
use maud::{Markup, PreEscaped, html};

/// Sets what stands between backticks as code, unless the user's own names have backticks.
pub(super) struct Prose {
    has_code: bool,
}

impl Prose {
    pub fn for_names_in(diagnostics: &Diagnostics) -> Self {
        let (features, target) = (&diagnostics.features, diagnostics.residuals.data.target_name());
        let levels =
            features.columns().iter().filter_map(|column| column.as_categorical()).flat_map(|labels| labels.levels());
        Self {
            has_code: !target.contains('`') && !features.names().iter().chain(levels).any(|name| name.contains('`')),
        }
    }

    pub fn render(&self, sentence: &str) -> Markup {
        let sentence = inert(sentence);
        html! {
            @if self.has_code && sentence.matches('`').count().is_multiple_of(2) {
                @for (place, part) in sentence.split('`').enumerate() {
                    @if place % 2 == 1 { code { (part) } } @else { (part) }
                }
            } @else {
                (sentence)
            }
        }
    }
}

pub(super) fn table(grid: &Grid, prose: &Prose) -> Markup {
    html! {
        div.table tabindex="0" {
            table {
                thead { tr { @for name in &grid.header { th scope="col" { (inert(name)) } } } }
                tbody { @for row in &grid.rows { tr { @for cell in row { td { (prose.render(cell)) } } } } }
            }
        }
    }
}

pub(super) fn figure(plot: &Plot) -> Markup {
    html! { figure { (PreEscaped(plot.to_svg())) figcaption { (plot.guide) } } }
}
