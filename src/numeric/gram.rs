//! Inner products between columns, a cache-sized block of rows at a time.

use super::block::Block;
use super::double::{Double, Real};
use super::reduce::{blocks, split_rows};
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::{Accum, MatMut, Par};
use nalgebra::DMatrix;
use pulp::{Arch, Simd, WithSimd};
use std::ops::Range;

/// From this many columns a block crowds the cache, and faer's packed product beats the tiles below.
const WIDE: usize = 160;

/// The upper triangle of `AᵀA`, column-major; entries below the diagonal are meaningless.
///
/// `A` is never held whole: `fill` writes the given rows of it into a block.
pub(crate) fn products(rows: usize, width: usize, fill: impl Fn(Range<usize>, &mut Block) + Sync) -> Vec<f64> {
    let leaf = |rows: Range<usize>| {
        let mut sums = vec![0.0; width * width];
        let mut block = Block::new(rows.len().min(Block::ROWS), width);
        for rows in blocks(rows, Block::ROWS) {
            block.set_rows(rows.len());
            fill(rows, &mut block);
            add_products(&block, &mut sums);
        }
        sums
    };
    split_rows(0..rows, task_rows(width), &leaf, &add_all)
}

/// The whole matrix whose upper triangle [`products`] gave.
pub(crate) fn symmetric(upper: &[f64], width: usize) -> DMatrix<f64> {
    DMatrix::from_fn(width, width, |i, j| upper[i.max(j) * width + i.min(j)])
}

/// Rows for one task: enough work to pay for a thread, and to outweigh merging its sums.
pub(crate) fn task_rows(width: usize) -> usize {
    ((1 << 22) / (width * width).max(128)).max(32 * width).max(2048)
}

pub(crate) fn add_all<T: Real>(mut sums: Vec<T>, more: Vec<T>) -> Vec<T> {
    sums.iter_mut().zip(more).for_each(|(sum, more)| *sum = *sum + more);
    sums
}

fn add_products(block: &Block, sums: &mut [f64]) {
    let width = block.width();
    if width == 0 {
        return;
    }
    if width < WIDE {
        return Arch::new().dispatch(Tiles { block: block.padded_columns(), width, sums });
    }
    let block = block.matrix();
    triangular::matmul(
        MatMut::from_column_major_slice_mut(sums, width, width),
        BlockStructure::TriangularUpper,
        Accum::Add,
        block.transpose(),
        BlockStructure::Rectangular,
        block,
        BlockStructure::Rectangular,
        1.0,
        Par::Seq,
    );
}

struct Tiles<'a> {
    block: &'a [f64],
    width: usize,
    sums: &'a mut [f64],
}

impl WithSimd for Tiles<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        // Nine sums and six operands fit the 16 registers of AVX2.
        const TILE: usize = 3;
        let Self { block, width, sums } = self;
        let vectors = S::as_simd_f64s(block).0;
        let length = vectors.len() / width;
        // A tile that overhangs the edge repeats the last column.
        let column = |j: usize| &vectors[j.min(width - 1) * length..][..length];
        for right in (0..width).step_by(TILE) {
            let b = [column(right), column(right + 1), column(right + 2)];
            for left in (0..=right).step_by(TILE) {
                let a = [column(left), column(left + 1), column(left + 2)];
                let mut tile = [[simd.splat_f64s(0.0); TILE]; TILE];
                for row in 0..length {
                    for j in 0..TILE {
                        for i in 0..TILE {
                            tile[j][i] = simd.mul_add_e_f64s(a[i][row], b[j][row], tile[j][i]);
                        }
                    }
                }
                for j in 0..TILE {
                    for i in 0..TILE {
                        if right + j < width && left + i < width {
                            sums[(right + j) * width + left + i] += simd.reduce_sum_f64s(tile[j][i]);
                        }
                    }
                }
            }
        }
    }
}

/// A padded column whose values are `high + low`, with the Euclidean norm of `high`.
#[derive(Clone, Copy)]
pub(crate) struct SplitColumn<'a> {
    pub high: &'a [f64],
    pub low: &'a [f64],
    pub norm: f64,
}

/// Adds to each of `sums` the inner product of `column` with the matching one of `others`,
/// accurate to about 1e-30 of the product of their norms.
///
/// Each running sum starts at a bias larger than any partial sum, so the part of a product that
/// it absorbed is an exact difference, and one fused multiply-add recovers the remainder. This is
/// the extraction of Rump, Ogita and Oishi (2008), "Accurate floating-point summation".
pub(crate) fn add_exact_products(column: SplitColumn<'_>, others: &[SplitColumn<'_>], sums: &mut [Double]) {
    Arch::new().dispatch(ExactProducts { column, others, sums });
}

struct ExactProducts<'a> {
    column: SplitColumn<'a>,
    others: &'a [SplitColumn<'a>],
    sums: &'a mut [Double],
}

impl WithSimd for ExactProducts<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let high = S::as_simd_f64s(self.column.high).0;
        let vectors = |values| &S::as_simd_f64s(values).0[..high.len()];
        let low = vectors(self.column.low);
        // Two products at a time hide the latency of the running sums.
        for (pair, sums) in self.others.chunks(2).zip(self.sums.chunks_mut(2)) {
            let pair = [pair[0], pair[pair.len() - 1]];
            let highs = [vectors(pair[0].high), vectors(pair[1].high)];
            let lows = [vectors(pair[0].low), vectors(pair[1].low)];
            let bias = 4.0 * self.column.norm;
            let biases = [simd.splat_f64s(bias * pair[0].norm), simd.splat_f64s(bias * pair[1].norm)];
            let mut leads = biases;
            let mut remainders = [simd.splat_f64s(0.0); 2];
            for row in 0..high.len() {
                for k in 0..2 {
                    let lead = simd.mul_add_f64s(high[row], highs[k][row], leads[k]);
                    let lost = simd.mul_add_f64s(high[row], highs[k][row], simd.sub_f64s(leads[k], lead));
                    let lost = simd.mul_add_e_f64s(high[row], lows[k][row], lost);
                    remainders[k] = simd.add_f64s(remainders[k], simd.mul_add_e_f64s(low[row], highs[k][row], lost));
                    leads[k] = lead;
                }
            }
            for k in 0..2 {
                if let Some(sum) = sums.get_mut(k) {
                    let lead = simd.reduce_sum_f64s(simd.sub_f64s(leads[k], biases[k]));
                    *sum = *sum + Double::sum(lead, simd.reduce_sum_f64s(remainders[k]));
                }
            }
        }
    }
}
