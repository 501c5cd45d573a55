//! Passes over the rows that sum cross-products.

use super::design::Design;
use super::frame::{Frame, reader, update};
use crate::numeric::block::Block;
use crate::numeric::double::Double;
use crate::numeric::gram::{self, SplitColumn, add_all, add_exact_products};
use crate::numeric::reduce::{blocks, split_rows};
use crate::numeric::simd::{dot, vectorized};

/// The upper triangle of the cross-products of all columns, column-major.
pub(super) fn plain(design: &Design<'_>, frame: &Frame) -> Vec<f64> {
    gram::products(design.rows, design.width(), |rows, block| frame.fill(design, rows, block))
}

/// The same to about 30 digits.
pub(super) fn exact(design: &Design<'_>, frame: &Frame) -> Vec<Double> {
    let width = design.width();
    exact_pass(design, frame, width * width, |high, low, sums| {
        let columns = split_columns(high, low);
        for (j, sums) in sums.chunks_mut(width).enumerate() {
            add_exact_products(columns[j], &columns[..=j], &mut sums[..=j]);
        }
    })
}

/// The products of the residuals of `coefficients` with each term, then with themselves.
pub(super) fn with_residuals(design: &Design<'_>, frame: &Frame, coefficients: &[Double]) -> Vec<Double> {
    let target = coefficients.len();
    exact_pass(design, frame, target + 1, |high, low, sums| {
        let (mut residual_high, mut residual_low) = (high.column(target).to_vec(), low.column(target).to_vec());
        vectorized(
            #[inline(always)]
            || {
                for (j, &coefficient) in coefficients.iter().enumerate() {
                    let term = reader(high.column(j), low.column(j), residual_high.len());
                    update(
                        &mut residual_high,
                        &mut residual_low,
                        #[inline(always)]
                        |i, residual| residual - term(i) * coefficient,
                    );
                }
            },
        );
        high.column_mut(target).copy_from_slice(&residual_high);
        low.column_mut(target).copy_from_slice(&residual_low);
        let columns = split_columns(high, low);
        add_exact_products(columns[target], &columns, sums);
    })
}

fn exact_pass(
    design: &Design<'_>,
    frame: &Frame,
    outputs: usize,
    add: impl Fn(&mut Block, &mut Block, &mut [Double]) + Sync,
) -> Vec<Double> {
    let leaf = |rows: std::ops::Range<usize>| {
        let mut sums = vec![Double::default(); outputs];
        let [mut high, mut low] = [(); 2].map(|()| Block::new(rows.len().min(Block::ROWS), design.width()));
        for rows in blocks(rows, Block::ROWS) {
            high.set_rows(rows.len());
            low.set_rows(rows.len());
            frame.fill_exactly(design, rows, &mut high, &mut low);
            add(&mut high, &mut low, &mut sums);
        }
        sums
    };
    split_rows(0..design.rows, gram::task_rows(design.width()) / 4, &leaf, &add_all)
}

fn split_columns<'a>(high: &'a Block, low: &'a Block) -> Vec<SplitColumn<'a>> {
    let column = |j: usize| {
        let high = high.padded_column(j);
        SplitColumn {
            high,
            low: low.padded_column(j),
            norm: vectorized(
                #[inline(always)]
                || dot(high, high),
            )
            .sqrt(),
        }
    };
    (0..high.width()).map(column).collect()
}
