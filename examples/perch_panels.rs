//! Draws the four classic panels for a straight line through the perch, into the file given or `plots`.

mod common;

use residua::prelude::*;

fn main() -> residua::Result<()> {
    let data = residua::datasets::perch().with_target("weight")?;
    let panels = residua::plot::four_panels(&LinearRegression::new().fit(&data)?.diagnostics(&data)?);
    match std::env::args_os().nth(1) {
        Some(path) => panels.save_svg(path),
        None => common::save("perch_panels", panels.to_svg()),
    }
}
