//! How a tree is serialised. Its checks keep the promises that unchecked walking rests on.

use super::{BY_LEVEL, Node, SLOT, Tree};
use crate::checked::{require, stored_as};
use crate::error::Result;
use std::hint::select_unpredictable;

#[derive(serde::Serialize, serde::Deserialize)]
struct Nodes {
    /// 16 bytes for each node: its number, slot and left child, in little-endian order.
    #[serde(with = "serde_bytes")]
    nodes: Vec<u8>,
    level_sets: Vec<u64>,
}

fn store(tree: &Tree) -> Nodes {
    let bytes = |node: &Node| {
        (u128::from(node.number.to_bits()) | u128::from(node.slot) << 64 | u128::from(node.left) << 96).to_le_bytes()
    };
    Nodes { nodes: Vec::from_iter(tree.nodes.iter().map(bytes)).into_flattened(), level_sets: tree.level_sets.clone() }
}

fn restore(Nodes { nodes, level_sets }: Nodes) -> Result<Tree> {
    let count = nodes.len() / 16;
    require(nodes.len() % 32 == 16 && count <= u32::MAX as usize, "a tree")?;
    let node =
        |bits: u128| Node { number: f64::from_bits(bits as u64), slot: (bits >> 64) as u32, left: (bits >> 96) as u32 };
    let nodes = Vec::from_iter(nodes.as_chunks().0.iter().map(|&bytes| node(u128::from_le_bytes(bytes))));
    // Nodes 2k − 1 and 2k are pair k. If there are as many splits as pairs, and each pair has a parent before
    // it, they form a tree. Leaves write to a spare place, because a branch here would be unpredictable.
    let (spare, mut is_sound, mut splits, mut last_slot) = (count / 2 + 1, true, 0, 0);
    let mut depths = vec![0u32; spare + 1];
    for (own, &Node { number, slot, left }) in nodes.iter().enumerate() {
        let (is_split, left, depth) = (slot != 0, left as usize, depths[own.div_ceil(2)]);
        let has_children = (left > own) & (left % 2 == 1) & (left < count) & (slot & SLOT > 0);
        is_sound &= ((depth > 0) | (own == 0)) & select_unpredictable(is_split, has_children, left == own);
        if slot & BY_LEVEL != 0 {
            let start = number as usize;
            is_sound &= level_sets.get(start).is_some_and(|&words| words < (level_sets.len() - start) as u64);
        }
        depths[select_unpredictable(has_children, left.div_ceil(2), spare)] = depth + 1;
        (splits, last_slot) = (splits + usize::from(is_split), last_slot.max((slot & SLOT) as usize));
    }
    require(is_sound && splits == count / 2, "a tree")?;
    let depth = depths[..spare].iter().copied().max().unwrap_or(0) as usize;
    let mut tree = Tree { nodes, level_sets, depth, last_slot, exclusions: Vec::new(), ordered_values: Vec::new() };
    tree.finish();
    Ok(tree)
}

stored_as!(Tree, Nodes, store, restore);
