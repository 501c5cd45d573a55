//! The boosting loop: slopes, a tree, its values, and when to stop.

use super::bins::Binned;
use super::grow::{Grower, Node, Shard, each};
use super::histogram::{Cell, Reading, plus};
use super::{GradientBoosting, Loss, Monotone};
use crate::data::Dataset;
use crate::error::{Error, Result, enough_rows};
use crate::models::trees::ensemble::Ensemble;
use crate::models::trees::inputs::features;
use crate::numeric::elementary::whole;
use crate::numeric::moments::Moments;
use crate::numeric::order::weighted_quantile;
use crate::numeric::random::{choose, generator};
use crate::numeric::reduce::{blocks, extremes, map_each, map_values};
use crate::numeric::simd::vectorized;
use crate::numeric::unit_scale;
use rand::Rng;

/// Fewer rows than this are not worth a shard.
const SHARD_ROWS: usize = 4096;
/// The most that one Newton step may move a logarithm.
const LONGEST_LOG_STEP: f64 = 2.0;

/// The trees, and the score that they start from.
pub(super) fn train(settings: &GradientBoosting, data: &Dataset) -> Result<(Ensemble, f64)> {
    if data.weights().is_some() || settings.loss == Loss::Poisson {
        boost::<2>(settings, data)
    } else {
        boost::<1>(settings, data)
    }
}

/// The target and weights of one round. A row that is held out or not drawn has weight 0.
struct Round<'a> {
    loss: Loss,
    target: &'a [f64],
    weights: Option<&'a [f64]>,
    /// Huber's threshold.
    limit: f64,
}

