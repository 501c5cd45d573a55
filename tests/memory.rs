//! What fits and predictions allocate. One test, in a binary of its own, so nothing else is counted.

use residua::prelude::*;

#[global_allocator]
static ALLOCATOR: peak_alloc::PeakAlloc = peak_alloc::PeakAlloc;

fn peak_bytes<T>(work: impl Fn() -> residua::Result<T>) -> usize {
    // The first run starts the threads and their buffers.
    work().unwrap();
    ALLOCATOR.reset_peak_usage();
    let before = ALLOCATOR.current_usage();
    work().unwrap();
    ALLOCATOR.peak_usage() - before
}

#[test]
fn fits_copy_no_table_and_one_row_allocates_nothing() {
    const ROWS: usize = 400_000;
    let column = ROWS * size_of::<f64>();
    rayon::ThreadPoolBuilder::new().num_threads(2).build_global().unwrap();
    let data = residua::datasets::linear(ROWS, 1.0, &[1.0; 20], 1.0, 1).unwrap();
    let aliased = data.features().with_column("copy", data.features().columns()[0].clone()).unwrap();
    for data in [&data, &data.with_features(aliased).unwrap(), &data.with_weights(vec![2.0; ROWS]).unwrap()] {
        assert!(peak_bytes(|| LinearRegression::new().fit(data)) < column / 4);
    }
    assert!(peak_bytes(|| PolynomialRegression::new(8).fit(&data.select(["x0"])?)) < column / 4);

    // Shallow trees, so that what is counted is the work and not the model.
    let input = 21 * column;
    assert!(peak_bytes(|| RandomForest::new().trees(2).max_depth(2).fit(&data)) < 3 * input / 2);
    assert!(peak_bytes(|| GradientBoosting::new().trees(2).fit(&data)) < 3 * input / 2);

    let few = data.take(&Vec::from_iter(0..100)).unwrap();
    for model in [RandomForest::new().boxed(), GradientBoosting::new().boxed(), Knn::new(3).boxed()]
        .map(|regressor| regressor.fit(&few.select(["x0"]).unwrap()).unwrap())
    {
        assert_eq!(peak_bytes(|| model.predict_row(&[0.5])), 0);
    }
    let model = LinearRegression::new().fit(&data).unwrap();
    assert_eq!(peak_bytes(|| model.predict_row(&[0.5; 20])), 0);
}
