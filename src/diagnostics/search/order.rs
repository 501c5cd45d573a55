//! Correlation between the errors of nearby rows, and at a seasonal distance.

use super::Report;
use super::cleaned::Cleaned;
use super::subject::Subject;
use crate::diagnostics::{Finding, FindingKind, Note, Remedy};
use crate::numeric::distributions::{normal_scores, normal_tail};
use crate::numeric::order::{ascending, by_rank};
use crate::numeric::reduce::map_each;
use crate::numeric::simd::{dot, vectorized};

const FLOOR: f64 = 0.1;
/// Enough for a year of days.
const LONGEST_LAG: usize = 400;
/// Of a long table, this many evenly spaced runs of this many rows are examined.
const RUNS: (usize, usize) = (5, 10_000);
/// The lags of the calendar, which get a larger share of the false-alarm rate.
const SEASONS: [usize; 8] = [2, 4, 7, 12, 24, 52, 168, 365];

struct Lag {
    lag: usize,
    correlation: f64,
    p_value: f64,
}

pub(super) fn report(subject: &Subject<'_>, cleaned: &Cleaned<'_>, rate: f64, report: &mut Report) {
    let lags = correlations(cleaned);
    let passes = |lag: &&Lag| lag.p_value < rate && lag.correlation.abs() >= FLOOR;
    let Some(strongest) = lags.iter().filter(passes).max_by(|a, b| a.correlation.abs().total_cmp(&b.correlation.abs()))
    else {
        return;
    };
    let target = cleaned.sheet.data.target();
    if target.is_sorted() || target.iter().rev().is_sorted() {
        let text =
            "The rows are sorted by the target, which makes neighbouring errors alike, so their order was not judged.";
        return report.notes.push(Note::new(text));
    }

    // A season shows at its multiples too, so name the shortest lag that is nearly as strong.
    let main = lags
        .iter()
        .filter(passes)
        .find(|lag| lag.correlation.abs() >= 0.6 * strongest.correlation.abs())
        .unwrap_or(strongest);
    let earlier = |lag: usize| if lag == 1 { "the row before".to_owned() } else { format!("{lag} rows earlier") };
    let mut evidence =
        format!("Each error has a rank correlation of {:.2} with that of {}", main.correlation, earlier(main.lag));
    let rises_again =
        |pair: &&[Lag]| pair[1].lag > main.lag && passes(&&pair[1]) && pair[1].correlation > pair[0].correlation + 0.03;
    let season =
        lags.windows(2).filter(rises_again).map(|pair| &pair[1]).max_by(|a, b| a.correlation.total_cmp(&b.correlation));
    let season = season.filter(|season| main.lag == 1 && season.correlation > 0.2);
    if let Some(season) = season {
        evidence += &format!(", and of {:.2} with that of {}", season.correlation, earlier(season.lag));
    }
    evidence +=
        ". Are the rows in time order? If not, the file is grouped by something that the model lacks, such as place.";

    let usual = (4.0 * (target.len() as f64 / 100.0).powf(2.0 / 9.0)) as usize;
    let longest = season.unwrap_or(main).lag;
    let lags = usual.max(2 * longest).min(target.len() - 1);
    let mut remedies = Vec::from_iter(subject.influence.map(|_| Remedy::UseNeweyWestErrors { lags }));
    remedies.extend([main].into_iter().chain(season).map(|lag| Remedy::AddLaggedTarget { lag: lag.lag }));
    report.findings.push(Finding {
        p_value: Some(main.p_value),
        ..Finding::new(FindingKind::Autocorrelation, main.correlation, evidence, remedies)
    });
}

/// The autocorrelations of the errors' normal scores, with p-values adjusted for the number of lags.
///
/// Lags count source rows, so they keep their meaning after a split has taken rows out.
fn correlations(cleaned: &Cleaned<'_>) -> Vec<Lag> {
    let (all, source) = (&cleaned.screened.scores, cleaned.sheet.data.features());
    let period = (all.len() / RUNS.0).max(RUNS.1);
    let runs = (0..all.len()).step_by(period).flat_map(|start| start..all.len().min(start + RUNS.1));
    let rows: Vec<usize> = runs.filter(|&row| !all[row].is_nan()).collect();
    let values = crate::numeric::gather(all, &rows);
    let by_order = normal_scores(rows.len());
    let scores = by_rank(&values, &ascending(&values), |rank| by_order[rank]);

    let longest = (rows.len() / 3).min(if rows.len() < 1000 { 60 } else { LONGEST_LAG });
    let (mut series, mut present) = (Vec::with_capacity(rows.len()), Vec::with_capacity(rows.len()));
    let mut previous = None;
    for (&row, &score) in rows.iter().zip(&scores) {
        let gap = previous.replace(source.source_row(row)).map_or(1, |previous| source.source_row(row) - previous);
        // A row that was drawn twice would only repeat itself.
        if gap > 0 {
            for (values, value) in [(&mut series, score), (&mut present, 1.0)] {
                values.resize(values.len() + (gap - 1).min(longest), 0.0);
                values.push(value);
            }
        }
    }
    let (n, has_gaps) = (rows.len() as f64, series.len() != rows.len());
    let variance = dot(&scores, &scores) / n;
    let seasons = SEASONS.iter().filter(|&&season| season <= longest).count() as f64;
    let at = |&lag: &usize| {
        let product = |values: &[f64]| {
            vectorized(
                #[inline(always)]
                || dot(values, values.get(lag..).unwrap_or_default()),
            )
        };
        let pairs = if has_gaps { product(&present) } else { n - lag as f64 };
        // Residuals sum to 0, which alone gives them a correlation of -1/n.
        let correlation = product(&series) / (pairs * variance) + 1.0 / n;
        let share = match (lag, correlation > 0.0) {
            (1, true) => 0.7,
            (1, false) => 0.14,
            (_, true) if SEASONS.contains(&lag) => 0.08 / seasons,
            _ => 0.04 / longest as f64,
        };
        let p_value = normal_tail(correlation.abs() * (pairs + 2.0).sqrt()) / share;
        (pairs >= 8.0 && correlation.is_finite()).then(|| Lag {
            lag,
            correlation: correlation.clamp(-1.0, 1.0),
            p_value,
        })
    };
    map_each(&Vec::from_iter(1..=longest), series.len() / 8, at).into_iter().flatten().collect()
}
