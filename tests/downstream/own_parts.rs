//! What a downstream crate does: its own regressor and transformer, through everything that takes one.

use residua::prelude::*;
use residua::selection::cross_validate;
use residua::{Error, Result, check, stats};

/// A line through the origin, whose slope is the ratio of the means.
#[derive(Debug)]
struct Ratio;

#[derive(Debug)]
struct RatioModel(f64);

impl Regressor for Ratio {
    type Model = RatioModel;

    fn fit(&self, data: &Dataset) -> Result<RatioModel> {
        let slope = stats::mean(data.target())? / stats::mean(data.features().numeric("x0")?)?;
        if slope.is_finite() { Ok(RatioModel(slope)) } else { Err(Error::other("the mean of `x0` is 0")) }
    }
}

impl Model for RatioModel {
    fn predict(&self, features: &Table) -> Result<Vec<f64>> {
        let predict =
            |x: &f64| Some(self.0 * x).filter(|y| y.is_finite()).ok_or_else(|| Error::other("`x0` is out of range"));
        features.numeric("x0")?.iter().map(predict).collect()
    }
}

#[derive(Clone, Debug)]
struct Cube;

impl Transformer for Cube {
    type Fitted = Self;

    fn fit(&self, _: &Table) -> Result<Self> {
        Ok(Self)
    }
}

impl FittedTransformer for Cube {
    fn transform(&self, table: &Table) -> Result<Table> {
        table.with_column("x0", Vec::from_iter(table.numeric("x0")?.iter().map(|x| x.powi(3))))
    }
}

fn main() -> std::result::Result<(), Box<dyn std::error::Error>> {
    let perch = residua::datasets::perch();
    let data = perch.select(["length", "weight"])?.with_names(["x0", "weight"])?.with_target("weight")?;
    let pipeline = Pipeline::new(Ratio).step(Cube);

    let [plain, cubed] = [Ratio.boxed(), pipeline.clone().boxed()]
        .map(|own| cross_validate(&own, &data, &Folds::default(), Metric::Rmse));
    let (plain, cubed) = (plain?.diagnostics()?, cubed?.diagnostics()?);
    assert!(cubed.metrics.rmse < plain.metrics.rmse / 2.0);
    assert!(Ratio.fit(&data)?.diagnostics(&data)?.finding(FindingKind::NonLinearity).is_some());
    assert!(matches!(residua::persist::to_bytes(&pipeline.fit(&data)?), Err(Error::NotSaveable { .. })));

    check::regressor(&Ratio)?;
    check::transformer(&Cube)?;
    check::regressor(&pipeline)?;
    println!("A downstream regressor and transformer pass.");
    Ok(())
}
