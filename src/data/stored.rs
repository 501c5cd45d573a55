//! How tables and their parts are serialised.

use super::{Categorical, Column, Dataset, Numeric, Origin, Schema, Table};
use crate::checked::{require, stored_as};
use serde::{Deserialize, Serialize};
use std::collections::HashSet;
use std::sync::Arc;

// A missing value is null, which every format has.
stored_as!(
    Numeric,
    Vec<Option<f64>>,
    |values| values.iter().map(|&value| (!value.is_nan()).then_some(value)).collect(),
    |values| Ok(values.into_iter().map(|value| value.unwrap_or(f64::NAN)).collect())
);

#[derive(Serialize, Deserialize)]
struct Labels {
    levels: Arc<[String]>,
    codes: Vec<Option<u32>>,
}

fn are_distinct(levels: &[String]) -> bool {
    HashSet::<&String>::from_iter(levels).len() == levels.len()
}

stored_as!(
    Categorical,
    Labels,
    |own| Labels {
        levels: own.shared_levels().clone(),
        codes: own.codes().iter().map(|&code| (code != Categorical::MISSING).then_some(code)).collect()
    },
    |Labels { levels, codes }| {
        require(
            are_distinct(&levels) && codes.iter().flatten().all(|&code| (code as usize) < levels.len()),
            "a column",
        )?;
        Ok(Categorical::from_codes(
            &levels,
            codes.into_iter().map(|code| code.unwrap_or(Categorical::MISSING)).collect(),
        ))
    }
);

#[derive(Serialize, Deserialize)]
struct Fields {
    names: Vec<String>,
    levels: Vec<Option<Arc<[String]>>>,
    origins: Vec<Option<Origin>>,
    named: bool,
}

stored_as!(
    Schema,
    Fields,
    |own| Fields {
        names: own.names().to_vec(),
        levels: (0..own.names().len()).map(|position| own.levels(position).map(Into::into)).collect(),
        origins: (0..own.names().len()).map(|position| own.origin(position).cloned()).collect(),
        named: own.is_named(),
    },
    |Fields { names, levels, origins, named }| {
        let is_even = levels.len() == names.len() && origins.len() == names.len();
        require(is_even && are_distinct(&names) && levels.iter().flatten().all(|own| are_distinct(own)), "a schema")?;
        Ok(Schema::from_parts(names, levels, origins, named))
    }
);

#[derive(Serialize, Deserialize)]
struct Columns {
    names: Vec<String>,
    named: bool,
    columns: Vec<Column>,
    source_rows: Vec<usize>,
}

stored_as!(
    Table,
    Columns,
    |own| Columns {
        names: own.names().to_vec(),
        named: own.schema().is_named(),
        columns: own.columns().to_vec(),
        source_rows: own.source_rows()
    },
    |Columns { names, named, columns, source_rows }| {
        require(names.len() == columns.len() && columns.iter().all(|own| own.len() == source_rows.len()), "a table")?;
        Ok(Table::from_parts(Schema::new(names, &columns, named)?, columns, source_rows))
    }
);

#[derive(Serialize, Deserialize)]
struct Rows {
    features: Table,
    target_name: String,
    target: Numeric,
    weights: Option<Numeric>,
}

stored_as!(
    Dataset,
    Rows,
    |own| Rows {
        features: own.features().clone(),
        target_name: own.target_name().to_owned(),
        target: own.shared_target().clone(),
        weights: own.shared_weights().cloned(),
    },
    |Rows { features, target_name, target, weights }| {
        let data = Dataset::named(features, target, &target_name)?;
        weights.map_or(Ok(data.clone()), |weights| data.with_weights(weights))
    }
);
