//! How a tree is serialised. Its checks keep the promises that unchecked walking rests on.

use super::{BY_LEVEL, Node, SLOT, Tree};
use crate::checked::{require, stored_as};
use crate::error::Result;

/// The fields of the nodes, a list each. A leaf has slot 0, and only splits are in `lefts`.
#[derive(serde::Serialize, serde::Deserialize)]
struct Nodes {
    numbers: Vec<f64>,
    slots: Vec<u32>,
    lefts: Vec<u32>,
    level_sets: Vec<u64>,
}

fn store(tree: &Tree) -> Nodes {
    let (numbers, slots) = tree.nodes.iter().map(|node| (node.number, node.slot)).unzip();
    let lefts = tree.nodes.iter().filter(|node| node.slot != 0).map(|node| node.left).collect();
    Nodes { numbers, slots, lefts, level_sets: tree.level_sets.clone() }
}

fn restore(Nodes { numbers, slots, lefts, level_sets }: Nodes) -> Result<Tree> {
    let count = numbers.len();
    require(count == slots.len() && count == 2 * lefts.len() + 1 && count <= u32::MAX as usize, "a tree")?;
    let (mut tree, mut depths, mut lefts) = (Tree::with_capacity(count), vec![None; count], lefts.into_iter());
    tree.nodes.clear();
    depths[0] = Some(0u32);
    for (own, (number, slot)) in numbers.into_iter().zip(slots).enumerate() {
        let left = if slot == 0 { own } else { lefts.next().unwrap_or(0) as usize };
        // Each node but the root has one parent, which comes before it.
        let is_free = |child: usize| child > own && depths.get(child) == Some(&None);
        let words = || {
            level_sets.get(number as usize).is_some_and(|&words| words < (level_sets.len() - number as usize) as u64)
        };
        let is_split = || slot & SLOT > 0 && is_free(left) && is_free(left + 1) && (slot & BY_LEVEL == 0 || words());
        require(depths[own].is_some() && (slot == 0 || is_split()), "a tree")?;
        let depth = depths[own].unwrap_or(0);
        if slot != 0 {
            depths[left..=left + 1].fill(Some(depth + 1));
        }
        (tree.depth, tree.last_slot) = (tree.depth.max(depth as usize), tree.last_slot.max((slot & SLOT) as usize));
        tree.nodes.push(Node { number, slot, left: left as u32 });
    }
    tree.level_sets = level_sets;
    tree.finish();
    Ok(tree)
}

stored_as!(Tree, Nodes, store, restore);
