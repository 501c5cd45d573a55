//! Regression problems with a known fault or none, and the scoring of their diagnoses.
//!
//! Each case changes one thing in y = 10 + 2·x1 + x2 + 0.5·x3 + ε, where all four are standard normal.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rand_distr::{Distribution, Exp1, Gamma, StandardNormal, StudentT};
use rayon::prelude::*;
use residua::diagnostics::FindingKind::{self, *};
use residua::prelude::{Column, Dataset, LinearRegression, Model, Regressor, Table};

pub struct Case {
    pub name: &'static str,
    pub planted: &'static [FindingKind],
    change: fn(&mut Problem),
}

const fn case(name: &'static str, planted: &'static [FindingKind], change: fn(&mut Problem)) -> Case {
    Case { name, planted, change }
}

pub const HEALTHY: &[Case] = &[
    case("healthy", &[], |_| {}),
    case("awkward features", &[], |p| p.awkward_features()),
    case("17 useless features", &[], |p| (0..17).for_each(|_| p.add_feature(StandardNormal))),
    case("heavy-tailed features", &[], |p| p.heavy_features()),
    case("whole-number features", &[], |p| p.x.iter_mut().flatten().for_each(|x| *x = x.round())),
    case("drifting features", &[], |p| p.drifting_features()),
    case("a categorical feature", &[], |p| p.add_groups(|level, _, noise| level + noise)),
];

/// Real, and certain to be significant in 50,000 rows, but too small to matter.
pub const NEGLIGIBLE: &[Case] = &[
    case("negligible curvature", &[], |p| p.add(|x| 0.03 * (x[1] * x[1] - 1.0))),
    case("negligible variance", &[], |p| p.scale(|x| (0.03 * standard_mean(x)).exp())),
    case("negligible AR(1)", &[], |p| autoregress(&mut p.noise, 1, 0.03)),
    case("negligible skew", &[], |p| p.noise = p.draw(Gamma::new(400.0, 0.05).unwrap())),
];

/// The ten faults over which the mean rate of exact diagnosis is taken.
pub const FAULTS: &[Case] = &[
    case("curvature", &[NonLinearity], |p| p.curvature()),
    case("interaction", &[NonLinearity], |p| p.add(|x| 0.7 * x[0] * x[1])),
    case("variance by fit", &[Heteroscedasticity], |p| p.variance_by_fit()),
    case("variance by feature", &[Heteroscedasticity], |p| p.scale(|x| (0.4 * x[2]).exp())),
    case("AR(1)", &[Autocorrelation], |p| autoregress(&mut p.noise, 1, 0.5)),
    case("skew", &[NonNormality], |p| p.noise = p.draw(Exp1)),
    case("heavy tails", &[NonNormality], |p| p.noise = p.draw(StudentT::new(3.0).unwrap().map(|t| t / 3f64.sqrt()))),
    case("outliers", &[Outliers], |p| p.outliers()),
    case("leverage", &[InfluentialPoints], |p| p.misrecorded = 1),
    case("collinearity", &[Collinearity], |p| {
        p.x[1] = p.x[0].iter().zip(&p.x[1]).map(|(a, b)| 0.99 * a + 0.0199f64.sqrt() * b).collect()
    }),
];

