//! A blocked scan for Euclidean neighbours in many dimensions, where a tree prunes nothing.
//!
//! A matrix product in `f32` gives a lower bound on every distance, and only the rows that it cannot
//! rule out are measured exactly.

use super::nearest::{Distance, Nearest};
use crate::numeric::moments::Moments;
use crate::numeric::reduce::blocks;
use crate::numeric::simd::vectorized;
use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, Par};

/// Training rows in one product.
const BLOCK: usize = 384;

#[derive(Clone, Debug)]
pub(super) struct Scan {
    /// Row after row.
    points: Vec<f64>,
    centre: Vec<f64>,
    /// For each block, the centred points and then their understated squared lengths.
    screens: Vec<Mat<f32>>,
}

/// The squared length of a centred point, less all that `f32` can add to its share of a distance.
fn understated_square(centred: impl ExactSizeIterator<Item = f64>) -> f64 {
    let error = 2.0 * (centred.len() + 8) as f64 * f64::from(f32::EPSILON);
    (1.0 - error) * centred.map(|value| value * value).sum::<f64>() - 1e-30
}

impl Scan {
    pub fn new(columns: &[Vec<f64>]) -> Self {
        let (width, rows) = (columns.len(), columns[0].len());
        let centre: Vec<f64> = columns.iter().map(|column| Moments::of(column).mean()).collect();
        let (mut points, mut screens) = (Vec::with_capacity(rows * width), Vec::new());
        for block in blocks(0..rows, BLOCK) {
            block.clone().for_each(|row| points.extend(columns.iter().map(|column| column[row])));
            let centred = |i: usize, j: usize| points[(block.start + i) * width + j] - centre[j];
            let entry = |i: usize, j: usize| {
                if j < width { centred(i, j) } else { understated_square((0..width).map(|j| centred(i, j))) }
            };
            screens.push(Mat::from_fn(block.len(), width + 1, |i, j| entry(i, j) as f32));
        }
        Self { points, centre, screens }
    }

    /// Searches for each of `queries`, which lie row after row.
    pub fn search(&self, queries: &[f64], nearest: &mut [Nearest]) {
        let width = self.centre.len();
        let centred = |query: usize, j: usize| queries[query * width + j] - self.centre[j];
        let factors =
            Mat::from_fn(
                width + 1,
                nearest.len(),
                |j, query| if j < width { -2.0 * centred(query, j) as f32 } else { 1.0 },
            );
        let squares: Vec<f64> =
            (0..nearest.len()).map(|query| understated_square((0..width).map(|j| centred(query, j)))).collect();
        let mut bounds = Mat::zeros(BLOCK, nearest.len());
        for (block, screen) in self.screens.iter().enumerate() {
            matmul(bounds.subrows_mut(0, screen.nrows()), Accum::Replace, screen, &factors, 1.0, Par::Seq);
            vectorized(
                #[inline(always)]
                || {
                    for (query, nearest) in nearest.iter_mut().enumerate() {
                        // A query too large for `f32` rules nothing out.
                        let slack = if squares[query] < 1e30 { -squares[query] } else { f64::NAN };
                        let bounds = &bounds.col_as_slice(query)[..screen.nrows()];
                        self.check(bounds, slack, block * BLOCK, &queries[query * width..][..width], nearest);
                    }
                },
            );
        }
    }

    #[inline(always)]
    fn check(&self, bounds: &[f32], slack: f64, first: usize, query: &[f64], nearest: &mut Nearest) {
        const RUN: usize = 128;
        let limit_of = |nearest: &Nearest| ((nearest.limit.0 + slack) as f32).next_up();
        let mut limit = limit_of(nearest);
        for (run, bounds) in bounds.chunks(RUN).enumerate() {
            if bounds.iter().map(|&bound| u32::from(bound > limit)).sum::<u32>() == bounds.len() as u32 {
                continue;
            }
            for (row, &bound) in (first + run * RUN..).zip(bounds) {
                if bound > limit {
                    continue;
                }
                let parts = self.points[row * query.len()..]
                    .iter()
                    .zip(query)
                    .map(|(point, value)| Distance::Euclidean.part(point - value));
                nearest.offer((parts.sum(), row as u32));
                limit = limit_of(nearest);
            }
        }
    }
}
