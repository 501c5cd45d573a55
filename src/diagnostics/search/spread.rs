//! Patterns in the size of the errors.

use super::cleaned::{Cleaned, SCREEN, Screened};
use super::mean::distinct;
use super::profile::Profile;
use super::sheet::Sheet;
use super::subject::Subject;
use super::trial::{persistence, serial_inflation};
use crate::diagnostics::{Finding, FindingKind, Remedy};
use crate::least_squares::{Design, Solution};
use crate::numeric::distributions::{f_tail, normal_scores};
use crate::numeric::order::{ascending, by_rank, quantiles};
use crate::numeric::reduce::{map_each, sums};
use crate::text;

const MOST_DRIVERS: usize = 4;
/// The smallest standard deviation of the log spread that is reported.
const FLOOR: f64 = 0.1;
const REMNANT_FLOOR: f64 = 0.05;
/// Sizes are raised to this power: near the efficiency of squares, and much less at the mercy of tails.
const POWER: f64 = 1.5;

/// What the spread may depend on.
#[derive(Clone, Copy, PartialEq)]
enum Driver {
    Variable(usize),
    Factor(usize),
    RowOrder,
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Rising,
    Falling,
    AtEnds,
    InMiddle,
    ByLevel,
}

struct Found {
    driver: Driver,
    form: Form,
    p_value: f64,
}

/// A fitted model of the logarithm of the spread.
pub(super) struct Spread {
    found: Vec<Found>,
    /// Whether there were rows enough for more than a V shape in each variable.
    is_detailed: bool,
    slopes: Vec<f64>,
    /// Bounds on the logarithm, so that no row's weight is extreme.
    range: (f64, f64),
}

/// The size of each error, with weight 0 for those that say nothing of the spread.
struct Sizes {
    values: Vec<f64>,
    weights: Vec<f64>,
}

impl Sizes {
    fn of(cleaned: &Cleaned<'_>) -> Self {
        let Screened { scores, median, mad, .. } = &cleaned.screened;
        // A row that is far out in both its features and its error is a matter of influence.
        let counts = |row: usize| !scores[row].is_nan() && (cleaned.central[row] || cleaned.is_kept(row));
        let size = |score: &f64| {
            let size = ((score - median).abs() / mad).min(SCREEN);
            size * size.sqrt()
        };
        Self {
            values: scores.iter().map(size).collect(),
            weights: (0..scores.len()).map(|row| f64::from(counts(row))).collect(),
        }
    }
}

/// Weights `cleaned` by the pattern in its spread, if there is one.
pub(super) fn search(cleaned: &mut Cleaned<'_>, profiles: &[Profile], rate: f64) -> Option<Option<Spread>> {
    let sheet = cleaned.sheet;
    let mut spread =
        Spread { found: Vec::new(), is_detailed: sheet.rows() >= 400, slopes: Vec::new(), range: (0.0, 0.0) };
    let row_order = normal_scores(sheet.rows());
    let scores =
        |driver: Driver| if let Driver::Variable(v) = driver { profiles[v].scores.clone() } else { row_order.clone() };
    while spread.found.len() < MOST_DRIVERS && cleaned.has_noise() && cleaned.screened.mad > 0.0 {
        let sizes = Sizes::of(cleaned);
        let (rate, floor) = if spread.found.is_empty() { (rate, FLOOR) } else { (2.0 * rate, REMNANT_FLOOR) };
        let mut passing = test_drivers(sheet, profiles, &row_order, &sizes, floor);
        passing.retain(|(found, _)| {
            found.p_value < rate && spread.found.iter().all(|earlier| earlier.driver != found.driver)
        });
        let Some((best, _)) = passing.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)) else { break };
        spread.found.push(best);
        let columns = spread.columns(sheet, scores);
        spread.fit(&columns, &sizes, cleaned.spreads.as_deref())?;
        cleaned.set_spread(Some(spread.evaluate(&columns)))?;
    }
    Some((!spread.found.is_empty()).then_some(spread))
}

