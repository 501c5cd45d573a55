//! `peers` lists the workloads. `peers NAME` times one, and `peers NAME FILE` writes its input.
//! `peers survey FILE [CALL ...]` times the calls of the survey.
//! `peers automl TRAIN TEST SECONDS SEED` prints the test RMSE and the time of `AutoMl` on the column `y`.

#[path = "../../workloads/mod.rs"]
mod workloads;

mod survey;

use linfa::traits::Fit;
use ndarray::{Array1, Array2};
use rayon::prelude::*;
use residua::data::CsvOptions;
use residua::prelude::*;
use residua::{Error, Result};
use std::io::Write;
use std::time::{Duration, Instant};
use workloads::{Call, available};

/// Prints the median seconds of a call, over `budget`, and its result. The first call is not counted.
fn time_for(budget: Duration, name: &str, call: &dyn Fn() -> Result<f64>) -> Result<()> {
    let start = Instant::now();
    let result = call()?;
    // Reading the clock takes as long as the quickest calls.
    let batch = if start.elapsed() < Duration::from_micros(10) { 100 } else { 1 };
    let (start, mut times) = (Instant::now(), Vec::new());
    while times.is_empty() || start.elapsed() < budget {
        let start = Instant::now();
        (0..batch).try_for_each(|_| std::hint::black_box(call()).map(drop))?;
        times.push(start.elapsed().as_secs_f64() / f64::from(batch));
    }
    times.sort_by(f64::total_cmp);
    println!("{name}\t{:e}\t{result:e}", times[(times.len() - 1) / 2]);
    Ok(())
}

fn time(name: &str, call: &Call) -> Result<()> {
    time_for(Duration::from_secs(1), name, call)
}

fn linfa_least_squares(data: &Dataset) -> Result<Call> {
    let matrix = data.features().to_matrix()?;
    let records = Array2::from_shape_fn(matrix.shape(), |index| matrix[index]);
    let data = linfa::Dataset::new(records, Array1::from(data.target().to_vec()));
    Ok(Box::new(move || Ok(linfa_linear::LinearRegression::new().fit(&data).map_err(Error::other)?.params()[0])))
}

fn kiddo_neighbors<const K: usize>(data: &Dataset, rows: usize) -> Result<Call> {
    let (matrix, target) = (data.features().to_matrix()?, data.target().to_vec());
    let points: Vec<[f64; K]> = (0..matrix.nrows()).map(|i| std::array::from_fn(|j| matrix[(i, j)])).collect();
    Ok(Box::new(move || {
        let tree = kiddo::ImmutableKdTree::<f64, K>::new_from_slice(&points[..rows]);
        let five = std::num::NonZero::new(5).expect("5 is not 0");
        let mean = |query| {
            tree.nearest_n::<kiddo::SquaredEuclidean>(query, five)
                .iter()
                .map(|near| target[near.item as usize])
                .sum::<f64>()
                / 5.0
        };
        Ok(points[rows..].par_iter().map(mean).collect::<Vec<f64>>()[0])
    }))
}

/// Writes the row count, then each feature and the target, all as little-endian `f64`.
fn export(data: &Dataset, path: &str) -> Result<()> {
    let mut file = std::io::BufWriter::new(std::fs::File::create(path).map_err(Error::other)?);
    for value in [data.n_rows() as f64].iter().chain(&data.features().to_matrix()?).chain(data.target()) {
        file.write_all(&value.to_le_bytes()).map_err(Error::other)?;
    }
    file.flush().map_err(Error::other)
}

fn automl(train: &str, test: &str, seconds: &str, seed: &str) -> Result<()> {
    let train = Table::from_csv(train)?.with_target("y")?;
    let text = train.features().iter().filter(|(_, column)| column.as_categorical().is_some());
    let test = CsvOptions::new().categorical(text.map(|(name, _)| name)).read_path(test)?.with_target("y")?;
    let (budget, start) = (Duration::from_secs_f64(seconds.parse().map_err(Error::other)?), Instant::now());
    let model = AutoMl::new().time_budget(budget).seed(seed.parse().map_err(Error::other)?).fit(&train)?;
    let seconds = start.elapsed().as_secs_f64();
    println!("{} {seconds}", Metric::Rmse.score(&test, &model.predict(test.features())?)?);
    for trial in model.trials() {
        eprintln!("{:.2?} {} rows, {}: {:?}", trial.elapsed, trial.rows, trial.name, trial.score);
    }
    eprintln!("{model}");
    Ok(())
}

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let Some(name) = arguments.first() else {
        available().for_each(|workload| println!("{}", workload.name));
        return Ok(());
    };
    if let ("automl", [_, train, test, seconds, seed]) = (name.as_str(), &arguments[..]) {
        return automl(train, test, seconds, seed);
    }
    if let ("survey", [_, path, chosen @ ..]) = (name.as_str(), &arguments[..]) {
        return survey::run(path, &|name, call| match chosen.is_empty() || chosen.iter().any(|own| own == name) {
            true => time_for(Duration::from_millis(200), name, call),
            false => Ok(()),
        });
    }
    let workload =
        available().find(|workload| workload.name == name).ok_or_else(|| Error::other("no such workload"))?;
    let data = (workload.input)()?;
    if let Some(path) = arguments.get(1) {
        return export(&data, path);
    }
    time("residua", &(workload.prepare)(data.clone())?)?;
    match workload.name {
        "ols-small" | "ols-medium" | "ols-tall" => time("linfa", &linfa_least_squares(&data)?),
        "knn-3d" => time("kiddo", &kiddo_neighbors::<3>(&data, 1_000_000)?),
        "knn-8d" => time("kiddo", &kiddo_neighbors::<8>(&data, 200_000)?),
        _ => Ok(()),
    }
}