fn boost<const N: usize>(settings: &GradientBoosting, data: &Dataset) -> Result<(Ensemble, f64)> {
    let (rows, schema, loss) = (data.n_rows(), data.features().schema().clone(), settings.loss);
    let width = schema.names().len();
    let mut directions = vec![None; width];
    for (name, direction) in &settings.monotone {
        data.features().numeric(name)?;
        directions[schema.position(name)?] = Some(*direction);
    }
    let mut seeds = generator(settings.seed);
    let held = settings.patience.map_or(0, |_| ((settings.validation_share * rows as f64) as usize).max(1));
    enough_rows("this fit", rows, held + 1)?;
    let is_held = choose(if held > 0 { rows } else { 0 }, held, seeds.next_u64());
    let drawn = ((settings.row_share * rows as f64).ceil() as usize).max(held + 1);
    let learning_rows = (rows - held) * drawn / rows;
    let min_leaf = settings.min_samples_leaf.unwrap_or((learning_rows / 10).clamp(1, 20));
    if settings.min_samples_leaf.is_some_and(|fewest| fewest > learning_rows / 2) {
        return Err(Error::parameter(
            "min_samples_leaf",
            min_leaf as f64,
            format!("at most half of the {learning_rows} rows, or no split is possible"),
        ));
    }
    let weight = |row: usize| data.weights().map_or(1.0, |weights| weights[row]);
    let masked =
        |keep: &dyn Fn(usize) -> bool| (0..rows).map(|row| f64::from(keep(row)) * weight(row)).collect::<Vec<f64>>();
    let training_weights = (held > 0).then(|| masked(&|row| !is_held[row]));
    let training_weights = training_weights.as_deref().or(data.weights());

    // Scores are kept relative to the start and in units of the target's range, except under a log link.
    let start = loss.start(data.target(), training_weights);
    let (low, high) = extremes(data.target());
    let (origin, unit) = if loss == Loss::Poisson { (0.0, 1.0) } else { (start, unit_scale(0.5 * high - 0.5 * low)) };
    let target = map_values(data.target(), |value| value * unit - origin * unit);
    let binned = Binned::new(&features(&schema, data.features())?, rows);
    let shard_rows = rows.div_ceil((rows / SHARD_ROWS).clamp(1, rayon::current_num_threads()));
    let shards = blocks(0..rows, shard_rows).map(|part| Shard::new(part, start - origin, width)).collect();
    let mut grower = Grower::<N> { settings, binned: &binned, directions, shards, unused_histograms: Vec::new() };

    let (mut ensemble, mut first_limit) = (Ensemble { schema, trees: Vec::new(), gains: vec![0.0; width] }, None);
    let mut best = (f64::INFINITY, 0, ensemble.gains.clone());
    for done in 1..=settings.trees {
        let sampled = (drawn < rows).then(|| choose(rows, drawn, seeds.next_u64()));
        let sampled =
            sampled.map(|is_drawn| masked(&|row| is_drawn[row] && !is_held.get(row).is_some_and(|&held| held)));
        let scores = |grower: &Grower<'_, N>| {
            grower.shards.iter().flat_map(|shard| shard.scores.iter().copied()).collect::<Vec<f64>>()
        };
        let limit = if let Loss::Huber(quantile) = loss {
            huber_limit(&target, &scores(&grower), training_weights, quantile)
        } else {
            0.0
        };
        let round = Round { loss, target: &target, weights: sampled.as_deref().or(training_weights), limit };

        let (total, scales) = round.quantize(&mut grower.shards).ok_or_else(|| Error::overflow("boosting"))?;
        let count_bits = count_bits(rows);
        let row_curvature = if N == 1 { 1.0 } else { total[N - 1] as f64 / learning_rows.max(1) as f64 };
        let reading = Reading { count_bits, min_leaf: min_leaf as i64, l2: settings.l2 * scales.1, row_curvature };
        let is_usable = choose(width, (settings.column_share * width as f64).ceil() as usize, seeds.next_u64());
        let usable: Vec<usize> = (0..width).filter(|&j| is_usable[j]).collect();
        let (mut tree, nodes) =
            grower.grow(reading, total, &usable, |j, gain| ensemble.gains[j] += gain / scales.0 * scales.1 / scales.0);

        let value = |&(node, own): &(usize, &Node<N>)| {
            let (slope, curvature) = reading.sums(own.total);
            let newton = if curvature > 0.0 { slope / scales.0 * scales.1 / curvature } else { 0.0 };
            match loss.quantile() {
                _ if own.split.is_some() => 0.0,
                Some(_) => round.best_shift(&grower.shards, node) * (1.0 - reading.l2 / curvature.max(1.0)),
                None if loss == Loss::Poisson => newton.clamp(-LONGEST_LOG_STEP, LONGEST_LOG_STEP),
                None => newton,
            }
        };
        let cost = if loss.quantile().is_some() { rows / 4 } else { 0 };
        let mut values =
            map_each(&Vec::from_iter(nodes.iter().enumerate()), cost, |own| settings.learning_rate * value(own));
        if !settings.monotone.is_empty() {
            enforce_directions(&nodes, &grower.directions, |node| reading.sums(nodes[node].total).1, &mut values);
        }
        let leaves = || (0..nodes.len()).filter(|&node| nodes[node].split.is_none());
        leaves().for_each(|leaf| tree.set_value(leaf, values[leaf] / unit));
        each(
            &mut grower.shards,
            rows,
            &|shard| leaves().for_each(|leaf| shard.shift_scores(leaf, values[leaf])),
            &|(), ()| (),
        );
        tree.finish();
        ensemble.trees.push(tree);
        settings.watcher.report(done, settings.trees)?;

        let Some(patience) = settings.patience else { continue };
        // Huber's threshold moves, so losses are compared at its first value.
        let (scores, limit) = (scores(&grower), *first_limit.get_or_insert(limit));
        let held_loss = (0..rows)
            .filter(|&row| is_held[row])
            .map(|row| weight(row) * loss.value(target[row], scores[row], limit))
            .sum();
        if held_loss < best.0 {
            best = (held_loss, done, ensemble.gains.clone());
        }
        if done - best.1 >= patience || done == settings.trees {
            ensemble.trees.truncate(best.1);
            return Ok((Ensemble { gains: best.2, ..ensemble }, start));
        }
    }
    Ok((ensemble, start))
}

fn count_bits(rows: usize) -> u32 {
    rows.ilog2() + 1
}

fn huber_limit(target: &[f64], scores: &[f64], weights: Option<&[f64]>, quantile: f64) -> f64 {
    let sizes: Vec<f64> = target.iter().zip(scores).map(|(target, score)| (target - score).abs()).collect();
    // If most rows are already exact, a threshold of 0 would stop all learning.
    Some(weighted_quantile(&sizes, weights, quantile))
        .filter(|&limit| limit > 0.0)
        .unwrap_or_else(|| Moments::weighted(&sizes, weights).mean())
}

