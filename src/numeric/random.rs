//! Seeded sampling that stays the same between releases.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};

/// rand promises that this generator's output will not change, unlike `StdRng`'s.
pub(crate) fn generator(seed: u64) -> Xoshiro256PlusPlus {
    Xoshiro256PlusPlus::seed_from_u64(seed)
}

/// Marks `chosen` of `rows` rows, each subset being equally likely (Knuth's selection sampling).
///
/// It uses raw output only, because rand's ranges and shuffles have changed between versions.
pub(crate) fn choose(rows: usize, chosen: usize, seed: u64) -> Vec<bool> {
    let mut generator = generator(seed);
    let mut wanted = chosen as u128;
    (1..=rows as u128)
        .rev()
        .map(|left| {
            let take = (u128::from(generator.next_u64()) * left) >> 64 < wanted;
            wanted -= u128::from(take);
            take
        })
        .collect()
}
