//! Powers and products of columns.

use super::learned::{Chosen, Columns, Learned, check_size};
use super::{ColumnKinds, FittedTransformer, Transformer};
use crate::data::{Numeric, Origin, Table};
use crate::error::{Error, Result, all_within, no_infinity};
use crate::numeric::buffer::{Buffer, Zeroed};
use crate::numeric::reduce::{blocks, map_each};

/// Adds every product of up to `degree` numeric columns, named like `a^2` and `a*b`, in
/// scikit-learn's order. It adds no constant, and makes at most 10,000 columns.
///
/// Put a [`StandardScaler`](super::StandardScaler) first if a column is far from 0, as a year is:
/// its raw powers lose the digits in which they differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct PolynomialFeatures {
    degree: usize,
    interactions_only: bool,
}

impl PolynomialFeatures {
    /// Products of this degree or less, from 1 to 100.
    pub fn new(degree: usize) -> Self {
        Self { degree, interactions_only: false }
    }

    /// Whether to leave out the products in which a column occurs twice.
    pub fn interactions_only(self, interactions_only: bool) -> Self {
        Self { interactions_only, ..self }
    }
}

impl Transformer for PolynomialFeatures {
    type Fitted = FittedPolynomialFeatures;
    const ACTS_ON: ColumnKinds = ColumnKinds::Numeric;

    fn fit(&self, table: &Table) -> Result<FittedPolynomialFeatures> {
        if !(1..=100).contains(&self.degree) {
            return Err(Error::parameter("degree", self.degree as f64, "from 1 to 100"));
        }
        let inputs = Learned::numeric_columns(table)?;
        let (width, step) = (inputs.iter().count(), usize::from(self.interactions_only));
        let (mut products, mut previous): (_, Vec<Vec<usize>>) = (Vec::new(), (0..width).map(|j| vec![j]).collect());
        for _ in 1..self.degree {
            let next = |factors: &Vec<usize>| factors[factors.len() - 1] + step..width;
            let count = products.len() + previous.iter().map(|factors| next(factors).len()).sum::<usize>();
            check_size(
                "a polynomial expansion",
                table.n_rows(),
                count,
                "lower the degree, or choose columns with `on`",
            )?;
            previous =
                previous.iter().flat_map(|factors| next(factors).map(move |j| [factors, &[j][..]].concat())).collect();
            products.extend_from_slice(&previous);
        }
        Ok(FittedPolynomialFeatures(Products { inputs, products }))
    }
}

/// What [`PolynomialFeatures`] fits.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct FittedPolynomialFeatures(Products);

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(remote = "Self"))]
struct Products {
    inputs: Learned<Chosen>,
    /// The factors of each product, as ascending positions among the inputs.
    products: Vec<Vec<usize>>,
}

impl FittedTransformer for FittedPolynomialFeatures {
    fn transform(&self, table: &Table) -> Result<Table> {
        let table = self.0.inputs.schema.lend_names(table)?;
        let input = |(name, _): (&'_ str, &Chosen)| {
            table.numeric(name).and_then(|values| no_infinity(name, values).map(|()| (name.to_owned(), values)))
        };
        let inputs =
            self.0.inputs.iter().map(input).collect::<Result<Vec<_>>>().map_err(|error| table.locate(error))?;
        let products = map_each(&self.0.products, table.n_rows(), |factors| {
            let power = |run: &[usize]| {
                if run.len() == 1 { inputs[run[0]].0.clone() } else { format!("{}^{}", inputs[run[0]].0, run.len()) }
            };
            let name = factors.chunk_by(|a, b| a == b).map(power).collect::<Vec<_>>().join("*");
            let mut values = Buffer::zeroed(table.n_rows());
            for rows in blocks(0..table.n_rows(), 2048) {
                let products = &mut values.as_mut()[rows.clone()];
                products.copy_from_slice(&inputs[factors[0]].1[rows.clone()]);
                for &factor in &factors[1..] {
                    products
                        .iter_mut()
                        .zip(&inputs[factor].1[rows.clone()])
                        .for_each(|(product, value)| *product *= value);
                }
                all_within(
                    &name,
                    products,
                    |value| !value.is_infinite(),
                    "a product must be finite; scale the columns first",
                )
                .map_err(|error| error.map_row(|row| rows.start + row))?;
            }
            Ok((name, Numeric::shared(values).derived(Origin::Product).into()))
        });
        let products = products.into_iter().collect::<Result<Columns>>().map_err(|error| table.locate(error))?;
        table.with_more(products)
    }
}

#[cfg(feature = "serde")]
crate::checked::checked!(Products, |own| {
    let width = own.inputs.iter().count();
    own.products.iter().all(|factors| !factors.is_empty() && factors.iter().all(|&factor| factor < width))
});
