//! A k-d tree (Friedman, Bentley and Finkel, 1977) with tight boxes and leaves scanned by vector code.

use super::nearest::{Distance, Nearest};
use crate::numeric::order::partition;
use crate::numeric::reduce::{both, extremes};
use crate::numeric::simd::vectorized;

const LEAF: usize = 32;
/// Below this depth nodes are halved by position, which bounds the recursion whatever the values.
const DEEPEST_BY_VALUE: usize = 64;

#[derive(Clone, Copy, Debug)]
struct Node {
    start: u32,
    end: u32,
    /// How far after this node its right child lies; 0 for a leaf. The left child comes next.
    to_right: u32,
    /// With this, a run of identical points is pruned like any other once it cannot win the tie.
    lowest_row: u32,
    column: u32,
    /// NaN where the node was halved by position.
    threshold: f64,
}

#[derive(Clone, Debug)]
pub(super) struct KdTree {
    nodes: Vec<Node>,
    /// For each node, the lowest and highest value of each column.
    boxes: Vec<(f64, f64)>,
    /// In the order of the leaves, and padded so that a whole leaf's worth can always be read.
    columns: Vec<Vec<f64>>,
    rows: Vec<u32>,
}

#[derive(Default)]
struct Builder {
    nodes: Vec<Node>,
    boxes: Vec<(f64, f64)>,
    goes_right: Vec<bool>,
    spare_values: Vec<f64>,
    spare_rows: Vec<u32>,
}

impl Builder {
    fn grow(&mut self, columns: &mut [&mut [f64]], rows: &mut [u32], start: usize, depth: usize) {
        let (own, size) = (self.nodes.len(), rows.len());
        self.boxes.extend(columns.iter().map(|column| extremes(column)));
        let (start_row, end) = (start as u32, (start + size) as u32);
        self.nodes.push(Node { start: start_row, end, to_right: 0, lowest_row: rows[0], column: 0, threshold: 0.0 });
        if size <= LEAF {
            return;
        }
        let sides = self.boxes[own * columns.len()..].iter().copied().enumerate();
        let (column, (low, high)) =
            sides.max_by(|a, b| (a.1.1 - a.1.0).total_cmp(&(b.1.1 - b.1.0))).unwrap_or_default();
        let mut sample: [f64; 15] = std::array::from_fn(|i| columns[column][(2 * i + 1) * size / 30]);
        let (mut threshold, mut middle) = (f64::NAN, size / 2);
        if low < high && depth < DEEPEST_BY_VALUE {
            threshold = sample.select_nth_unstable_by(7, f64::total_cmp).1.min(high.next_down());
            self.goes_right.clear();
            self.goes_right.extend(columns[column].iter().map(|&value| value > threshold));
            for values in columns.iter_mut() {
                partition(values, &mut self.spare_values, |position, _| self.goes_right[position]);
            }
            middle = partition(rows, &mut self.spare_rows, |position, _| self.goes_right[position]);
        }
        let (mut left, mut right): (Vec<_>, Vec<_>) =
            columns.iter_mut().map(|column| column.split_at_mut(middle)).unzip();
        let (left_rows, right_rows) = rows.split_at_mut(middle);
        let mut apart = Self::default();
        if size > 1 << 16 {
            both(
                size,
                || self.grow(&mut left, left_rows, start, depth + 1),
                || apart.grow(&mut right, right_rows, start + middle, depth + 1),
            );
        } else {
            self.grow(&mut left, left_rows, start, depth + 1);
        }
        self.nodes[own] =
            Node { to_right: (self.nodes.len() - own) as u32, column: column as u32, threshold, ..self.nodes[own] };
        if apart.nodes.is_empty() {
            self.grow(&mut right, right_rows, start + middle, depth + 1);
        }
        self.nodes.append(&mut apart.nodes);
        self.boxes.append(&mut apart.boxes);
    }
}

impl KdTree {
    /// `columns` has at least one column and one row.
    pub fn new(mut columns: Vec<Vec<f64>>) -> Self {
        let (mut rows, mut builder) = (Vec::from_iter(0..columns[0].len() as u32), Builder::default());
        builder.grow(&mut columns.iter_mut().map(Vec::as_mut_slice).collect::<Vec<_>>(), &mut rows, 0, 0);
        for column in &mut columns {
            column.reserve_exact(LEAF);
            column.extend([0.0; LEAF]);
        }
        Self { nodes: builder.nodes, boxes: builder.boxes, columns, rows }
    }

    /// Roughly where a query falls among the leaves. Queries in this order find their leaves in cache.
    pub fn place(&self, value: impl Fn(usize) -> f64) -> u32 {
        let mut at = 0;
        while self.nodes[at].end - self.nodes[at].start > 8 * LEAF as u32 {
            let node = &self.nodes[at];
            at += std::hint::select_unpredictable(
                value(node.column as usize) > node.threshold,
                node.to_right as usize,
                1,
            );
        }
        self.nodes[at].start
    }

    pub fn search(&self, distance: Distance, query: &[f64], nearest: &mut Nearest) {
        vectorized(
            #[inline(always)]
            || match distance {
                Distance::Euclidean => self.search_by(Distance::Euclidean, query, nearest),
                Distance::Manhattan => self.search_by(Distance::Manhattan, query, nearest),
            },
        );
    }

    #[inline(always)]
    fn search_by(&self, distance: Distance, query: &[f64], nearest: &mut Nearest) {
        let mut waiting = [0u32; DEEPEST_BY_VALUE + 32];
        let mut count = 1;
        while count > 0 {
            count -= 1;
            let mut at = waiting[count] as usize;
            // Rounding is monotonic, so this is never above the distance of a point in the box.
            let mut bound = 0.0;
            for (&value, &(low, high)) in query.iter().zip(&self.boxes[at * query.len()..]) {
                let inside = if value < low { low } else { value };
                bound += distance.part(if inside > high { high } else { inside } - value);
            }
            if !nearest.admits((bound, self.nodes[at].lowest_row)) {
                continue;
            }
            while self.nodes[at].to_right > 0 {
                let node = &self.nodes[at];
                let (left, right, gap) =
                    (at + 1, at + node.to_right as usize, query[node.column as usize] - node.threshold);
                let (near, far) = std::hint::select_unpredictable(gap > 0.0, (right, left), (left, right));
                waiting[count] = far as u32;
                count += usize::from(gap.is_nan() | (distance.part(gap) <= nearest.limit.0));
                at = near;
            }
            self.scan_leaf(distance, self.nodes[at], query, nearest);
        }
    }

    #[inline(always)]
    fn scan_leaf(&self, distance: Distance, leaf: Node, query: &[f64], nearest: &mut Nearest) {
        let (start, size) = (leaf.start as usize, (leaf.end - leaf.start) as usize);
        let mut sums = [0.0; LEAF];
        for (column, &value) in self.columns.iter().zip(query) {
            let points = &column[start..][..LEAF];
            for lane in 0..LEAF {
                sums[lane] += distance.part(points[lane] - value);
            }
        }
        let mut close = 0u64;
        for (lane, &sum) in sums.iter().enumerate() {
            close |= u64::from(sum <= nearest.limit.0) << lane;
        }
        close &= (1 << size) - 1;
        while close != 0 {
            let lane = close.trailing_zeros() as usize;
            nearest.offer((sums[lane % LEAF], self.rows[start + lane]));
            close &= close - 1;
        }
    }
}
