//! Features that repeat each other, exactly or nearly.

use super::Report;
use crate::data::{Origin, Table};
use crate::diagnostics::{Finding, FindingKind, Note, Remedy};
use crate::least_squares::Fit;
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
    let (features, own_constant) = (data.features(), usize::from(fit.is_centered && !fit.equation.expansion.intercept));
    let weight =
        |row: usize| f64::from(!steering.contains(&features.source_row(row))) * data.weights().map_or(1.0, |w| w[row]);
    let weighted = data.with_weights((0..data.n_rows()).map(weight).collect::<Vec<_>>());
    let without = |dropped: &[String]| {
        Fit::of_columns(
            &weighted.as_ref().ok()?.drop(dropped.iter().chain(&features.names()[..own_constant])).ok()?,
            true,
        )
        .ok()
    };
    let mut dropped = products(features);
    let derived = dropped.len();
    let Some(mut reduced) = without(&dropped) else { return };
    let columns = Collinearity::of_centered(&reduced);

    let inflated_columns = inflated(&columns);
    let Some(worst) = inflated_columns.first() else {
        let text = format!(
            "Powers or products ({}) have a high VIF. That is harmless, and shrinks if the columns are centred first.",
            text::names(&dropped)
        );
        return report.notes.extend((derived > 0).then(|| Note { columns: dropped, ..Note::new(text) }));
    };
    while let Some(column) = most_dispensable(&reduced) {
        dropped.push(column);
        let Some(next) = (dropped.len() - derived < MOST_DROPPED).then(|| without(&dropped)).flatten() else { break };
        reduced = next;
    }
    let names: Vec<String> = inflated_columns.iter().map(|column| column.column.clone()).collect();
    let evidence = format!(
        "The other features almost determine {}, so separate effects cannot be told apart: the margin of error for `{}` is {} times as wide as it could be (VIF {}).",
        text::names(&names),
        worst.column,
        text::significant(worst.inflation.sqrt(), 2),
        text::significant(worst.inflation, 2),
    );
    let drop = (dropped.len() > derived).then(|| Remedy::DropColumns { columns: dropped.split_off(derived) });
    let remedies = drop.into_iter().chain([Remedy::Regularize]).collect();
    report.findings.push(Finding { columns: names, ..Finding::new(KIND, worst.inflation, evidence, remedies) });
}

/// The inflated numeric column that the fit would miss least, if the RMSE would rise by under 2%.
fn most_dispensable(fit: &Fit) -> Option<String> {
    let (columns, loadings) = (Collinearity::of_centered(fit), fit.loadings());
    let residual_norm = fit.solution.in_target_units(fit.solution.residual_squares.sqrt());
    let cost = |term: usize| (fit.equation.estimates[term] / loadings.row(term).norm() / residual_norm).powi(2);
    let single = inflated(&columns).into_iter().filter(|column| column.terms.len() == 1 && !column.is_exact);
    let (column, cost) = single.map(|column| (column, cost(column.terms[0]))).min_by(|a, b| a.1.total_cmp(&b.1))?;
    (cost < 0.04).then(|| column.column.clone())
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
    let found = (0..columns.len()).filter(|&own| is_product(own)).map(|own| columns[own].0.to_owned());
    let made =
        (0..features.n_columns()).filter(|&position| features.schema().origin(position) == Some(&Origin::Product));
    let mut products: Vec<String> = found.chain(made.map(|position| features.names()[position].clone())).collect();
    products.sort_unstable();
    products.dedup();
    products
}
