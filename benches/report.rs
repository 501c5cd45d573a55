//! Times the report of a very tall and of a very wide table beside the diagnosis itself.

use residua::prelude::*;
use std::time::Instant;

fn main() -> residua::Result<()> {
    let cases = [
        ("sound", residua::datasets::linear(1_000_000, 1.0, &[1.0; 20], 1.0, 1)?),
        ("curved", residua::datasets::friedman(1_000_000, 20, 1.0, 1)?),
        ("wide", residua::datasets::friedman(20_000, 300, 1.0, 1)?),
    ];
    for (name, data) in cases {
        let (model, start) = (LinearRegression::new().fit(&data)?, Instant::now());
        let diagnostics = model.diagnostics(&data)?;
        let (diagnosing, path) = (start.elapsed(), format!("{}/large-{name}.html", env!("CARGO_TARGET_TMPDIR")));
        diagnostics.save_html(&path)?;
        let writing = start.elapsed() - diagnosing;
        let size = std::fs::metadata(&path).map_err(residua::Error::other)?.len() / 1000;
        println!("{name}: diagnosed in {diagnosing:.0?}, and {size} kB written in {writing:.0?}");
    }
    Ok(())
}
