//! A k-d tree (Friedman, Bentley and Finkel, 1977) whose levels are folded into nodes of many children,
//! so that vector code measures all their boxes at once, as it does the points of a leaf.

use super::nearest::{Distance, Nearest};
use crate::data::Numeric;
use crate::numeric::buffer::{Buffer, Zeroed};
use crate::numeric::order::partition;
use crate::numeric::quad::{Quad, Quads, with_quads};
use crate::numeric::reduce::{both, extremes};
use crate::numeric::simd::prefetch;

const LEAF: usize = 32;
const FAN: usize = 16;
/// Below this depth rows are halved by position, which bounds the recursion whatever the values.
const DEEPEST_BY_VALUE: usize = 64;

#[derive(Clone, Copy, Debug)]
struct Child {
    /// A leaf's first point, or how far before its parent a node lies.
    at: u32,
    /// A leaf's number of points; 0 for a node.
    size: u32,
    /// With this, a run of identical points is pruned like any other once it cannot win the tie.
    lowest_row: u32,
}

/// A subtree that has no parent yet, with the lowest and highest value of each column.
/// If it is a node, `at` is its position.
struct Orphan(Child, Vec<(f64, f64)>);

#[derive(Clone, Debug, Default)]
struct Nodes {
    /// Children come before their parents.
    children: Vec<[Child; FAN]>,
    /// For each node and column, its children's lowest values and their highest.
    boxes: Vec<[[f64; FAN]; 2]>,
}

impl Nodes {
    fn adopt(&mut self, orphans: Vec<Orphan>) -> Orphan {
        let (at, mut sides) = (self.children.len() as u32, Vec::new());
        for column in 0..orphans[0].1.len() {
            let side = |lane: usize| orphans.get(lane).map_or((f64::INFINITY, f64::NEG_INFINITY), |own| own.1[column]);
            let [lows, highs] = [std::array::from_fn(|lane| side(lane).0), std::array::from_fn(|lane| side(lane).1)];
            sides.push((
                lows.into_iter().fold(f64::INFINITY, f64::min),
                highs.into_iter().fold(f64::NEG_INFINITY, f64::max),
            ));
            self.boxes.push([lows, highs]);
        }
        let children = std::array::from_fn(|lane| match orphans.get(lane) {
            Some(&Orphan(child, _)) => Child { at: if child.size == 0 { at - child.at } else { child.at }, ..child },
            None => Child { at: 0, size: 0, lowest_row: u32::MAX },
        });
        self.children.push(children);
        let lowest_row = children.iter().map(|child| child.lowest_row).min().unwrap_or(0);
        Orphan(Child { at, size: 0, lowest_row }, sides)
    }
}

#[derive(Clone, Debug)]
pub(super) struct KdTree {
    nodes: Nodes,
    /// Leaf after leaf, and column after column within each; padded so that a full leaf's worth can always be read.
    points: Numeric,
    rows: Vec<u32>,
}

#[derive(Default)]
struct Builder {
    nodes: Nodes,
    goes_right: Vec<bool>,
    spare_values: Vec<f64>,
    spare_rows: Vec<u32>,
}

/// The column to split on and the threshold, unless all the points are the same.
fn choose_split(columns: &[&mut [f64]]) -> Option<(usize, f64)> {
    let size = columns[0].len();
    let sample = |column: &[f64]| -> [f64; 15] { std::array::from_fn(|i| column[(2 * i + 1) * size / 30]) };
    let sides = columns.iter().map(|column| extremes(column)).enumerate().filter(|(_, (low, high))| low < high);
    let (column, (_, high)) = sides.max_by(|a, b| (a.1.1 - a.1.0).total_cmp(&(b.1.1 - b.1.0)))?;
    Some((column, sample(columns[column]).select_nth_unstable_by(7, f64::total_cmp).1.min(high.next_down())))
}

