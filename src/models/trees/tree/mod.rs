//! One tree, stored for prediction without branches.

use crate::numeric::elementary::whole;

/// How a node divides its rows.
#[derive(Clone, Debug)]
pub(super) struct Split {
    pub feature: usize,
    pub rule: Rule,
    pub missing_right: bool,
}

#[derive(Clone, Debug)]
pub(super) enum Rule {
    /// Values above this go right.
    Above(f64),
    /// These levels go the other way from missing values, and all others go with those.
    Levels(Vec<u32>),
}

/// A threshold between two neighbouring values. Their midpoint may round up to the higher one.
pub(super) fn threshold_between(low: f64, high: f64) -> f64 {
    Some(low.midpoint(high)).filter(|&middle| middle < high).unwrap_or(low)
}

#[cfg(feature = "serde")]
mod stored;

#[derive(Clone, Copy, Debug)]
struct Node {
    /// A threshold, a leaf's value, or where a set of levels starts.
    number: f64,
    /// The place in a row that it reads, and two flags. A leaf reads place 0, which is always NaN.
    slot: u32,
    /// The left child, with the right one after it. A leaf is its own left child.
    left: u32,
}

const MISSING_RIGHT: u32 = 1 << 31;
const BY_LEVEL: u32 = 1 << 30;
const SLOT: u32 = BY_LEVEL - 1;
/// Rows that walk down together, so that their loads overlap.
pub(super) const LANES: usize = 16;

#[derive(Clone, Debug)]
pub(super) struct Tree {
    nodes: Vec<Node>,
    /// For each categorical split, its number of words and then a bit for each level.
    level_sets: Vec<u64>,
    pub depth: usize,
    /// The highest place that a split reads.
    pub last_slot: usize,
    /// For a small tree: each split with a bit for each leaf on its left, and the leaves from left to right.
    exclusions: Vec<(Node, u64)>,
    ordered_values: Vec<f64>,
}

impl Tree {
    /// A single leaf, node 0.
    pub fn with_capacity(nodes: usize) -> Self {
        let mut tree = Self {
            nodes: Vec::with_capacity(nodes),
            level_sets: Vec::new(),
            depth: 0,
            last_slot: 0,
            exclusions: Vec::new(),
            ordered_values: Vec::new(),
        };
        tree.nodes.push(Node { number: 0.0, slot: 0, left: 0 });
        tree
    }

    /// Turns the leaf `node` at `depth` into a split, and returns its left child.
    pub fn split(&mut self, node: usize, depth: usize, split: &Split) -> usize {
        let left = self.nodes.len() as u32;
        let (number, flag) = match &split.rule {
            Rule::Above(threshold) => (*threshold, 0),
            Rule::Levels(levels) => {
                let (start, words) =
                    (self.level_sets.len(), levels.iter().max().map_or(0, |&level| level as usize / 64 + 1));
                self.level_sets.push(words as u64);
                self.level_sets.resize(start + 1 + words, 0);
                levels.iter().for_each(|&level| self.level_sets[start + 1 + level as usize / 64] |= 1 << (level % 64));
                (start as f64, BY_LEVEL)
            }
        };
        self.nodes[node] = Node {
            number,
            slot: (split.feature as u32 + 1) | flag | if split.missing_right { MISSING_RIGHT } else { 0 },
            left,
        };
        self.nodes.extend([left, left + 1].map(|own| Node { number: 0.0, slot: 0, left: own }));
        self.last_slot = self.last_slot.max(split.feature + 1);
        self.depth = self.depth.max(depth + 1);
        left as usize
    }

    pub fn set_value(&mut self, leaf: usize, value: f64) {
        self.nodes[leaf].number = value;
    }

    pub fn leaves(&self) -> usize {
        self.nodes.len().div_ceil(2)
    }

    /// Prepares a tree for prediction once every leaf has its value.
    pub fn finish(&mut self) {
        self.nodes.shrink_to_fit();
        if self.leaves() <= 64 && self.level_sets.len() <= 4 * self.leaves() {
            self.list_leaves(0);
        }
    }

    /// Returns a bit for each leaf under `node`.
    fn list_leaves(&mut self, node: usize) -> u64 {
        let own = self.nodes[node];
        if own.left as usize == node {
            self.ordered_values.push(own.number);
            return 1 << (self.ordered_values.len() - 1);
        }
        let left = self.list_leaves(own.left as usize);
        self.exclusions.push((own, left));
        left | self.list_leaves(own.left as usize + 1)
    }

    /// Whether the split at `node` sends a row with some value right.
    #[inline(always)]
    pub fn rule(&self, node: usize) -> impl Fn(f64) -> bool {
        let Node { number, slot, .. } = self.nodes[node];
        let missing_right = slot & MISSING_RIGHT != 0;
        #[inline(always)]
        move |value| {
            if slot & BY_LEVEL == 0 {
                return (value > number) | (value.is_nan() & missing_right);
            }
            let (start, level) = (number as usize, value as usize);
            let is_listed = !value.is_nan()
                && ((level / 64) as u64) < self.level_sets[start]
                && self.level_sets[start + 1 + level / 64] >> (level % 64) & 1 == 1;
            is_listed != missing_right
        }
    }

