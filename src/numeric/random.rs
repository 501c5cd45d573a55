//! Seeded sampling that stays the same between releases.

use rand::{Rng, SeedableRng};

/// rand promises that this generator's output will not change, unlike `StdRng`'s.
pub(crate) type Generator = rand::rngs::Xoshiro256PlusPlus;

pub(crate) fn generator(seed: u64) -> Generator {
    Generator::seed_from_u64(seed)
}

/// Marks `chosen` of `rows` rows, each subset being equally likely (Knuth's selection sampling).
pub(crate) fn choose(rows: usize, chosen: usize, seed: u64) -> Vec<bool> {
    let mut generator = generator(seed);
    let mut wanted = chosen;
    (1..=rows)
        .rev()
        .map(|left| {
            let take = below(&mut generator, left) < wanted;
            wanted -= usize::from(take);
            take
        })
        .collect()
}

/// The numbers below `rows` in a random order (Fisher and Yates).
pub(crate) fn permutation(rows: usize, seed: u64) -> Vec<usize> {
    let (mut generator, mut order) = (generator(seed), Vec::from_iter(0..rows));
    for last in 1..rows {
        order.swap(last, below(&mut generator, last + 1));
    }
    order
}

/// A number below `bound`, by Lemire's multiplication, whose bias is under `bound` in 2⁶⁴.
///
/// It uses raw output only, because rand's ranges and shuffles have changed between versions.
#[inline]
pub(crate) fn below(generator: &mut Generator, bound: usize) -> usize {
    ((u128::from(generator.next_u64()) * bound as u128) >> 64) as usize
}

/// A number from 0 up to 1.
#[inline]
pub(crate) fn unit(generator: &mut Generator) -> f64 {
    (generator.next_u64() >> 11) as f64 / (1u64 << 53) as f64
}

/// At most `size` of `items`, drawn at random and left in their order.
pub(crate) fn sample<T: Copy>(items: &[T], size: usize, seed: u64) -> Vec<T> {
    if size >= items.len() {
        return items.to_vec();
    }
    items
        .iter()
        .zip(choose(items.len(), size, seed))
        .filter_map(|(&item, is_chosen)| is_chosen.then_some(item))
        .collect()
}

/// The positions of at most `size` of `rows` rows, always the same ones.
pub(crate) fn some_rows(rows: usize, size: usize) -> Vec<usize> {
    sample(&Vec::from_iter(0..rows), size, 0)
}
