//! `cargo bench -- NAME` times the workloads whose name contains `NAME`.

mod workloads;

use criterion::Criterion;
use std::cell::LazyCell;

fn main() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    for workload in workloads::available() {
        // Inputs take seconds to make, so only those of the chosen workloads are made.
        let call = LazyCell::new(|| (workload.input)().and_then(workload.prepare).expect("the workload is valid"));
        criterion.bench_function(workload.name, |bencher| {
            let call = &*call;
            bencher.iter(|| call().expect("the workload is valid"));
        });
    }
    criterion.final_summary();
}
