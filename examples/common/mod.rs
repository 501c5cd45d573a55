//! What the examples share: where their plots go, and their housing data.
#![allow(dead_code, reason = "each example uses a part")]

use residua::prelude::*;
use residua::{Error, Result};

/// Writes a picture into the folder `plots`, and says so.
pub fn save(name: &str, svg: String) -> Result<()> {
    let path = format!("plots/{name}.svg");
    std::fs::create_dir_all("plots").and_then(|()| std::fs::write(&path, svg)).map_err(Error::other)?;
    println!("Saved {path}");
    Ok(())
}

/// The table and target that the arguments `FILE TARGET [COLUMN TO DROP ...]` name, or else invented houses.
pub fn housing() -> Result<(Table, String)> {
    match &std::env::args().skip(1).collect::<Vec<_>>()[..] {
        [] => {
            println!(
                "Synthetic data: these 2,000 houses are invented. For your own, give FILE TARGET [COLUMN TO DROP ...].\n"
            );
            Ok((residua::datasets::synthetic_housing(2000, 1)?, "price".to_owned()))
        }
        [file, target, dropped @ ..] => Ok((Table::from_csv(file)?.drop(dropped)?, target.clone())),
        [_] => Err(Error::other("name the column to predict after the file")),
    }
}