impl Builder {
    /// Sorts the points into at most [`FAN`] subtrees.
    fn grow(&mut self, columns: &mut [&mut [f64]], rows: &mut [u32], start: usize, depth: usize) -> Vec<Orphan> {
        let size = rows.len();
        if size <= LEAF {
            let leaf = Child { at: start as u32, size: size as u32, lowest_row: rows[0] };
            return vec![Orphan(leaf, columns.iter().map(|column| extremes(column)).collect())];
        }
        let mut middle = size / 2;
        if let Some((column, threshold)) = choose_split(columns).filter(|_| depth < DEEPEST_BY_VALUE) {
            self.goes_right.clear();
            self.goes_right.extend(columns[column].iter().map(|&value| value > threshold));
            let goes_right = &self.goes_right[..size];
            for values in columns.iter_mut() {
                partition(values, &mut self.spare_values, |position, _| goes_right[position]);
            }
            middle = partition(rows, &mut self.spare_rows, |position, _| goes_right[position]);
        }
        let (mut left, mut right): (Vec<_>, Vec<_>) =
            columns.iter_mut().map(|column| column.split_at_mut(middle)).unzip();
        let (left_rows, right_rows) = rows.split_at_mut(middle);
        let (mut first, mut second);
        if size > 1 << 17 {
            let mut apart = Self::default();
            (first, second) = both(
                size,
                || self.grow(&mut left, left_rows, start, depth + 1),
                || apart.grow(&mut right, right_rows, start + middle, depth + 1),
            );
            let shift = self.nodes.children.len() as u32;
            second.iter_mut().filter(|own| own.0.size == 0).for_each(|own| own.0.at += shift);
            self.nodes.children.append(&mut apart.nodes.children);
            self.nodes.boxes.append(&mut apart.nodes.boxes);
        } else {
            first = self.grow(&mut left, left_rows, start, depth + 1);
            second = self.grow(&mut right, right_rows, start + middle, depth + 1);
        }
        if first.len() + second.len() > FAN {
            // A side with only a few subtrees is not worth a node, and waits for one higher up.
            for side in [&mut first, &mut second].into_iter().filter(|side| side.len() > 3) {
                *side = vec![self.nodes.adopt(std::mem::take(side))];
            }
        }
        first.append(&mut second);
        first
    }
}

impl KdTree {
    /// `columns` has at least one column and one row.
    pub fn new(mut columns: Vec<Vec<f64>>) -> Self {
        let (mut rows, mut builder) = (Vec::from_iter(0..columns[0].len() as u32), Builder::default());
        let top = builder.grow(&mut columns.iter_mut().map(Vec::as_mut_slice).collect::<Vec<_>>(), &mut rows, 0, 0);
        builder.nodes.adopt(top);
        let mut points = Buffer::zeroed(columns.len() * rows.len() + LEAF);
        for leaf in builder.nodes.children.as_flattened().iter().filter(|child| child.size > 0) {
            let (start, size) = (leaf.at as usize, leaf.size as usize);
            for (values, column) in points.as_mut()[start * columns.len()..].chunks_mut(size).zip(&columns) {
                values.copy_from_slice(&column[start..][..size]);
            }
        }
        Self { nodes: builder.nodes, points: Numeric::shared(points), rows }
    }

    /// The columns that it was made from.
    #[cfg(feature = "serde")]
    pub fn columns(&self, width: usize) -> Vec<Vec<f64>> {
        let mut columns = vec![vec![0.0; self.rows.len()]; width];
        for leaf in self.nodes.children.as_flattened().iter().filter(|child| child.size > 0) {
            let (start, size) = (leaf.at as usize, leaf.size as usize);
            for (column, values) in columns.iter_mut().zip(self.points[start * width..].chunks(size)) {
                self.rows[start..].iter().zip(values).for_each(|(&row, &value)| column[row as usize] = value);
            }
        }
        columns
    }

    /// The least distance to each child of a node. Rounding is monotonic, so no point in a box is nearer.
    #[inline(always)]
    fn bounds<S: Quads>(&self, simd: S, distance: Distance, node: usize, query: &[f64]) -> [Quad<S>; FAN / 4] {
        let mut bounds = [simd.splat(0.0); FAN / 4];
        for (&value, [lows, highs]) in query.iter().zip(&self.nodes.boxes[node * query.len()..]) {
            let value = simd.splat(value);
            for (i, bound) in bounds.iter_mut().enumerate() {
                let inside = value.max(simd.quad(lows.as_chunks().0[i])).min(simd.quad(highs.as_chunks().0[i]));
                *bound = *bound + distance.parts(inside - value);
            }
        }
        bounds
    }

