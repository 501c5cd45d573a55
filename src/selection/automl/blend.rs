//! Choosing which trials to average: Caruana and others (2004), "Ensemble selection from libraries of models".

use super::bench::{Bench, Outcome};
use super::space::Family;

const STEPS: usize = 12;
const MOST_MEMBERS: usize = 5;
/// The share of the error that a new member must remove.
const FLOOR: f64 = 0.001;

/// A trial that may yet be fitted to all the rows.
pub(super) struct Finalist {
    pub trial: usize,
    pub family: Option<Family>,
    pub outcome: Outcome,
    /// The rows that its trial fitted.
    pub rows: usize,
    pub is_refined: bool,
    /// About how long one thread would take to fit it to all the rows.
    pub seconds: f64,
}

/// Positions among the finalists, each with its number of votes. The first is the best by itself.
pub(super) type Votes = Vec<(usize, usize)>;

/// About how long `threads` threads take to fit these members.
pub(super) fn seconds(finalists: &[Finalist], votes: &[(usize, usize)], threads: usize) -> f64 {
    let mut each: Vec<f64> = votes.iter().map(|&(member, _)| finalists[member].seconds).collect();
    each.sort_by(|a, b| b.total_cmp(a));
    let mut loads = vec![0.0f64; threads];
    for seconds in each {
        loads.sort_by(f64::total_cmp);
        loads[0] += seconds;
    }
    loads.into_iter().fold(0.0, f64::max)
}

pub(super) fn mean<'a>(
    finalists: &'a [Finalist],
    votes: &[(usize, usize)],
    read: impl Fn(&'a Outcome) -> &'a [f64],
) -> Vec<f64> {
    let total: usize = votes.iter().map(|vote| vote.1).sum();
    let mut mean = vec![0.0; read(&finalists[0].outcome).len()];
    for &(member, count) in votes {
        crate::numeric::simd::add_multiple(&mut mean, count as f64 / total as f64, read(&finalists[member].outcome));
    }
    mean
}

/// Gives one vote at a time to the finalist that helps most, among sets that are `affordable`.
/// `finalists` are in order of loss.
pub(super) fn choose(bench: &Bench, finalists: &[Finalist], affordable: impl Fn(&Votes) -> bool) -> Votes {
    let (mut votes, mut loss) = (vec![(0, 1)], finalists[0].outcome.loss);
    let mut best = (votes.clone(), loss);
    for step in 1..STEPS {
        let so_far = mean(finalists, &votes, |outcome| &outcome.tested);
        let with = |member: usize| {
            let mut votes = votes.clone();
            let place = votes.iter().position(|vote| vote.0 == member);
            match place {
                Some(place) => votes[place].1 += 1,
                None => votes.push((member, 1)),
            }
            let floor = if place.is_some() { f64::INFINITY } else { loss - FLOOR * loss.abs() };
            let own = so_far.iter().zip(&finalists[member].outcome.tested);
            let mixed = || Vec::from_iter(own.map(|(mean, own)| mean + (own - mean) / (step + 1) as f64));
            let loss = (votes.len() <= MOST_MEMBERS && affordable(&votes))
                .then(mixed)
                .and_then(|mixed| bench.loss(&mixed).ok())?;
            (loss < floor).then_some((votes, loss))
        };
        let Some(next) = (0..finalists.len()).filter_map(with).min_by(|a, b| a.1.total_cmp(&b.1)) else { break };
        (votes, loss) = next;
        if loss < best.1 {
            best = (votes.clone(), loss);
        }
    }
    best.0
}
