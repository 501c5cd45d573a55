//! One tree, stored for prediction without branches.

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
}

impl Tree {
    /// A single leaf, node 0.
    pub fn with_capacity(nodes: usize) -> Self {
        let mut tree = Self { nodes: Vec::with_capacity(nodes), level_sets: Vec::new(), depth: 0 };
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
        self.depth = self.depth.max(depth + 1);
        left as usize
    }

    pub fn set_value(&mut self, leaf: usize, value: f64) {
        self.nodes[leaf].number = value;
    }

    pub fn leaves(&self) -> usize {
        self.nodes.len().div_ceil(2)
    }

    pub fn shrink(&mut self) {
        self.nodes.shrink_to_fit();
    }

    /// Whether the split at `node` sends a row with this value right.
    #[inline(always)]
    pub fn goes_right(&self, node: usize, value: f64) -> bool {
        let Node { number, slot, .. } = self.nodes[node];
        let missing_right = slot & MISSING_RIGHT != 0;
        if slot & BY_LEVEL == 0 {
            return (value > number) | (value.is_nan() & missing_right);
        }
        let (start, level) = (number as usize, value as usize);
        let is_listed = !value.is_nan()
            && ((level / 64) as u64) < self.level_sets[start]
            && self.level_sets[start + 1 + level / 64] >> (level % 64) & 1 == 1;
        is_listed != missing_right
    }

    /// One step down for a row whose places `read` gives. `PLAIN` rows have no gaps and no levels.
    #[inline(always)]
    pub fn step<const PLAIN: bool>(&self, at: u32, read: impl Fn(usize) -> f64) -> u32 {
        let node = self.nodes[at as usize];
        let value = read((node.slot & SLOT) as usize);
        node.left + u32::from(if PLAIN { value > node.number } else { self.goes_right(at as usize, value) })
    }

    #[inline(always)]
    pub fn value(&self, leaf: u32) -> f64 {
        self.nodes[leaf as usize].number
    }

    /// The values for [`LANES`] rows, given as one array for each place.
    #[inline(always)]
    pub fn walk<const PLAIN: bool>(&self, places: &[[f64; LANES]]) -> [f64; LANES] {
        let mut at = [0; LANES];
        for _ in 0..self.depth {
            let mut moved = 0;
            for lane in 0..LANES {
                let next = self.step::<PLAIN>(at[lane], |slot| places[slot][lane]);
                moved |= next ^ at[lane];
                at[lane] = next;
            }
            if moved == 0 {
                break;
            }
        }
        at.map(|leaf| self.value(leaf))
    }
}
