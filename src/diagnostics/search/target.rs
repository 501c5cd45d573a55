//! What the target's own values say: caps, counts and signs.

use super::Report;
use crate::diagnostics::Note;
use crate::numeric::reduce::{extremes, sum};
use crate::residuals::Residuals;
use crate::text;

const FEWEST_IN_PILE: usize = 10;

pub(super) fn report(residuals: &Residuals, report: &mut Report) {
    let residuals = residuals.counted();
    let (actual, rows) = (residuals.actual(), residuals.actual().len());
    let (lowest, highest) = extremes(actual);
    let at = |end: f64| sum(actual, |value| f64::from(value == end)) as usize;
    let (at_lowest, at_highest) = (at(lowest), at(highest));
    if at_lowest + at_highest == rows && rows >= FEWEST_IN_PILE {
        return report.notes.push(Note::new("The target has only two values, so a classifier may suit it better."));
    }

    for (end, pile, name) in [(highest, at_highest, "maximum"), (lowest, at_lowest, "minimum")] {
        if pile < FEWEST_IN_PILE.max(rows / 100) || lowest == highest {
            continue;
        }
        // In a coarse target every value is a pile, so compare with the nearest ones.
        let inside: Vec<f64> = actual.iter().filter(|&&value| value != end).map(|value| (value - end).abs()).collect();
        let nearest = crate::numeric::order::sorted(&inside);
        if nearest.chunk_by(|a, b| a == b).take(3).all(|run| 4 * run.len() < pile) {
            let text = format!(
                "{pile} rows ({}) have exactly the target's {name}, {}. If it was capped there, their true values lie beyond, and the fit is pulled inwards.",
                text::percent(pile as f64 / rows as f64),
                text::significant(end, 6),
            );
            let piled = residuals.source_rows().into_iter().zip(actual).filter(|(_, value)| **value == end);
            report.notes.push(Note { rows: piled.map(|(row, _)| row).collect(), ..Note::new(text) });
        }
    }
    if lowest < 0.0 || rows < 30 {
        return;
    }
    if lowest <= 1.0 && highest > 1.0 && actual.iter().all(|value| value.fract() == 0.0) {
        report.notes.push(Note::new(
            "The target looks like counts, whose spread grows with their size; a square root or a Poisson loss suits them.",
        ));
    }
    if let negative @ 1.. = residuals.predicted().iter().filter(|&&value| value < 0.0).count() {
        let text = format!(
            "The target is never negative, but the prediction is in {}; clip at 0, or fit a logarithm or root of the target.",
            text::count(negative, "row")
        );
        report.notes.push(Note::new(text));
    }
}
