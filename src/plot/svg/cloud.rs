//! Many points, drawn as a bounded number of dots.

use super::canvas::{HEIGHT, WIDTH};
use std::fmt::Write;

/// The side, in pixels, of a cell that gets one dot. Dots are wider, so every point lies under one.
const CELL: f64 = 3.0;
/// From sparse to dense.
pub(super) const SHADES: [&str; 6] = ["#74a9cf", "#4e93c3", "#2b7bb2", "#0f6199", "#06487a", "#022c52"];

/// For each shade, a path of dots. A dot stands at the first point in its cell, and is darker the more
/// points lie around it.
pub(super) fn dots(pixels: impl Iterator<Item = (f64, f64)>) -> [String; SHADES.len()] {
    let (columns, rows) = ((WIDTH / CELL) as usize + 3, (HEIGHT / CELL) as usize + 3);
    let mut cells = vec![(0u32, 0u16, 0u16); columns * rows];
    for (x, y) in pixels.filter(|(x, y)| (0.0..WIDTH).contains(x) && (0.0..HEIGHT).contains(y)) {
        let cell = &mut cells[((y / CELL) as u16 as usize + 1) * columns + (x / CELL) as u16 as usize + 1];
        if cell.0 == 0 {
            (cell.1, cell.2) = (x.round() as u16, y.round() as u16);
        }
        cell.0 = cell.0.saturating_add(1);
    }
    let around = |at: usize| {
        [at - columns, at, at + columns]
            .iter()
            .flat_map(|&at| &cells[at - 1..=at + 1])
            .map(|cell| f64::from(cell.0))
            .sum::<f64>()
    };
    let filled = Vec::from_iter((0..cells.len()).filter(|&at| cells[at].0 > 0).map(|at| (cells[at], around(at))));
    let densest = filled.iter().map(|own| own.1).fold(16.0, f64::max);
    let (mut paths, mut last) = ([const { String::new() }; SHADES.len()], [(0, 0); SHADES.len()]);
    for ((_, x, y), count) in filled {
        let (shade, at) =
            ((count.ln() / densest.ln() * (SHADES.len() as f64 - 0.5)) as usize, (i32::from(x), i32::from(y)));
        _ = write!(paths[shade], "m{} {}h0", at.0 - last[shade].0, at.1 - last[shade].1);
        last[shade] = at;
    }
    paths
}
