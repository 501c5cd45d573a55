//! Any bytes give an error or a model that can be used. The checksum is made to fit, so that the content is reached.
#![no_main]

use residua::persist::{from_bytes, to_bytes};
use residua::prelude::*;
use residua::selection::ConformalModel;

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    _ = from_bytes::<AnyModel>(file);
    let content = file.get(24..).unwrap_or_default();
    let (length, checksum) = ((content.len() as u64).to_le_bytes(), crc32fast::hash(content).to_le_bytes());
    let Ok(model) = from_bytes::<AnyModel>(&[b"RESIDUA\0\x01\0\0\0", &length[..], &checksum, content].concat()) else {
        return;
    };

    let table = Table::from_columns([
        ("x0", Column::numeric([0.125, 0.75, 1.375, 9.0])),
        ("x1", Column::numeric([0.125, 1.0, 1.875, 0.5])),
        ("group", Column::categorical(["a", "b", "b", "면"])),
    ]);
    let data = Dataset::new(table.unwrap(), [2.515625, 6.0625, 10.390625, 3.0]).unwrap();
    if let Ok(predicted) = model.predict(data.features()) {
        assert!(predicted.len() == 4 && predicted.iter().all(|value| value.is_finite()));
    }
    _ = (model.predict_row(&[1.0]), model.predict_row(&[1.0, 2.0]), model.evidence(&data));
    _ = model
        .find::<LinearModel>()
        .map(|own| (own.summary().to_string(), own.prediction_intervals(data.features(), 0.9)));
    _ = model.find::<HuberModel>().map(|own| own.summary().to_string());
    _ = model.find::<ForestModel>().map(|own| (own.importances(), own.depth()));
    _ = model.find::<ConformalModel>().map(|own| own.prediction_intervals(data.features(), 0.5));
    _ = model.find::<AutoMlModel>().map(|own| (own.to_string(), own.regressor()));
    from_bytes::<AnyModel>(&to_bytes(&model).unwrap()).unwrap();
});
