//! Streams 100,000,000 generated rows of 20 features through one accumulator and through four shards.

use residua::prelude::*;
use residua::stream::LeastSquaresSums;
use std::time::{Duration, Instant};

#[global_allocator]
static ALLOCATOR: peak_alloc::PeakAlloc = peak_alloc::PeakAlloc;

fn main() -> residua::Result<()> {
    let slopes = Vec::from_iter((1..=20).map(f64::from));
    let (mut whole, mut shards, mut adding) =
        (LeastSquaresSums::new(), vec![LeastSquaresSums::new(); 4], Duration::ZERO);
    for seed in 0..2000 {
        let batch = residua::datasets::linear(50_000, 1e9, &slopes, 1.0, seed)?;
        let start = Instant::now();
        whole.add(&batch)?;
        adding += start.elapsed();
        shards[seed as usize % 4].add(&batch)?;
    }
    let mut merged = LeastSquaresSums::new();
    shards.iter().try_for_each(|shard| merged.merge(shard))?;
    let summary = whole.fit(&LinearRegression::new())?.summary();
    approx::assert_relative_eq!(merged.fit(&LinearRegression::new())?.summary(), summary, max_relative = 1e-14);
    let error =
        summary.terms[1..].iter().zip(slopes).map(|(term, slope)| (term.estimate - slope).abs()).fold(0.0, f64::max);
    let peak = ALLOCATOR.peak_usage_as_mb();
    println!("{} rows added in {adding:.1?}, at most {peak:.0} MB of heap; slopes within {error:.1e}", summary.rows);
    assert!(peak < 100.0 && error < 5e-4);
    Ok(())
}
