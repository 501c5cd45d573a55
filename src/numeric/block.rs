//! A few rows of a tall matrix, laid out for vector code.

use faer::MatRef;

/// Values in the widest vector in use.
const LANES: usize = 8;

/// Column-major storage whose columns are aligned, and padded with zeros to whole vectors.
pub(crate) struct Block {
    buffer: Vec<f64>,
    start: usize,
    rows: usize,
    width: usize,
}

impl Block {
    /// Rows that stay in cache. It is no power of two, lest all columns compete for one cache set.
    pub const ROWS: usize = 504;

    pub fn new(rows: usize, width: usize) -> Self {
        let buffer = vec![0.0; rows.next_multiple_of(LANES) * width + LANES];
        let start = buffer.as_ptr().align_offset(LANES * size_of::<f64>()).min(LANES);
        Self { buffer, start, rows, width }
    }

    /// Shrinks the block to `rows`, after which its values must be written again.
    pub fn set_rows(&mut self, rows: usize) {
        if rows != self.rows {
            self.rows = rows;
            self.buffer.fill(0.0);
        }
    }

    pub fn width(&self) -> usize {
        self.width
    }

    #[inline(always)]
    fn stride(&self) -> usize {
        self.rows.next_multiple_of(LANES)
    }

    #[inline(always)]
    pub fn padded_columns(&self) -> &[f64] {
        &self.buffer[self.start..][..self.stride() * self.width]
    }

    #[inline(always)]
    pub fn padded_column(&self, j: usize) -> &[f64] {
        &self.padded_columns()[j * self.stride()..][..self.stride()]
    }

    #[inline(always)]
    pub fn column(&self, j: usize) -> &[f64] {
        &self.padded_column(j)[..self.rows]
    }

    #[inline(always)]
    pub fn column_mut(&mut self, j: usize) -> &mut [f64] {
        let start = self.start + j * self.stride();
        &mut self.buffer[start..][..self.rows]
    }

    /// Column `j` for writing, after the two before it. Those are empty where there is none.
    #[inline(always)]
    pub fn column_after_two(&mut self, j: usize) -> ([&[f64]; 2], &mut [f64]) {
        let (stride, rows) = (self.stride(), self.rows);
        let (before, rest) = self.buffer[self.start..].split_at_mut(j * stride);
        let back = |steps: usize| j.checked_sub(steps).map_or(&[][..], |k| &before[k * stride..][..rows]);
        ([back(2), back(1)], &mut rest[..rows])
    }

    pub fn matrix(&self) -> MatRef<'_, f64> {
        MatRef::from_column_major_slice(self.padded_columns(), self.stride(), self.width).subrows(0, self.rows)
    }
}
