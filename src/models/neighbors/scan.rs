//! A blocked scan for Euclidean neighbours in many dimensions, where a tree prunes nothing.
//!
//! Inner products of 16-bit copies give a lower bound on every distance, and only the rows that it
//! cannot rule out are measured exactly.

use super::nearest::{Distance, Nearest};
use crate::numeric::moments::Moments;
use crate::numeric::quad::with_quads;
use crate::numeric::reduce::{blocks, map_each};
use bytemuck::cast;

/// Training rows and queries whose products fill the registers.
const TILE: usize = 16;
const QUERIES: usize = 5;
/// The length of a point in whole numbers, which keeps inner products within 32 bits.
const LENGTH: f64 = 32_000.0;

/// A centred point as `scale` times whole numbers, two columns to a word.
struct Coarse {
    words: Vec<i32>,
    scale: f32,
    /// Its squared length, less all that rounding can add to its share of a distance.
    square: f64,
}

impl Coarse {
    fn new(point: &[f64], centre: &[f64]) -> Self {
        let square: f64 = point.iter().zip(centre).map(|(value, centre)| (value - centre).powi(2)).sum();
        let (scale, blur) = (square.sqrt() / LENGTH, 0.5 * (point.len() as f64).sqrt() / LENGTH);
        let whole = |j: usize| point.get(j).map_or(0, |value| ((value - centre[j]) / scale + 32_768.5) as u16 ^ 0x8000);
        let word = |j: usize| if square > 1e-40 { cast([whole(j), whole(j + 1)]) } else { 0 };
        let error = blur * (2.0 + blur) + 16.0 * f64::from(f32::EPSILON);
        Self {
            words: (0..point.len()).step_by(2).map(word).collect(),
            scale: scale as f32,
            square: (1.0 - error) * square - 1e-30,
        }
    }
}

#[derive(Clone, Debug)]
struct Tile {
    words: Vec<[i32; TILE]>,
    scales: [f32; TILE],
    squares: [f32; TILE],
}

#[derive(Clone, Debug)]
pub(super) struct Scan {
    /// Row after row.
    points: Vec<f64>,
    centre: Vec<f64>,
    tiles: Vec<Tile>,
}

/// Adds the products of the two halves of each word of `a` and `b` to `sums`.
trait Multiply: Copy {
    fn add_products(self, sums: [i32; 8], a: [i32; 8], b: i32) -> [i32; 8];
}

impl Multiply for pulp::Scalar256b {
    #[inline(always)]
    fn add_products(self, mut sums: [i32; 8], a: [i32; 8], b: i32) -> [i32; 8] {
        for (sum, a) in sums.iter_mut().zip(a) {
            *sum += (a >> 16) * (b >> 16) + i32::from(a as i16) * i32::from(b as i16);
        }
        sums
    }
}

#[cfg(target_arch = "x86_64")]
impl Multiply for pulp::x86::V3 {
    #[inline(always)]
    fn add_products(self, sums: [i32; 8], a: [i32; 8], b: i32) -> [i32; 8] {
        cast(self.wrapping_add_i32x8(cast(sums), self.multiply_wrapping_add_adjacent_i16x16(cast(a), cast([b; 8]))))
    }
}

impl Scan {
    pub fn new(columns: &[Vec<f64>]) -> Self {
        let (width, rows) = (columns.len(), columns[0].len());
        let centre: Vec<f64> = columns.iter().map(|column| Moments::of(column).mean()).collect();
        let mut points = Vec::with_capacity(rows * width);
        (0..rows).for_each(|row| points.extend(columns.iter().map(|column| column[row])));
        let tiles = map_each(&Vec::from_iter(points.chunks(TILE * width)), TILE * width, |points| {
            let (words, squares) = (vec![[0; TILE]; width.div_ceil(2)], [f32::INFINITY; TILE]);
            let mut tile = Tile { words, scales: [0.0; TILE], squares };
            for (lane, point) in points.chunks(width).map(|point| Coarse::new(point, &centre)).enumerate() {
                tile.words.iter_mut().zip(point.words).for_each(|(words, word)| words[lane] = word);
                (tile.scales[lane], tile.squares[lane]) = (point.scale, point.square as f32);
            }
            tile
        });
        Self { points, centre, tiles }
    }

