//! The shapes that a model may have missed.

use super::profile::Profile;
use super::sheet::Sheet;
use crate::data::Table;
use crate::diagnostics::Remedy;
use crate::numeric::{elementary::ln, order, reduce::map_values, splines};
use crate::text;

const MOST_CURVED: usize = 48;
const MOST_IN_PAIRS: usize = 10;
const MOST_IN_TRIPLES: usize = 5;
const MOST_BY_GROUP: usize = 40;
const MOST_VALUES_AS_LEVELS: usize = 32;

/// Terms that could be added to the model. Variables and factors are given by their place in the sheet.
#[derive(Clone, Debug)]
pub(super) enum Shape {
    Line(usize),
    Square(usize),
    Logarithm(usize),
    Spline { variable: usize, knots: Vec<f64> },
    Step { variable: usize, threshold: f64 },
    Levels { variable: usize, values: Vec<f64> },
    Product(Vec<usize>),
    SlopeByGroup { variable: usize, factor: usize },
    GroupByGroup(usize, usize),
}

impl Shape {
    pub fn columns(&self, sheet: &Sheet) -> Vec<Vec<f64>> {
        fn map(sheet: &Sheet, variable: usize, function: impl Fn(f64) -> f64 + Sync) -> Vec<f64> {
            map_values(&sheet.variables[variable].values, function)
        }
        let scores = |variable: usize| map(sheet, variable, |x| sheet.variables[variable].moments.score(x));
        let by_level = |factor: usize, values: Vec<f64>| {
            let factor = &sheet.factors[factor];
            let within = |level: u32| {
                factor.codes.iter().zip(&values).map(|(&code, &v)| if code == level { v } else { 0.0 }).collect()
            };
            (1..factor.levels as u32).map(within).collect()
        };
        let times = |mut product: Vec<f64>, other: Vec<f64>| {
            product.iter_mut().zip(other).for_each(|(product, other)| *product *= other);
            product
        };
        match self {
            Self::Line(variable) => vec![scores(*variable)],
            Self::Square(variable) => vec![times(scores(*variable), scores(*variable))],
            // Rows outside the sample that was searched may not be positive.
            Self::Logarithm(variable) => vec![map(
                sheet,
                *variable,
                #[inline(always)]
                |x| if x > 0.0 { ln(x) } else { 0.0 },
            )],
            Self::Spline { variable, knots } => {
                (0..knots.len() - 2).map(|k| map(sheet, *variable, splines::natural(knots, k))).collect()
            }
            Self::Step { variable, threshold } => vec![map(sheet, *variable, |x| f64::from(x > *threshold))],
            Self::Levels { variable, values } => {
                values[1..].iter().map(|&value| map(sheet, *variable, |x| f64::from(x == value))).collect()
            }
            Self::Product(variables) => {
                variables.iter().map(|&variable| scores(variable)).reduce(times).into_iter().collect()
            }
            Self::SlopeByGroup { variable, factor } => by_level(*factor, scores(*variable)),
            Self::GroupByGroup(factor, binary) => {
                by_level(*factor, sheet.factors[*binary].codes.iter().map(|&code| f64::from(code == 1)).collect())
            }
        }
    }

    pub fn variables(&self) -> &[usize] {
        match self {
            Self::Line(variable)
            | Self::Square(variable)
            | Self::Logarithm(variable)
            | Self::Spline { variable, .. }
            | Self::Step { variable, .. }
            | Self::Levels { variable, .. }
            | Self::SlopeByGroup { variable, .. } => std::slice::from_ref(variable),
            Self::Product(variables) => variables,
            Self::GroupByGroup(..) => &[],
        }
    }

    /// The features concerned; none for a shape in the prediction.
    pub fn column_names(&self, sheet: &Sheet) -> Vec<String> {
        let factors = match *self {
            Self::SlopeByGroup { factor, .. } => vec![factor],
            Self::GroupByGroup(first, second) => vec![first, second],
            _ => Vec::new(),
        };
        let variables = self.variables().iter().filter_map(|&variable| sheet.variables[variable].name.clone());
        factors.into_iter().map(|factor| sheet.factors[factor].name.clone()).chain(variables).collect()
    }

