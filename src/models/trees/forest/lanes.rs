//! A node's rows in the order of each numeric feature, kept through every split.
//!
//! Several orders lie side by side, so one loop serves them all with vector code. They hold positions
//! within the node, so a small node reads only a small stretch of memory.

use crate::models::trees::inputs::Feature;
use crate::numeric::order::ascending;
use crate::numeric::reduce::map_values;
use crate::numeric::simd::vectorized;

pub(super) const LANES: usize = 4;
/// On an entry, marks a value unlike the one before it. On a move, marks a row that goes right.
pub(super) const FLAG: u32 = 1 << 31;
/// The move of a row that a tree does not see.
pub(super) const ABSENT: u32 = u32::MAX;

pub(super) type Entries = [u32; LANES];

/// The rows in ascending order with the missing ones last, flagged where the value changes.
pub(super) fn flagged_order(values: &[f64]) -> Vec<u32> {
    let values = map_values(values, |value| if value.is_nan() { f64::INFINITY } else { value });
    let mut previous = f64::NAN;
    let entry =
        |row: usize| row as u32 | (FLAG * u32::from(std::mem::replace(&mut previous, values[row]) != values[row]));
    ascending(&values).into_iter().map(entry).collect()
}

/// One order of a feature. A feature with gaps has two, so that its missing values are tried on each side.
#[derive(Clone, Copy)]
pub(super) struct Lane {
    pub feature: usize,
    pub missing_first: bool,
}

impl Lane {
    pub fn all_of(feature: usize, own: &Feature<'_>) -> impl Iterator<Item = Self> + use<> {
        let count = if own.levels.is_some() { 0 } else { 1 + usize::from(own.has_gaps) };
        [false, true].into_iter().take(count).map(move |missing_first| Self { feature, missing_first })
    }

    /// Writes the positions of the rows that are present into one lane of `list`, which has an entry to spare.
    pub fn fill(self, values: &[f64], order: &[u32], positions: &[u32], list: &mut [Entries], lane: usize) {
        let is_present = |&entry: &u32| !self.missing_first || !values[(entry & !FLAG) as usize].is_nan();
        let (present, missing) = order.split_at(order.partition_point(is_present));
        let (mut count, mut pending) = (0, 0);
        for run in missing.chunks(8).chain(present.chunks(8)) {
            let mut found = [ABSENT; 8];
            found.iter_mut().zip(run).for_each(|(found, entry)| *found = positions[(entry & !FLAG) as usize]);
            for (entry, position) in run.iter().zip(found) {
                pending |= entry & FLAG;
                list[count][lane] = position | pending;
                count += usize::from(position != ABSENT);
                pending &= FLAG * u32::from(position == ABSENT);
            }
        }
    }
}

/// Divides a node's `list` between its children. `moves` has each row's side and its position there.
pub(super) fn divide(list: &mut [Entries], spare: &mut [Entries], moves: &[u32], middle: usize) {
    const RUN: usize = 32;
    let spare = &mut spare[..list.len()];
    vectorized(
        #[inline(always)]
        || {
            let (mut next_left, mut next_right) = (std::array::from_fn(|lane| lane as u32), [0; LANES]);
            let next_left: &mut Entries = &mut next_left;
            (0..LANES).for_each(|lane| next_right[lane] = (middle * LANES + lane) as u32);
            let (mut pending_left, mut pending_right) = ([0; LANES], [0; LANES]);
            let (mut places, cells) = ([[0; LANES]; RUN], spare.as_flattened_mut());
            // A load may have to wait for the address of any store before it, so addresses are found first.
            for run in list.chunks_mut(RUN) {
                for (entries, places) in run.iter_mut().zip(&mut places) {
                    let moved = entries.map(|entry| moves[(entry & !FLAG) as usize]);
                    for lane in 0..LANES {
                        let (right, flag) = ((moved[lane] as i32 >> 31) as u32, entries[lane] & FLAG);
                        let (for_left, for_right) = (pending_left[lane] | flag, pending_right[lane] | flag);
                        entries[lane] = moved[lane] & !FLAG | for_left & !right | for_right & right;
                        (pending_left[lane], pending_right[lane]) = (for_left & right, for_right & !right);
                        places[lane] = next_left[lane] & !right | next_right[lane] & right;
                        next_left[lane] += LANES as u32 & !right;
                        next_right[lane] += LANES as u32 & right;
                    }
                }
                for (&entries, &places) in run.iter().zip(&places) {
                    (0..LANES).for_each(|lane| cells[places[lane] as usize] = entries[lane]);
                }
            }
        },
    );
    list.copy_from_slice(spare);
}

/// One order of `rows`, made afresh from the rank of each training row.
pub(super) fn sort_by_rank(rows: &[u32], ranks: &[u32], keys: &mut Vec<u64>, sorted: &mut Vec<[u32; 1]>) {
    keys.clear();
    keys.extend(rows.iter().zip(0..).map(|(&row, position)| u64::from(ranks[row as usize]) << 32 | position));
    keys.sort_unstable();
    let mut previous = u64::MAX;
    let entry =
        |&key: &u64| [key as u32 | (FLAG * u32::from(std::mem::replace(&mut previous, key >> 32) != key >> 32))];
    sorted.clear();
    sorted.extend(keys.iter().map(entry));
}

/// Divides what a node holds for each row between its children, as [`divide`] does its lists.
#[inline(always)]
pub(super) fn scatter<T: Copy>(items: &mut [T], spare: &mut [T], moves: &[u32], middle: usize) {
    for (&item, &to) in items.iter().zip(moves) {
        spare[(to & !FLAG) as usize + middle * (to >> 31) as usize] = item;
    }
    items.copy_from_slice(&spare[..items.len()]);
}