pub const OTHER_SHAPES: &[Case] = &[
    case("sine", &[NonLinearity], |p| p.add(|x| (2.5 * x[1]).sin())),
    case("step", &[NonLinearity], |p| p.add(|x| 2.0 * f64::from(x[1] > 0.5))),
    case("exponential", &[NonLinearity], |p| p.add(|x| (0.8 * x[1]).exp())),
    case("absolute value", &[NonLinearity], |p| p.add(|x| 1.2 * x[2].abs())),
    case("three-way interaction", &[NonLinearity], |p| p.add(|x| 0.7 * x[0] * x[1] * x[2])),
    case("saturation", &[NonLinearity], |p| p.add(|x| 3.0 * (2.0 * x[0]).tanh())),
    case("bump in two features", &[NonLinearity], |p| p.add(|x| 3.0 * (-x[0] * x[0] - x[1] * x[1]).exp())),
    case("slope by group", &[NonLinearity], |p| p.add_groups(|level, x1, noise| 0.5 * level * x1 + noise)),
    case("logarithm of a skewed feature", &[NonLinearity], |p| p.awkward_features_then(|p| p.add(|x| 1.2 * x[0].ln()))),
    case("square of a skewed feature", &[NonLinearity], |p| p.awkward_features_then(|p| p.add(|x| 0.15 * x[0] * x[0]))),
    case("interaction, awkward features", &[NonLinearity], |p| {
        p.awkward_features_then(|p| p.add(|x| 1.5 * x[1] * x[2]))
    }),
    case("curvature, sorted rows", &[NonLinearity], |p| {
        p.x[1].sort_by(f64::total_cmp);
        p.curvature();
    }),
    case("curvature, heavy-tailed features", &[NonLinearity], |p| {
        p.heavy_features();
        p.curvature();
    }),
    case("variance at both ends", &[Heteroscedasticity], |p| p.scale(|x| 0.4 + 0.75 * x[2].abs())),
    case("variance in two halves", &[Heteroscedasticity], |p| p.scale(|x| 1.0 + f64::from(x[1] > 0.0))),
    case("variance by group", &[Heteroscedasticity], |p| p.add_groups(|level, _, noise| (1.0 + 0.7 * level) * noise)),
    case("variance by a skewed feature", &[Heteroscedasticity], |p| {
        p.awkward_features_then(|p| p.scale(|x| x[0].sqrt()))
    }),
    case("variance over time", &[Heteroscedasticity], |p| {
        let rows = p.noise.len() as f64;
        p.noise.iter_mut().zip(0..).for_each(|(noise, row)| *noise *= 0.5 + 1.5 * f64::from(row) / rows);
    }),
    case("season of 12", &[Autocorrelation], |p| autoregress(&mut p.noise, 12, 0.5)),
    case("season of 9", &[Autocorrelation], |p| autoregress(&mut p.noise, 9, 0.5)),
    case("negative AR(1)", &[Autocorrelation], |p| autoregress(&mut p.noise, 1, -0.5)),
    case("AR(1), drifting features", &[Autocorrelation], |p| {
        p.drifting_features();
        autoregress(&mut p.noise, 1, 0.7);
    }),
    case("uniform errors", &[NonNormality], |p| p.noise = p.draw(rand_distr::StandardUniform)),
    case("log-normal errors", &[NonNormality], |p| p.noise.iter_mut().for_each(|noise| *noise = noise.exp())),
    case("outliers, awkward features", &[Outliers], |p| p.awkward_features_then(Problem::outliers)),
    case("five leverage rows", &[InfluentialPoints], |p| p.misrecorded = 5),
    case("curvature and variance", &[NonLinearity, Heteroscedasticity], |p| {
        p.variance_by_fit();
        p.curvature();
    }),
    case("skew and variance", &[NonNormality, Heteroscedasticity], |p| {
        p.noise = p.draw(Exp1.map(|value: f64| value - 1.0));
        p.variance_by_fit();
    }),
];

struct Problem {
    random: Xoshiro256PlusPlus,
    x: Vec<Vec<f64>>,
    /// Everything in y but its linear part.
    noise: Vec<f64>,
    groups: Option<Column>,
    /// The number of rows whose x1 is overwritten after y is drawn.
    misrecorded: usize,
}

fn mean(x: [f64; 3]) -> f64 {
    2.0 * x[0] + x[1] + 0.5 * x[2]
}

fn standard_mean(x: [f64; 3]) -> f64 {
    mean(x) / 5.25f64.sqrt()
}

fn autoregress(values: &mut [f64], lag: usize, correlation: f64) {
    for i in lag..values.len() {
        values[i] = correlation * values[i - lag] + (1.0 - correlation * correlation).sqrt() * values[i];
    }
}

impl Problem {
    fn draw(&mut self, distribution: impl Distribution<f64>) -> Vec<f64> {
        (0..self.noise.len()).map(|_| self.random.sample(&distribution)).collect()
    }

    fn row(&self, i: usize) -> [f64; 3] {
        [self.x[0][i], self.x[1][i], self.x[2][i]]
    }

    fn add(&mut self, term: fn([f64; 3]) -> f64) {
        (0..self.noise.len()).for_each(|i| self.noise[i] += term(self.row(i)));
    }

    fn scale(&mut self, spread: fn([f64; 3]) -> f64) {
        (0..self.noise.len()).for_each(|i| self.noise[i] *= spread(self.row(i)));
    }

    fn add_feature(&mut self, distribution: impl Distribution<f64>) {
        let values = self.draw(distribution);
        self.x.push(values);
    }