    /// Roughly where a query falls among the leaves. Queries in this order find their leaves in cache.
    pub fn place(&self, query: &[f64]) -> usize {
        let mut node = self.nodes.children.len() - 1;
        loop {
            let lane = with_quads!(simd => least(simd, self.bounds(simd, Distance::Manhattan, node, query), -1.0)).1;
            let child = self.nodes.children[node][lane];
            if child.size > 0 || child.at == 0 {
                return node;
            }
            node -= child.at as usize;
        }
    }

    pub fn search(&self, distance: Distance, query: &[f64], nearest: &mut Nearest) {
        self.visit(distance, self.nodes.children.len() - 1, query, nearest);
    }

    fn visit(&self, distance: Distance, node: usize, query: &[f64], nearest: &mut Nearest) {
        match distance {
            Distance::Euclidean => with_quads!(simd => self.visit_by(simd, Distance::Euclidean, node, query, nearest)),
            Distance::Manhattan => with_quads!(simd => self.visit_by(simd, Distance::Manhattan, node, query, nearest)),
        }
    }

    #[inline(always)]
    fn visit_by<S: Quads>(&self, simd: S, distance: Distance, node: usize, query: &[f64], nearest: &mut Nearest) {
        let (bounds, children) = (self.bounds(simd, distance, node, query), &self.nodes.children[node]);
        let (mut next, points) = (least(simd, bounds, -1.0), &*self.points);
        while next.0 < f64::INFINITY && next.0.to_bits() & !LANE_BITS <= nearest.limit.0.to_bits() {
            let (child, bound) = (children[next.1], bounds[next.1 / 4].values()[next.1 % 4]);
            next = least(simd, bounds, next.0);
            match child.size {
                _ if !nearest.admits((bound, child.lowest_row)) => {}
                0 => self.visit(distance, node - child.at as usize, query, nearest),
                _ => self.scan_leaf(simd, distance, (child, points), query, nearest),
            }
        }
    }

    #[inline(always)]
    fn scan_leaf<S: Quads>(
        &self,
        simd: S,
        distance: Distance,
        (leaf, points): (Child, &[f64]),
        query: &[f64],
        nearest: &mut Nearest,
    ) {
        let (start, points) = (leaf.at as usize, &points[leaf.at as usize * query.len()..]);
        prefetch(&self.rows, start);
        let mut sums = [simd.splat(0.0); LEAF / 4];
        for (j, &value) in query.iter().enumerate() {
            let (points, value) = (points[j * leaf.size as usize..][..LEAF].as_chunks().0, simd.splat(value));
            for (i, sum) in sums.iter_mut().enumerate() {
                *sum = *sum + distance.parts(simd.quad(points[i]) - value);
            }
        }
        let (mut close, limit) = (simd.splat(0.0), simd.splat(nearest.limit.0));
        for (i, sum) in sums.iter().enumerate() {
            let bit = |lane: usize| f64::from_bits(1 << (4 * i + lane));
            close = close | sum.at_most(limit) & simd.quad([bit(0), bit(1), bit(2), bit(3)]);
        }
        let [a, b, c, d] = close.values();
        let mut close = (a.to_bits() | b.to_bits() | c.to_bits() | d.to_bits()) & ((1 << leaf.size) - 1);
        while close != 0 {
            let lane = close.trailing_zeros() as usize % LEAF;
            nearest.offer((sums[lane / 4].values()[lane % 4], self.rows[start + lane]));
            close &= close - 1;
        }
    }
}

const LANE_BITS: u64 = FAN as u64 - 1;

/// The least key above `last` and its lane, or infinity. A key is a bound whose last bits hold its lane.
#[inline(always)]
fn least<S: Quads>(simd: S, bounds: [Quad<S>; FAN / 4], last: f64) -> (f64, usize) {
    let (infinity, rest) = (simd.splat(f64::INFINITY), simd.splat(f64::from_bits(!LANE_BITS)));
    let mut least = infinity;
    for (i, bound) in bounds.into_iter().enumerate() {
        let bits = |lane: usize| f64::from_bits((4 * i + lane) as u64);
        let keys = bound.min(simd.splat(f64::MAX)) & rest | simd.quad([bits(0), bits(1), bits(2), bits(3)]);
        least = least.min(keys.max(keys.at_most(simd.splat(last)) & infinity));
    }
    let [a, b, c, d] = least.values();
    let key = a.to_bits().min(b.to_bits()).min(c.to_bits().min(d.to_bits()));
    (f64::from_bits(key), (key & LANE_BITS) as usize)
}