    pub fn describe(&self, sheet: &Sheet) -> String {
        let label = |variable: &usize| sheet.variables[*variable].label();
        match self {
            Self::Line(variable) => format!("a trend in {}", label(variable)),
            Self::Square(variable) | Self::Logarithm(variable) | Self::Spline { variable, .. } => {
                format!("a curve in {}", label(variable))
            }
            Self::Step { variable, .. } => format!("a step in {}", label(variable)),
            Self::Levels { variable, .. } => format!("a separate effect for each value of {}", label(variable)),
            _ => format!(
                "an interaction of {}",
                self.column_names(sheet).iter().map(|name| text::names([name])).collect::<Vec<_>>().join(" × ")
            ),
        }
    }

    pub fn remedy(&self, sheet: &Sheet) -> Remedy {
        let columns = self.column_names(sheet);
        let Some(column) = columns.first().cloned() else { return Remedy::TransformTarget };
        match self {
            Self::Line(_) => Remedy::AddColumn { column },
            Self::Square(_) => Remedy::AddSquare { column },
            Self::Logarithm(_) => Remedy::AddLogarithm { column },
            Self::Spline { knots, .. } => Remedy::AddSpline { column, df: knots.len() - 1 },
            Self::Step { threshold, .. } => Remedy::AddStep { column, threshold: *threshold },
            Self::Levels { .. } => Remedy::TreatAsCategorical { column },
            _ => Remedy::AddInteraction { columns },
        }
    }
}

/// A shape with its share of the false-alarm rate.
#[derive(Clone)]
pub(super) struct Candidate {
    pub shape: Shape,
    pub share: f64,
}

pub(super) struct Candidates {
    pub fixed: Vec<Candidate>,
    /// The variables in which to look for a step, whose place depends on the residuals.
    pub stepped: Vec<usize>,
    /// The share of each such step, allowing for the search along the variable.
    pub step_share: f64,
}

/// Every shape worth trying. Each family shares a part of the false-alarm rate, the commonest faults the largest.
pub(super) fn propose(sheet: &Sheet, profiles: &[Profile]) -> Candidates {
    let rows = sheet.rows();
    let curved = most_curved(sheet, profiles);
    let relevant = sheet.features_by_relevance();
    let is_skewed = |&&v: &&usize| {
        let [low, middle, high] = [0.05, 0.5, 0.95].map(|p| profiles[v].quantile(p));
        profiles[v].sorted[0] > 0.0 && high - middle > 1.5 * (middle - low) && high > 4.0 * low
    };
    let sizes = [(rows >= 40).then_some(4), Some((rows / 28).min(12)).filter(|&knots| knots >= 6)];
    let splines = curved
        .iter()
        .flat_map(|&v| sizes.into_iter().flatten().filter_map(move |knots| spline(v, &profiles[v], knots)));
    let as_levels = curved.iter().filter(|&&v| {
        (4..=MOST_VALUES_AS_LEVELS.min(rows / 10)).contains(&profiles[v].distinct) && sheet.variables[v].name.is_some()
    });
    let levels = as_levels.map(|&variable| {
        let values = profiles[variable].sorted.chunk_by(|a, b| a == b).map(|run| run[0]).collect();
        Shape::Levels { variable, values }
    });
    // A feature that reaches the fit through some function may lack its straight-line term.
    let unused = |&&v: &&usize| {
        let (name, values) = (sheet.variables[v].name.as_deref().unwrap_or_default(), &sheet.variables[v].values);
        let is_term = |inputs: &Table| {
            inputs.schema().contains(name) && inputs.numeric(name).is_ok_and(|term| term == &values[..])
        };
        sheet.linear.as_ref().is_some_and(|linear| !is_term(linear.data.features()))
    };

    let families: [(f64, Vec<Shape>); 8] = [
        (0.38, curved.iter().map(|&v| Shape::Square(v)).collect()),
        (0.38, combinations(&relevant[..relevant.len().min(MOST_IN_PAIRS)], 2)),
        (0.16, splines.collect()),
        (0.10, curved.iter().filter(is_skewed).map(|&v| Shape::Logarithm(v)).collect()),
        (0.10, by_group(sheet, profiles, &relevant)),
        (0.10, relevant.iter().filter(unused).take(MOST_CURVED).map(|&v| Shape::Line(v)).collect()),
        (0.05, levels.collect()),
        (0.03, combinations(&relevant[..relevant.len().min(MOST_IN_TRIPLES)], 3)),
    ];
    const STEPS: f64 = 0.05;
    let total = STEPS + families.iter().filter(|(_, shapes)| !shapes.is_empty()).map(|(part, _)| part).sum::<f64>();
    let fixed = families.into_iter().flat_map(|(part, shapes)| {
        let share = part / total / shapes.len() as f64;
        shapes.into_iter().map(move |shape| Candidate { shape, share })
    });
    let stepped: Vec<usize> =
        curved.iter().copied().filter(|&v| rows >= 30 && sheet.variables[v].name.is_some()).collect();
    let places = 7.0 * (rows as f64).ln();
    Candidates { fixed: fixed.collect(), step_share: STEPS / total / (places * stepped.len() as f64), stepped }
}

