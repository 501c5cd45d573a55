//! Prints how often each planted fault is named: `cargo bench --bench planted_faults [-- SEED]`.

#[path = "../tests/suite/planted/cases.rs"]
mod cases;

use cases::{Case, FAULTS, HEALTHY, NEGLIGIBLE, OTHER_SHAPES, Rates};

/// Rows, and replicates at that size.
const SIZES: [(usize, usize); 4] = [(50, 4000), (200, 2000), (2000, 300), (50_000, 20)];

fn percent(share: f64) -> String {
    format!("{:.1}", 100.0 * share)
}

fn table(
    title: &str,
    cases: &[Case],
    sizes: &[(usize, usize)],
    seed: u64,
    cell: fn(Rates) -> String,
) -> Vec<Vec<Rates>> {
    let header: Vec<String> = sizes.iter().map(|(rows, _)| format!("{rows} rows")).collect();
    println!("\n| {title} | {} |\n|---{}|", header.join(" | "), "|---".repeat(sizes.len()));
    let row = |case: &Case| {
        let rates: Vec<Rates> =
            sizes.iter().map(|&(rows, replicates)| case.score(&case.reported(rows, replicates, seed))).collect();
        println!("| {} | {} |", case.name, rates.iter().map(|&rates| cell(rates)).collect::<Vec<_>>().join(" | "));
        rates
    };
    cases.iter().map(row).collect()
}

fn main() {
    let seed = std::env::args().find_map(|argument| argument.parse().ok()).unwrap_or(0);
    let alarms = |rates: Rates| percent(1.0 - rates.exact);
    let named = |rates: Rates| format!("{} ({})", percent(rates.exact), percent(rates.power));
    table("False alarms, %", HEALTHY, &SIZES, seed, alarms);
    table("False alarms, %", NEGLIGIBLE, &[(50_000, 100)], seed, alarms);
    let rates = table("Exact (found), %", FAULTS, &SIZES, seed, named);
    let mean = |size: usize| percent(rates.iter().map(|rates| rates[size].exact).sum::<f64>() / rates.len() as f64);
    println!("| **mean** | {} |", (0..SIZES.len()).map(mean).collect::<Vec<_>>().join(" | "));
    table("Exact (found), %", OTHER_SHAPES, &SIZES, seed, named);
}