    /// The columns that it was made from.
    #[cfg(feature = "serde")]
    pub fn columns(&self, width: usize) -> Vec<Vec<f64>> {
        (0..width).map(|j| self.points.chunks(width).map(|point| point[j]).collect()).collect()
    }

    /// Searches for each of `queries`, which lie row after row.
    pub fn search(&self, queries: &[f64], nearest: &mut [Nearest]) {
        with_quads!(simd => self.search_with(simd, queries, nearest));
    }

    #[inline(always)]
    fn search_with(&self, simd: impl Multiply, queries: &[f64], nearest: &mut [Nearest]) {
        let width = self.centre.len();
        let queries: Vec<_> = queries.chunks(width).map(|query| (query, Coarse::new(query, &self.centre))).collect();
        // A block of tiles stays in the fastest cache while all the queries pass over it.
        for tiles in blocks(0..self.tiles.len(), 512usize.div_ceil(width)) {
            let ((groups, others), (of_groups, of_others)) = (queries.as_chunks(), nearest.as_chunks_mut());
            for (queries, nearest) in groups.iter().zip(of_groups) {
                self.screen::<QUERIES>(simd, tiles.clone(), queries, nearest);
            }
            for (query, nearest) in others.iter().zip(of_others) {
                self.screen(simd, tiles.clone(), std::array::from_ref(query), std::array::from_mut(nearest));
            }
        }
    }

    #[inline(always)]
    fn screen<const Q: usize>(
        &self,
        simd: impl Multiply,
        tiles: std::ops::Range<usize>,
        queries: &[(&[f64], Coarse); Q],
        nearest: &mut [Nearest; Q],
    ) {
        let length = self.centre.len().div_ceil(2);
        let words: [&[i32]; Q] = std::array::from_fn(|q| &queries[q].1.words[..length]);
        let mut limits: [f32; Q] = std::array::from_fn(|q| limit(&queries[q].1, &nearest[q]));
        for (position, tile) in tiles.clone().zip(&self.tiles[tiles]) {
            let mut sums = [[[0; 8]; 2]; Q];
            for (j, points) in tile.words[..length].iter().enumerate() {
                let [first, second]: [[i32; 8]; 2] = cast(*points);
                for (sums, words) in sums.iter_mut().zip(words) {
                    *sums = [simd.add_products(sums[0], first, words[j]), simd.add_products(sums[1], second, words[j])];
                }
            }
            for q in 0..Q {
                let (sums, factor): ([i32; TILE], _) = (cast(sums[q]), -2.0 * queries[q].1.scale);
                let (mut bounds, mut all_out) = ([0.0; TILE], true);
                for lane in 0..TILE {
                    bounds[lane] = sums[lane] as f32 * tile.scales[lane] * factor + tile.squares[lane];
                    all_out &= bounds[lane] > limits[q];
                }
                if !all_out {
                    limits[q] = self.measure(position * TILE, bounds, &queries[q], &mut nearest[q]);
                }
            }
        }
    }

    /// Offers the rows of a tile that their bounds do not rule out, and returns the new limit.
    #[inline(never)]
    fn measure(&self, first: usize, bounds: [f32; TILE], query: &(&[f64], Coarse), nearest: &mut Nearest) -> f32 {
        let mut most = limit(&query.1, nearest);
        for ((row, bound), point) in
            (first..).zip(bounds).zip(self.points[first * query.0.len()..].chunks(query.0.len()))
        {
            if bound > most {
                continue;
            }
            let parts = point.iter().zip(query.0).map(|(point, value)| Distance::Euclidean.part(point - value));
            nearest.offer((parts.sum(), row as u32));
            most = limit(&query.1, nearest);
        }
        most
    }
}

/// The bound above which a row is ruled out. A query too large for `f32` rules nothing out.
#[inline(always)]
fn limit(query: &Coarse, nearest: &Nearest) -> f32 {
    if query.square < 1e30 { ((nearest.limit.0 - query.square) as f32).next_up() } else { f32::NAN }
}