/// The variables with three values or more. Of very many, those whose eighths differ most in mean error.
fn most_curved(sheet: &Sheet, profiles: &[Profile]) -> Vec<usize> {
    let curved: Vec<usize> = (0..profiles.len()).filter(|&v| profiles[v].distinct > 2).collect();
    if curved.len() <= MOST_CURVED {
        return curved;
    }
    let flatness = |&v: &usize| {
        let parts = profiles[v].ascending.chunks(sheet.rows().div_ceil(8));
        -parts.map(|rows| rows.iter().map(|&row| sheet.errors[row]).sum::<f64>().powi(2)).sum::<f64>()
    };
    let ranked = order::ascending(&curved.iter().map(flatness).collect::<Vec<_>>());
    ranked[..MOST_CURVED].iter().map(|&place| curved[place]).collect()
}

fn spline(variable: usize, profile: &Profile, knots: usize) -> Option<Shape> {
    let margin = 0.2 / knots as f64;
    let mut knots: Vec<f64> =
        (0..knots).map(|k| profile.quantile(margin + (1.0 - 2.0 * margin) * k as f64 / (knots - 1) as f64)).collect();
    knots.dedup();
    (knots.len() >= 4).then_some(Shape::Spline { variable, knots })
}

fn combinations(variables: &[usize], size: usize) -> Vec<Shape> {
    let chosen =
        |mask: u32| (0..variables.len()).filter(|bit| mask >> bit & 1 == 1).map(|bit| variables[bit]).collect();
    (0..1u32 << variables.len())
        .filter(|mask| mask.count_ones() as usize == size)
        .map(|mask| Shape::Product(chosen(mask)))
        .collect()
}

/// Effects that differ between the levels of a factor: those of two-valued and of the most relevant features.
fn by_group(sheet: &Sheet, profiles: &[Profile], relevant: &[usize]) -> Vec<Shape> {
    let factors = || (0..sheet.factors.len()).filter(|&factor| sheet.factors[factor].levels <= sheet.rows() / 10);
    let telling = relevant.iter().enumerate().filter(|&(rank, &v)| rank < 4 || profiles[v].distinct == 2);
    let slopes =
        telling.flat_map(|(_, &variable)| factors().map(move |factor| Shape::SlopeByGroup { variable, factor }));
    let is_binary = |factor: usize| sheet.factors[factor].levels == 2;
    let crossed = factors().filter(|&binary| is_binary(binary)).flat_map(|binary| {
        factors()
            .filter(move |&factor| factor < binary || !is_binary(factor))
            .map(move |factor| Shape::GroupByGroup(factor, binary))
    });
    slopes.take(MOST_BY_GROUP).chain(crossed.take(MOST_BY_GROUP / 2)).collect()
}
