//! An invented housing market.

use crate::data::{Column, Table};
use crate::error::Result;
use crate::numeric::random::{generator, unit};
use rand::RngExt;
use rand_distr::StandardNormal;

/// Each district's name, its share of the houses, and what it adds to the logarithm of the price.
const DISTRICTS: [(&str, f64, f64); 7] = [
    ("centre", 0.25, 0.35),
    ("harbour", 0.15, 0.2),
    ("north", 0.3, 0.0),
    ("south", 0.2, -0.1),
    ("mill", 0.09, -0.3),
    ("island", 0.006, 0.5),
    ("airport", 0.004, -0.4),
];

/// Invented houses with `area`, `rooms`, `year`, `lot`, `district` and `price`. None is real.
///
/// It has the usual troubles: a skewed price, curves, rare districts, a few outliers, and gaps in `lot`.
///
/// # Errors
/// If `rows` is past the limit of the generators.
pub fn synthetic_housing(rows: usize, seed: u64) -> Result<Table> {
    super::check_size(rows, 12)?;
    let mut random = generator(seed);
    let house = |_| {
        let [size, layout, land, noise] = [(); 4].map(|()| random.sample::<f64, _>(StandardNormal));
        let [age, mut place, gap, luck] = [(); 4].map(|()| unit(&mut random));
        let is_here = |district: &&(&str, f64, f64)| {
            place -= district.1;
            place < 0.0
        };
        let (district, _, premium) = *DISTRICTS.iter().find(is_here).unwrap_or(&DISTRICTS[0]);
        let (area, lot) = (110.0 * libm::exp(0.35 * size), 500.0 * libm::exp(0.3 * size + 0.5 * land));
        let bargain = if luck < 0.005 { -0.8 } else { 0.0 };
        let worth = 0.28 * size + 0.05 * land + 0.9 * (age - 0.7).powi(2) + premium + 0.1 * noise + bargain;
        let (rooms, lot) = ((area / 28.0 + 0.6 * layout).max(1.0), if gap < 0.06 { f64::NAN } else { lot });
        (
            [area, rooms, 2020.0 - 110.0 * age, lot, (2200.0 * libm::exp(worth)).round() * 100.0].map(f64::round),
            district,
        )
    };
    let (numbers, districts): (Vec<[f64; 5]>, Vec<&str>) = (0..rows).map(house).unzip();
    let column = |j: usize| Column::Numeric(numbers.iter().map(|row| row[j]).collect());
    let columns = [column(0), column(1), column(2), column(3), Column::categorical(districts), column(4)];
    Table::from_columns(["area", "rooms", "year", "lot", "district", "price"].into_iter().zip(columns))
}