    /// Adds a feature with four levels, and replaces the noise by a function of level, x1 and noise.
    fn add_groups(&mut self, noise: fn(f64, f64, f64) -> f64) {
        let levels = self.draw(rand_distr::StandardUniform.map(|u: f64| (4.0 * u).floor()));
        (0..levels.len()).for_each(|i| self.noise[i] = noise(levels[i], self.x[0][i], self.noise[i]));
        self.groups = Some(Column::categorical(levels.iter().map(f64::to_string)));
    }

    fn awkward_features(&mut self) {
        self.x[0].iter_mut().for_each(|x| *x = x.exp());
        self.x[1] = self.draw(rand_distr::Uniform::new(-2.0, 2.0).unwrap());
        self.x[2] = self.draw(rand_distr::Bernoulli::new(0.3).unwrap().map(f64::from));
    }

    fn awkward_features_then(&mut self, fault: fn(&mut Self)) {
        self.awkward_features();
        fault(self);
    }

    fn heavy_features(&mut self) {
        self.x = (0..3).map(|_| self.draw(StudentT::new(4.0).unwrap())).collect();
    }

    fn drifting_features(&mut self) {
        self.x.iter_mut().for_each(|x| autoregress(x, 1, 0.8));
    }

    fn curvature(&mut self) {
        self.add(|x| 0.5 * (x[1] * x[1] - 1.0));
    }

    fn variance_by_fit(&mut self) {
        self.scale(|x| (0.4 * standard_mean(x)).exp());
    }

    fn outliers(&mut self) {
        let rows = self.noise.len();
        for _ in 0..((rows as f64).sqrt() / 4.0).round().max(2.0) as usize {
            let sign = if self.random.random() { 1.0 } else { -1.0 };
            self.noise[self.random.random_range(0..rows)] = sign * self.random.random_range(8.0..12.0);
        }
    }
}

/// Shares of the replicates.
#[derive(Clone, Copy, Debug)]
pub struct Rates {
    /// Every planted kind was reported.
    pub power: f64,
    /// And no unrelated kind was. With nothing planted, this is one minus the false-alarm rate.
    pub exact: f64,
}

impl Case {
    pub fn dataset(&self, rows: usize, seed: u64) -> Dataset {
        let random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut p = Problem { random, x: Vec::new(), noise: vec![0.0; rows], groups: None, misrecorded: 0 };
        (0..3).for_each(|_| p.add_feature(StandardNormal));
        p.noise = p.draw(StandardNormal);
        (self.change)(&mut p);
        let target: Vec<f64> = (0..rows).map(|i| 10.0 + mean(p.row(i)) + p.noise[i]).collect();
        for _ in 0..p.misrecorded {
            p.x[0][p.random.random_range(0..rows)] = (rows as f64).sqrt();
        }
        let columns = p.x.into_iter().map(Column::from).chain(p.groups);
        Dataset::new(Table::from_columns((1..).map(|j| format!("x{j}")).zip(columns)).unwrap(), target).unwrap()
    }

    /// The kinds reported in each replicate. No two cases or sizes share their data.
    pub fn reported(&self, rows: usize, replicates: usize, seed: u64) -> Vec<Vec<FindingKind>> {
        let first = self
            .name
            .bytes()
            .fold(seed ^ (rows as u64) << 32, |hash, byte| hash.wrapping_mul(31).wrapping_add(byte.into()));
        let kinds = |replicate: usize| {
            let data = self.dataset(rows, first.wrapping_add(replicate as u64));
            let diagnostics = LinearRegression::new().fit(&data).unwrap().diagnostics(&data).unwrap();
            diagnostics.findings.iter().map(|finding| finding.kind).collect()
        };
        (0..replicates).into_par_iter().map(kinds).collect()
    }

    pub fn score(&self, reported: &[Vec<FindingKind>]) -> Rates {
        const RELATED: [FindingKind; 3] = [NonNormality, Outliers, InfluentialPoints];
        let is_related = |kind: &FindingKind| {
            self.planted.iter().any(|p| p == kind || RELATED.contains(p) && RELATED.contains(kind))
        };
        let found = || reported.iter().filter(|kinds| self.planted.iter().all(|kind| kinds.contains(kind)));
        let share = |count: usize| count as f64 / reported.len() as f64;
        Rates {
            power: share(found().count()),
            exact: share(found().filter(|kinds| kinds.iter().all(is_related)).count()),
        }
    }
}
