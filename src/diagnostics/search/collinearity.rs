//! Features that repeat each other, exactly or nearly.

use super::Report;
use crate::data::Table;
use crate::diagnostics::{Finding, FindingKind, Note, Remedy};
use crate::residuals::{Collinearity, Influence};
use crate::text;

const KIND: FindingKind = FindingKind::Collinearity;
const LIMIT: f64 = 10.0;
/// Each column that is suggested for dropping costs a fit.
const MOST_DROPPED: usize = 3;
const MOST_CHECKED_FOR_PRODUCTS: usize = 100;

fn inflated(columns: &[Collinearity]) -> Vec<&Collinearity> {
    let mut inflated: Vec<&Collinearity> = columns.iter().filter(|column| column.inflation > LIMIT).collect();
    inflated.sort_by(|a, b| b.inflation.total_cmp(&a.inflation));
    inflated
}

pub(super) fn report(influence: &Influence, is_perfect: bool, report: &mut Report) {
    let (fit, data) = (&influence.linear.fit, &influence.linear.data);
    if let aliased @ [_, ..] = &fit.aliased()[..] {
        let exact = influence.collinearity.iter().filter(|column| column.is_exact).map(|column| column.column.clone());
        let text = format!(
            "Left out of the fit, as constant or an exact combination of other terms: {}.",
            text::names(aliased)
        );
        report.notes.push(Note::on_columns(KIND, exact.collect(), text));
    }
    if is_perfect || inflated(&influence.collinearity).is_empty() {
        return;
    }

    // One extreme row can make any two columns look alike.
    let steering = report
        .findings
        .iter()
        .filter(|finding| finding.kind == FindingKind::InfluentialPoints)
        .flat_map(|finding| &finding.rows);
    let steering: Vec<usize> = steering.copied().collect();
    let weight = |row: usize| {
        f64::from(!steering.contains(&data.features().source_row(row))) * data.weights().map_or(1.0, |w| w[row])
    };
    let weights: Vec<f64> = (0..data.n_rows()).map(weight).collect();
    let without =
        |dropped: &[String]| Collinearity::of_table(&data.features().drop(dropped).ok()?, Some(&weights)).ok();
    let mut dropped = products(data.features());
    let derived = dropped.len();
    let Some(columns) = (if dropped.is_empty() && steering.is_empty() {
        Some(influence.collinearity.clone())
    } else {
        without(&dropped)
    }) else {
        return;
    };

    let inflated_columns = inflated(&columns);
    let Some(worst) = inflated_columns.first() else {
        let text = format!(
            "Uncentred powers or products ({}) have a high VIF. That is harmless, and goes if the columns are centred first.",
            text::names(&dropped)
        );
        return report.notes.extend((derived > 0).then(|| Note { columns: dropped, ..Note::new(text) }));
    };
    dropped.push(worst.column.clone());
    while dropped.len() - derived < MOST_DROPPED
        && let Some(next) = without(&dropped).and_then(|columns| Some(inflated(&columns).first()?.column.clone()))
    {
        dropped.push(next);
    }
    let names: Vec<String> = inflated_columns.iter().map(|column| column.column.clone()).collect();
    let evidence = format!(
        "The other features almost determine {}, so separate effects cannot be told apart: the margin of error for `{}` is {} times as wide as it could be (VIF {}).",
        text::names(&names),
        worst.column,
        text::significant(worst.inflation.sqrt(), 2),
        text::significant(worst.inflation, 2),
    );
    let remedies = vec![Remedy::DropColumns { columns: dropped.split_off(derived) }, Remedy::Regularize];
    report.findings.push(Finding { columns: names, ..Finding::new(KIND, worst.inflation, evidence, remedies) });
}

/// The numeric columns that are the product of two others, or the square of one.
fn products(features: &Table) -> Vec<String> {
    let columns: Vec<(&str, &[f64])> = features.numeric_columns().take(MOST_CHECKED_FOR_PRODUCTS).collect();
    let is_product = |own: usize| {
        // A column of zeros and ones is its own square, and so is any copy of it.
        let others = || (0..columns.len()).filter(move |&other| other != own);
        let matches = |a: usize, b: usize| {
            let mut rows = columns[own].1.iter().zip(columns[a].1).zip(columns[b].1);
            rows.all(|((c, a), b)| (c - a * b).abs() <= 1e-6 * c.abs())
                && columns[own].1 != columns[a].1
                && columns[own].1 != columns[b].1
        };
        others().any(|a| others().take_while(|&b| b <= a).any(|b| matches(a, b)))
    };
    (0..columns.len()).filter(|&own| is_product(own)).map(|own| columns[own].0.to_owned()).collect()
}