/// Each driver whose effect on the log spread passes `floor`, with a measure of its strength.
fn test_drivers(
    sheet: &Sheet,
    profiles: &[Profile],
    row_order: &[f64],
    sizes: &Sizes,
    floor: f64,
) -> Vec<(Found, f64)> {
    let weights = Some(&sizes.weights[..]);
    let [n, total, squares] = sums(&sizes.values, &sizes.values, weights, |size, _| [1.0, size, size * size]);
    let mean = total / n;
    let deviations: Vec<f64> =
        sizes.values.iter().zip(&sizes.weights).map(|(size, weight)| weight * (size - mean)).collect();
    let (variance, drift) = (squares / n - mean * mean, persistence(&deviations));
    let judge = |driver, form, r2: f64, terms: f64, share: f64, drift: f64| {
        let statistic = r2 / terms / ((1.0 - r2) / (n - 1.0 - terms)) / serial_inflation(drift);
        let effect = ((r2 - (terms - 1.0) / n) * variance).sqrt() / (POWER * mean);
        (effect >= floor && statistic > 1.5).then(|| {
            (
                Found { driver, form, p_value: f_tail(statistic, terms, n - 1.0 - terms) / share },
                terms * (statistic - 2.0),
            )
        })
    };
    let test_scores = |driver: Driver, scores: &[f64], trend_share: f64, bend_share: f64| {
        let [sum, folded, squares, trend, bend] =
            sums(scores, &deviations, weights, |s, d| [s, s.abs(), s * s, s * d, s.abs() * d]);
        let r2 = |product: f64, sum: f64| product * product / ((squares - sum * sum / n) * variance * n);
        let drift = drift * persistence(scores).max(0.0);
        let trend = judge(
            driver,
            if trend > 0.0 { Form::Rising } else { Form::Falling },
            r2(trend, sum),
            1.0,
            trend_share,
            drift,
        );
        let form = if bend > 0.0 { Form::AtEnds } else { Form::InMiddle };
        [trend, (bend_share > 0.0).then(|| judge(driver, form, r2(bend, folded), 1.0, bend_share, drift)).flatten()]
    };

    // The prediction is the commonest driver, so it has a share of its own.
    let features = (profiles.len() + sheet.factors.len() - usize::from(sheet.prediction().is_some())) as f64;
    let variables: Vec<usize> = (0..profiles.len()).collect();
    let by_variable = map_each(&variables, sheet.rows(), |&v| {
        let share = if sheet.variables[v].name.is_some() { 0.65 / features } else { 0.3 };
        let bend_share = if profiles[v].distinct > 2 { 0.15 * share } else { 0.0 };
        test_scores(Driver::Variable(v), &profiles[v].scores, share - bend_share, bend_share)
    });
    let by_factor = sheet.factors.iter().enumerate().map(|(position, factor)| {
        let mut groups = vec![(0.0, 0.0); factor.levels + 1];
        for ((&code, deviation), weight) in factor.codes.iter().zip(&deviations).zip(&sizes.weights) {
            groups[code as usize] = (groups[code as usize].0 + deviation, groups[code as usize].1 + weight);
        }
        let between: f64 = groups[..factor.levels].iter().map(|(sum, count)| sum * sum / f64::max(*count, 1.0)).sum();
        judge(
            Driver::Factor(position),
            Form::ByLevel,
            between / (variance * n),
            (factor.levels - 1) as f64,
            0.65 / features,
            0.0,
        )
    });
    // Files are often sorted by a feature, which is then the better explanation.
    let by_row = test_scores(Driver::RowOrder, row_order, 0.05, 0.0)
        .map(|test| test.map(|(found, strength)| (found, 0.5 * strength)));
    by_variable.into_iter().flatten().chain(by_factor).chain(by_row).flatten().collect()
}

impl Spread {
    fn columns(&self, sheet: &Sheet, scores: impl Fn(Driver) -> Vec<f64>) -> Vec<Vec<f64>> {
        let bends: &[f64] = if self.is_detailed { &[-1.2, -0.5, 0.0, 0.5, 1.2] } else { &[0.0] };
        let of_driver = |found: &Found| -> Vec<Vec<f64>> {
            if let Driver::Factor(factor) = found.driver {
                let factor = &sheet.factors[factor];
                return (1..factor.levels as u32)
                    .map(|level| factor.codes.iter().map(|&code| f64::from(code == level)).collect())
                    .collect();
            }
            let scores = scores(found.driver);
            let folded = bends.iter().map(|bend| scores.iter().map(|score| (score - bend).abs()).collect());
            [scores.clone()].into_iter().chain(folded).collect()
        };
        self.found.iter().flat_map(of_driver).collect()
    }