impl Round<'_> {
    /// Folds `work` over each row's position, weighted slope and curvature, and whether it counts.
    #[inline(always)]
    fn fold<T>(
        &self,
        start: usize,
        scores: &[f64],
        first: T,
        mut work: impl FnMut(T, usize, f64, f64, bool) -> T,
    ) -> T {
        let (target, loss, limit) = (&self.target[start..][..scores.len()], self.loss, self.limit);
        let weights = self.weights.map(|weights| &weights[start..][..scores.len()]);
        vectorized(
            #[inline(always)]
            move || {
                let mut total = first;
                if weights.is_none() && loss == Loss::Squared {
                    for row in 0..scores.len() {
                        total = work(total, row, target[row] - scores[row], 1.0, true);
                    }
                    return total;
                }
                for row in 0..scores.len() {
                    let weight = weights.map_or(1.0, |weights| weights[row]);
                    let (slope, curvature) = loss.derivatives(target[row], scores[row], limit);
                    total = work(total, row, weight * slope, weight * curvature, weight > 0.0);
                }
                total
            },
        )
    }

    /// Fills the shards' cells. Returns their total and the factors on slope and curvature, or `None` on overflow.
    fn quantize<const N: usize>(&self, shards: &mut [Shard<N>]) -> Option<(Cell<N>, (f64, f64))> {
        let (rows, count_bits) = (self.target.len(), count_bits(self.target.len()));
        // Sizes are compared and added as integers, which no order of the rows can change.
        let bits = |value: f64| value.abs().to_bits() as i64;
        let largest = |shard: &mut Shard<N>| {
            self.fold(shard.start, &shard.scores, (0, 0), |most, _, slope, curvature, _| {
                (most.0.max(bits(slope)), most.1.max(bits(curvature)))
            })
        };
        let (slope, curvature) = each(shards, rows, &largest, &|a, b| (a.0.max(b.0), a.1.max(b.1)));
        let (slope, curvature) = (f64::from_bits(slope as u64), f64::from_bits(curvature as u64));
        if !(slope.is_finite() && curvature.is_finite()) {
            return None;
        }
        let coarse = unit_scale(slope) * 2f64.powi((61 - count_bits as i32).min(49));
        let sizes = |shard: &mut Shard<N>| {
            self.fold(shard.start, &shard.scores, 0, move |sum, _, slope, _, _| sum + whole(slope.abs() * coarse))
        };
        // Scaling by the sum, and not by the largest slope, keeps the digits of the rest when a few are huge.
        let sum = (each(shards, rows, &sizes, &|a, b| a + b) + rows as i64) as f64 / coarse;
        let slope_scale = unit_scale(sum) * 2f64.powi((60 - count_bits as i32).min(49));
        let curvature_scale =
            if N == 1 { 1.0 } else { unit_scale(curvature) * 2f64.powi((61 - count_bits as i32).min(49)) };
        let fill = |Shard { start, scores, cells, .. }: &mut Shard<N>| {
            let cells = &mut cells[..scores.len()];
            self.fold(*start, scores, [0; N], move |total, row, slope, curvature, counts| {
                let first = (whole(slope * slope_scale) << count_bits) + i64::from(counts);
                cells[row] =
                    std::array::from_fn(|lane| if lane == 0 { first } else { whole(curvature * curvature_scale) });
                plus(total, cells[row])
            })
        };
        (slope_scale * curvature_scale)
            .is_finite()
            .then(|| (each(shards, rows, &fill, &plus), (slope_scale, curvature_scale)))
    }

    /// The best shift for a leaf under a loss whose Newton step means nothing.
    fn best_shift<const N: usize>(&self, shards: &[Shard<N>], node: usize) -> f64 {
        let (mut residuals, mut weights) = (Vec::new(), Vec::new());
        for shard in shards {
            let (rows, target) = (shard.rows_of(node).iter().map(|&row| row as usize), &self.target[shard.start..]);
            match self.weights.map(|weights| &weights[shard.start..]) {
                None => residuals.extend(rows.map(|row| target[row] - shard.scores[row])),
                Some(own) => rows.filter(|&row| own[row] > 0.0).for_each(|row| {
                    residuals.push(target[row] - shard.scores[row]);
                    weights.push(own[row]);
                }),
            }
        }
        if residuals.is_empty() {
            0.0
        } else {
            self.loss.best_shift(&residuals, (N > 1).then_some(&weights), self.limit)
        }
    }
}

/// Keeps every leaf under a constrained split on its own side of the midpoint between the two children.
fn enforce_directions<const N: usize>(
    nodes: &[Node<N>],
    directions: &[Option<Monotone>],
    weight: impl Fn(usize) -> f64,
    values: &mut [f64],
) {
    for (node, own) in nodes.iter().enumerate().rev() {
        if let Some((left, _)) = own.split {
            values[node] =
                (weight(left) * values[left] + weight(left + 1) * values[left + 1]) / (weight(left) + weight(left + 1));
        }
    }
    let mut bounds = vec![(f64::NEG_INFINITY, f64::INFINITY); nodes.len()];
    for (node, own) in nodes.iter().enumerate() {
        let (low, high) = bounds[node];
        values[node] = values[node].max(low).min(high);
        let Some((left, feature)) = own.split else { continue };
        let middle = values[left].midpoint(values[left + 1]).max(low).min(high);
        (bounds[left], bounds[left + 1]) = match directions[feature] {
            Some(Monotone::Increasing) => ((low, middle), (middle, high)),
            Some(Monotone::Decreasing) => ((middle, high), (low, middle)),
            None => ((low, high), (low, high)),
        };
    }
}