    /// One step down for a row whose places `read` gives.
    #[inline(always)]
    pub fn step(&self, at: u32, read: impl Fn(usize) -> f64) -> u32 {
        let node = self.nodes[at as usize];
        node.left + u32::from(self.rule(at as usize)(read((node.slot & SLOT) as usize)))
    }

    #[inline(always)]
    pub fn value(&self, leaf: u32) -> f64 {
        self.nodes[leaf as usize].number
    }

    /// The values for [`LANES`] rows, given as one array for each place. Plain rows have no gaps and no levels.
    #[inline(always)]
    pub fn values(&self, places: &[[f64; LANES]], is_plain: bool) -> [f64; LANES] {
        if !self.ordered_values.is_empty() {
            self.exclude(places, is_plain)
        } else if is_plain {
            self.walk_plainly(places)
        } else {
            self.walk(
                #[inline(always)]
                |at, lane| self.step(at, |slot| places[slot][lane]),
            )
        }
    }

    #[inline(always)]
    fn walk(&self, step: impl Fn(u32, usize) -> u32) -> [f64; LANES] {
        let (mut at, mut values) = ([0; LANES], [0.0; LANES]);
        loop {
            for _ in 0..3 {
                for (lane, at) in at.iter_mut().enumerate() {
                    *at = step(*at, lane);
                }
            }
            let mut at_leaves = true;
            for &node in &at {
                at_leaves &= self.nodes[node as usize].left == node;
            }
            if at_leaves {
                break;
            }
        }
        values.iter_mut().zip(at).for_each(|(value, leaf)| *value = self.value(leaf));
        values
    }

    #[inline(always)]
    #[allow(unsafe_code, reason = "bounds checks slow the forest-predict benchmark")]
    fn walk_plainly(&self, places: &[[f64; LANES]]) -> [f64; LANES] {
        assert!(self.last_slot < places.len() && places[0].iter().all(|value| value.is_nan()));
        self.walk(
            #[inline(always)]
            |at, lane| {
                // SAFETY: `at` is 0 or a child, and `split` and loading make sure that both children
                // exist. A leaf compares with NaN, as asserted, and so stays where it is.
                let node = unsafe { self.nodes.get_unchecked(at as usize) };
                // SAFETY: `split` and loading keep every slot at most `last_slot`, which is in range as asserted.
                let values = unsafe { places.get_unchecked((node.slot & SLOT) as usize) };
                node.left + u32::from(values[lane] > node.number)
            },
        )
    }

    /// Tests every split on all rows with vector code. Each that goes right rules out the leaves on its
    /// left, and the first leaf that remains is the row's: Lucchese and others (2015), "QuickScorer".
    #[inline(always)]
    fn exclude(&self, places: &[[f64; LANES]], is_plain: bool) -> [f64; LANES] {
        let (mut excluded, mut values) = ([0u64; LANES], [0.0; LANES]);
        if is_plain {
            for &(Node { number, slot, .. }, leaves) in &self.exclusions {
                mark(&mut excluded, &places[(slot & SLOT) as usize], |value| leaves & mask(value > number));
            }
        }
        for &(Node { number, slot, .. }, leaves) in if is_plain { &[][..] } else { &self.exclusions } {
            let (place, if_missing) = (&places[(slot & SLOT) as usize], leaves & mask(slot & MISSING_RIGHT != 0));
            if slot & BY_LEVEL == 0 {
                mark(&mut excluded, place, |value| leaves & mask(value > number) | if_missing & mask(value.is_nan()));
                continue;
            }
            let (mut is_listed, start) = ([0; LANES], number as usize);
            for (word, &bits) in (0..).zip(&self.level_sets[start + 1..][..self.level_sets[start] as usize]) {
                // NaN gives a level far past any word.
                mark(&mut is_listed, place, |value| mask(whole(value) >> 6 == word) & bits >> (whole(value) & 63) & 1);
            }
            mark(&mut excluded, &is_listed, |is_listed| leaves & mask(is_listed == 1) ^ if_missing);
        }
        for (value, excluded) in values.iter_mut().zip(excluded) {
            *value = self.ordered_values[excluded.trailing_ones() as usize];
        }
        values
    }
}

#[inline(always)]
fn mask(is_set: bool) -> u64 {
    u64::from(is_set).wrapping_neg()
}

#[inline(always)]
fn mark<T: Copy>(marks: &mut [u64; LANES], values: &[T; LANES], bits: impl Fn(T) -> u64) {
    for lane in 0..LANES {
        marks[lane] |= bits(values[lane]);
    }
}