    /// Fits the mean size with a log link by Fisher scoring, as for a gamma model. `applied` are the
    /// spreads by which the sizes have already been divided.
    fn fit(&mut self, columns: &[Vec<f64>], sizes: &Sizes, applied: Option<&[f64]>) -> Option<()> {
        let rows = sizes.values.len();
        let terms = Design::intercept(rows).and(columns);
        let logs: Vec<f64> = applied
            .map_or_else(|| vec![0.0; rows], |spreads| spreads.iter().map(|spread| POWER * spread.ln()).collect());
        let mut fitted = logs.clone();
        for _ in 0..4 {
            let working =
                |row: usize| fitted[row] + (sizes.values[row] * (logs[row] - fitted[row]).exp()).min(8.0) - 1.0;
            let working: Vec<f64> = (0..rows).map(working).collect();
            let solution = Solution::rough(&terms.clone().and([&working]).weighted(Some(&sizes.weights)))?;
            fitted = solution.predict(&terms);
            self.slopes = (1..terms.width()).map(|term| solution.slope(term) / POWER).collect();
        }
        let ends = quantiles(&self.logs(columns), &[0.001, 0.5, 0.999]);
        self.range = (ends[0].max(ends[1] - 3.0), ends[2].min(ends[1] + 3.0));
        Some(())
    }

    fn logs(&self, columns: &[Vec<f64>]) -> Vec<f64> {
        let mut logs = vec![0.0; columns[0].len()];
        columns
            .iter()
            .zip(&self.slopes)
            .for_each(|(column, &slope)| crate::numeric::simd::add_multiple(&mut logs, slope, column));
        logs
    }

    fn evaluate(&self, columns: &[Vec<f64>]) -> Vec<f64> {
        let (low, high) = self.range;
        self.logs(columns).into_iter().map(|log| (log.max(low).min(high) - low.midpoint(high)).exp()).collect()
    }

    /// The spread of each row of a sheet that holds the one searched.
    pub fn on(&self, sheet: &Sheet) -> Vec<f64> {
        let by_order = normal_scores(sheet.rows());
        let scores = |driver: Driver| match driver {
            Driver::Variable(v) => {
                by_rank(&sheet.variables[v].values, &ascending(&sheet.variables[v].values), |rank| by_order[rank])
            }
            _ => by_order.clone(),
        };
        self.evaluate(&self.columns(sheet, scores))
    }

    pub fn finding(&self, subject: &Subject<'_>, cleaned: &Cleaned<'_>) -> Finding {
        let (sheet, spreads) = (cleaned.sheet, cleaned.spreads.as_deref().unwrap_or(&[1.0]));
        let ends = quantiles(spreads, &[0.05, 0.95]);
        let describe = |found: &Found| {
            let label = match found.driver {
                Driver::Variable(v) => sheet.variables[v].label(),
                Driver::Factor(factor) => text::names([&sheet.factors[factor].name]),
                Driver::RowOrder => "the row number".to_owned(),
            };
            match found.form {
                Form::Rising => format!("grow with {label}"),
                Form::Falling => format!("shrink as {label} grows"),
                Form::AtEnds => format!("are largest at both ends of {label}"),
                Form::InMiddle => format!("are largest in the middle of {label}"),
                Form::ByLevel => format!("differ in size between the levels of {label}"),
            }
        };
        let size = ends[1] / ends[0];
        let forms = text::list(self.found.iter().take(2).map(describe), 2);
        let mut evidence = format!(
            "The errors {forms}: those of the noisiest rows are {} times those of the quietest.",
            text::significant(size, 2)
        );
        let first = &self.found[0];
        if first.form == Form::AtEnds {
            evidence += " A missing interaction can look like this too.";
        }

        let mean = spreads.iter().map(|spread| spread.powi(-2)).sum::<f64>() / spreads.len() as f64;
        let weights = subject
            .scatter(spreads.iter().enumerate().map(|(row, spread)| sheet.weight(row) / (mean * spread * spread)));
        let mut remedies = Vec::from_iter(sheet.linear.as_ref().map(|_| Remedy::UseRobustErrors));
        remedies.push(Remedy::UseWeights { weights });
        let with_level = matches!(first.driver, Driver::Variable(v) if v + 1 == sheet.variables.len());
        if with_level && first.form == Form::Rising && sheet.data.target().iter().all(|&value| value >= 0.0) {
            remedies.push(Remedy::TransformTarget);
        }
        let name = |found: &Found| match found.driver {
            Driver::Variable(v) => sheet.variables[v].name.clone(),
            Driver::Factor(factor) => Some(sheet.factors[factor].name.clone()),
            Driver::RowOrder => None,
        };
        Finding {
            p_value: Some(first.p_value),
            columns: distinct(self.found.iter().filter_map(name)),
            ..Finding::new(FindingKind::Heteroscedasticity, size, evidence, remedies)
        }
    }
}
