//! Lets AutoML choose a model, and then diagnoses its errors on rows that it has not seen.

mod common;

use residua::plot;
use residua::prelude::*;
use std::time::Duration;

fn main() -> residua::Result<()> {
    let (table, target) = common::housing()?;
    let (train, test) = table.with_target(&target)?.split(0.25, 1)?;
    let best = AutoMl::new().time_budget(Duration::from_secs(5)).fit(&train)?;
    let diagnostics = best.diagnostics(&test)?;
    println!("{best}\n{diagnostics}");
    common::save("automl_progress", plot::automl_progress(&best).to_svg())?;
    common::save("residual_analysis", plot::four_panels(&diagnostics).to_svg())
}
