//! The local search within one family: change a little, keep what helps, and spend more only when
//! cheaper tries have stopped paying. After Wu, Wang and Huang (2021), "Frugal optimization for
//! cost-related hyperparameters".

use super::bench::{Bench, Outcome};
use super::recipe::{Learner, Recipe};
use super::space::{Context, Edit, Family, Point, RATE};
use crate::numeric::random::{Generator, below, unit};
use std::collections::VecDeque;

const FIRST_ROWS: usize = 5_000;
const GROWTH: usize = 4;
const MOST_TREES: usize = 3_000;
/// After this many tries without gain for each coordinate, a family is left alone.
const PATIENCE: usize = 8;

pub(super) struct Proposal {
    pub recipe: Recipe,
    pub rows: usize,
    pub work: f64,
    /// For a step of the climb: its point, the change that led there, and the loss that it set out from.
    pub step: Option<(Point, Edit, f64)>,
}

pub(super) struct Climb {
    pub family: Family,
    context: Context,
    point: Point,
    pub loss: f64,
    pub rows: usize,
    trees: usize,
    queue: VecDeque<Edit>,
    seen: Vec<(Recipe, usize)>,
    /// All the work that it has been given, and that since its sample last grew.
    pub spent: f64,
    spent_here: f64,
    misses: usize,
}

impl Climb {
    pub fn new(family: Family, context: Context, bench: &Bench) -> Self {
        let (point, edits) = family.opening(context.metric);
        let queue = std::iter::once(Edit::new()).chain(edits).collect();
        let rows = bench.train_rows().1;
        let rows = if rows > 4 * FIRST_ROWS { FIRST_ROWS } else { rows };
        Self {
            family,
            context,
            point,
            loss: f64::INFINITY,
            rows,
            trees: 100,
            queue,
            seen: Vec::new(),
            spent: 0.0,
            spent_here: 0.0,
            misses: 0,
        }
    }

    pub fn is_settled(&self) -> bool {
        self.misses > PATIENCE * self.family.dimensions()
    }

    /// Whether its best so far says much of the family. A linear model's first try can be far from its best.
    pub fn has_had_its_chance(&self) -> bool {
        self.seen.len() > if matches!(self.family, Family::Ridge | Family::Lasso) { 3 } else { 0 }
    }

    fn proposal(&self, edit: Edit, rows: usize, bench: &Bench, most_work: f64) -> Proposal {
        let mut point = self.point;
        edit.iter().for_each(|&(j, value)| point[j] = value);
        let recipe = |trees| self.family.recipe(point, self.context, rows.min(bench.train_rows().0), trees);
        // A boosted model that would cost too much gets fewer trees.
        let share = (most_work / bench.work(&recipe(self.trees), rows)).min(1.0);
        let recipe = recipe(((share * self.trees as f64) as usize).max(20));
        Proposal { work: bench.work(&recipe, rows), recipe, rows, step: Some((point, edit, self.loss)) }
    }

    /// The work of trying its best point again.
    pub fn usual_work(&self, bench: &Bench) -> f64 {
        self.proposal(Edit::new(), self.rows, bench, f64::INFINITY).work
    }

    /// A recipe that it has not tried, costing not much more than `most_work`.
    pub fn propose(&mut self, bench: &Bench, random: &mut Generator, most_work: f64) -> Option<Proposal> {
        while self.spent == 0.0
            && self.rows > 200
            && self.proposal(Edit::new(), self.rows, bench, most_work).work > 2.0 * most_work
        {
            self.rows /= 2;
        }
        let more = (GROWTH * self.rows).min(bench.train_rows().1);
        let grown = self.proposal(Edit::new(), more, bench, f64::INFINITY);
        if more > self.rows && self.spent_here >= grown.work && grown.work <= 2.0 * most_work {
            (self.rows, self.spent_here) = (more, 0.0);
            self.queue.push_front(Edit::new());
        }
        while !self.is_settled() {
            let edit = self.queue.pop_front().unwrap_or_else(|| self.wander(random));
            let proposal = self.proposal(edit, self.rows, bench, most_work);
            if proposal.work <= 2.5 * most_work && !self.seen.contains(&(proposal.recipe, self.rows)) {
                self.seen.push((proposal.recipe, self.rows));
                (self.spent, self.spent_here) = (self.spent + proposal.work, self.spent_here + proposal.work);
                return Some(proposal);
            }
            self.misses += 1;
        }
        None
    }

    /// A random change, with its opposite queued to follow.
    fn wander(&mut self, random: &mut Generator) -> Edit {
        let dimensions = self.family.dimensions();
        if below(random, 6) == 0 {
            return vec![(below(random, 2), unit(random))];
        }
        let (first, mut edits) = (2 + below(random, dimensions - 2), [Edit::new(), Edit::new()]);
        for j in 2..dimensions {
            if j == first || below(random, 3) == 0 {
                let step = (0.06 + 0.24 * unit(random)) * if below(random, 2) == 0 { 1.0 } else { -1.0 };
                edits
                    .iter_mut()
                    .zip([step, -step])
                    .for_each(|(edit, step)| edit.push((j, (self.point[j] + step).clamp(0.0, 1.0))));
            }
        }
        let [edit, opposite] = edits;
        self.queue.push_back(opposite);
        edit
    }

    /// Learns from one of its proposals; `outcome` is `None` if that failed.
    pub fn record(&mut self, proposal: Proposal, outcome: Option<&Outcome>) {
        let Some((point, edit, start)) = proposal.step else { return };
        let Some(outcome) = outcome.filter(|outcome| outcome.loss < self.loss) else {
            self.misses += 1;
            // The change helped, but another helped more meanwhile, so try both together.
            if outcome.is_some_and(|outcome| outcome.loss < start) && !edit.is_empty() {
                self.queue.push_front(edit);
            }
            return;
        };
        if outcome.loss < 0.999 * self.loss {
            self.misses = 0;
        }
        (self.point, self.loss) = (point, outcome.loss);
        if let (Learner::Boosting(tried), Learner::Boosting(best)) = (proposal.recipe.learner, outcome.recipe.learner) {
            let wants_more = best.trees == tried.trees;
            self.trees = (if wants_more { 2 * best.trees } else { 3 * best.trees / 2 }).clamp(40, MOST_TREES);
        }
    }
}

/// A dearer form of a good recipe, within `most_work`: more trees, and for boosting smaller steps.
pub(super) fn refine(mut recipe: Recipe, rows: usize, bench: &Bench, most_work: f64, turn: u64) -> Option<Proposal> {
    let room = most_work / bench.work(&recipe, rows);
    match &mut recipe.learner {
        _ if room < 1.5 => return None,
        Learner::Forest { trees, .. } => *trees = (*trees as f64 * room.min(5.0)) as usize,
        Learner::Boosting(own) => {
            let (length, most) =
                (1.6 * own.trees as f64 * own.rate, (own.trees as f64 * room).min(4.0 * MOST_TREES as f64));
            own.rate = (length / most).clamp(RATE / 5.0, RATE);
            own.trees = (length / own.rate).min(most) as usize;
        }
        _ => return None,
    }
    recipe.seed = recipe.seed.wrapping_add(turn + 1);
    Some(Proposal { work: bench.work(&recipe, rows), recipe, rows, step: None })
}
