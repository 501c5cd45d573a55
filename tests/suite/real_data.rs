//! What a statistician expects to be told about well-known data. `--nocapture` prints the reports.

use crate::support::*;
use residua::diagnostics::FindingKind::*;
use residua::prelude::*;

fn diagnose(data: &Dataset) -> Diagnostics {
    let diagnostics = ols(data).diagnostics(data).unwrap();
    println!("{}", diagnostics.to_string().split("\nErrors on").next().unwrap());
    diagnostics
}

fn classic(set: &str, target: &str, features: &[&str]) -> Dataset {
    let table = json_table(&fixture("classic_data.json")[set]);
    table.select(features.iter().chain([&target])).unwrap().drop_incomplete().with_target(target).unwrap()
}

fn kinds(diagnostics: &Diagnostics) -> Vec<FindingKind> {
    diagnostics.findings.iter().map(|finding| finding.kind).collect()
}

/// Whether one finding or note of this kind names all these rows.
fn names_rows(diagnostics: &Diagnostics, kind: FindingKind, rows: &[usize]) -> bool {
    let notes = diagnostics.notes.iter().filter(|note| note.kind == Some(kind)).map(|note| &note.rows);
    diagnostics
        .finding(kind)
        .map(|finding| &finding.rows)
        .into_iter()
        .chain(notes)
        .any(|named| rows.iter().all(|row| named.contains(row)))
}

fn with_product(data: &Dataset, a: &str, b: &str) -> Dataset {
    let features = data.features();
    let product: Vec<f64> =
        features.numeric(a).unwrap().iter().zip(features.numeric(b).unwrap()).map(|(a, b)| a * b).collect();
    data.with_features(features.with_column("product", product).unwrap()).unwrap()
}

#[test]
fn anscombes_quartet() {
    let [first, second, third, fourth] =
        [1, 2, 3, 4].map(|k| diagnose(&classic("anscombe", &format!("y{k}"), &[&format!("x{k}")])));
    assert_eq!(
        [&first, &second, &third, &fourth].map(kinds),
        [vec![], vec![NonLinearity], vec![Outliers], vec![InfluentialPoints]]
    );
    assert!(names_rows(&third, Outliers, &[2]) && names_rows(&fourth, InfluentialPoints, &[7]));
}

#[test]
fn curves_are_found_and_named() {
    let perch = diagnose(&residua::datasets::perch().with_target("weight").unwrap());
    assert_eq!(kinds(&perch)[..2], [NonLinearity, Heteroscedasticity]);
    assert_eq!(perch.findings[1].columns, ["length"]);
    assert_eq!(kinds(&diagnose(&classic("trees", "Volume", &["Girth", "Height"])))[0], NonLinearity);
    assert_eq!(kinds(&diagnose(&classic("women", "weight", &["height"])))[0], NonLinearity);
    assert_eq!(
        diagnose(&classic("Prestige", "prestige", &["education", "income"])).finding(NonLinearity).unwrap().columns,
        ["income"]
    );
    let cars = diagnose(&classic("mtcars", "mpg", &["wt", "hp"]));
    assert!(cars.finding(NonLinearity).is_some() || cars.notes.iter().any(|note| note.kind == Some(NonLinearity)));
}

#[test]
fn rows_that_matter_are_named() {
    assert!(names_rows(
        &diagnose(&classic("stackloss", "stack.loss", &["Air.Flow", "Water.Temp", "Acid.Conc."])),
        Outliers,
        &[0, 2, 3, 20]
    ));
    // The minister and the conductor.
    assert!(names_rows(
        &diagnose(&classic("Duncan", "prestige", &["income", "education"])),
        InfluentialPoints,
        &[5, 15]
    ));
    assert_eq!(diagnose(&classic("Davis", "weight", &["height"])).finding(InfluentialPoints).unwrap().rows, [11]);
    assert_eq!(diagnose(&classic("Davis", "weight", &["repwt"])).finding(Outliers).unwrap().rows, [11]);
}

#[test]
fn collinearity_is_not_blamed_on_an_uncentred_product() {
    let longley = json_table(&fixture("classic_data.json")["longley"]).with_target("Employed").unwrap();
    assert!(kinds(&diagnose(&longley)).contains(&Collinearity));
    assert!(
        !kinds(&diagnose(&with_product(&classic("women", "weight", &["height"]), "height", "height")))
            .contains(&Collinearity)
    );
    assert_eq!(kinds(&diagnose(&with_product(&classic("mtcars", "mpg", &["wt", "hp"]), "wt", "hp"))), []);
}

#[cfg(feature = "csv")]
mod large {
    use super::*;
    use residua::data::CsvOptions;
    use residua::diagnostics::{Remedy, Verdict};

    fn has_note(diagnostics: &Diagnostics, phrase: &str) -> bool {
        diagnostics.notes.iter().any(|note| note.text.contains(phrase))
    }

    #[test]
    #[ignore = "needs the reference data"]
    fn california() {
        let data = Table::from_csv(reference_file("california.csv")).unwrap().with_target("MedHouseVal").unwrap();
        let diagnostics = diagnose(&data);
        assert_eq!(diagnostics.findings[0].kind, NonLinearity);
        assert_eq!(diagnostics.finding(InfluentialPoints).unwrap().rows, [1979, 19006]);
        assert!(has_note(&diagnostics, "965 rows"));

        let (train, test) = data.split(0.2, 1).unwrap();
        let boosted = GradientBoosting::new().fit(&train).unwrap().diagnostics(&test).unwrap();
        assert!(!kinds(&boosted).contains(&Bias) && has_note(&boosted, "capped"));
        let shifted: Vec<f64> = boosted.residuals.predicted().iter().map(|value| value + 0.5).collect();
        assert_eq!(kinds(&Diagnostics::from_predictions(&test, &shifted).unwrap())[0], Bias);
    }

    #[test]
    #[ignore = "needs the reference data"]
    fn ames() {
        let raw = Table::from_csv(reference_file("ames.csv")).unwrap().drop(["Id"]).unwrap();
        let complete =
            raw.select(raw.iter().filter(|(_, column)| column.missing().is_empty()).map(|(name, _)| name)).unwrap();
        let numeric =
            complete.select(complete.iter().filter(|(_, c)| c.as_numeric().is_some()).map(|(name, _)| name)).unwrap();
        let logged = |table: &Table| {
            let price: Vec<f64> = table.numeric("SalePrice").unwrap().iter().map(|price| price.ln()).collect();
            table.with_column("SalePrice", price).unwrap().with_target("SalePrice").unwrap()
        };
        for data in [numeric.with_target("SalePrice").unwrap(), logged(&numeric)] {
            assert!(names_rows(&diagnose(&data), InfluentialPoints, &[1298, 523]));
        }
        // No cheap correction helps in general, though on one set of held-out rows it may by chance.
        let biased = (0..10).map(|seed| logged(&numeric).split(0.2, seed).unwrap()).filter(|(train, test)| {
            GradientBoosting::new().fit(train).unwrap().diagnostics(test).unwrap().finding(Bias).is_some()
        });
        let biased = biased.count();
        println!("Bias in {biased} of 10 splits");
        assert!(biased <= 2);
        let with_dummies = diagnose(&logged(&complete));
        assert!(has_note(&with_dummies, "leverage 1") && has_note(&with_dummies, "exact combination"));
        assert!(with_dummies.finding(Collinearity).unwrap().columns.len() <= 12);
    }

    #[test]
    #[ignore = "needs the reference data"]
    fn bike_hours() {
        let read = |options: CsvOptions| {
            options
                .read_path(reference_file("bike_hour.csv"))
                .unwrap()
                .drop(["instant", "dteday"])
                .unwrap()
                .with_target("cnt")
                .unwrap()
        };
        let remedies = |diagnostics: &Diagnostics| diagnostics.findings[0].remedies.clone();
        assert_eq!(diagnose(&read(CsvOptions::new())).verdict, Verdict::PerfectFit);
        let numeric = diagnose(&read(CsvOptions::new()).drop(["casual", "registered"]).unwrap());
        assert_eq!(remedies(&numeric)[0], Remedy::TreatAsCategorical { column: "hr".to_owned() });
        assert!(kinds(&numeric).contains(&Autocorrelation) && has_note(&numeric, "counts"));
        let by_hour = diagnose(&read(CsvOptions::new().categorical(["hr"])).drop(["casual", "registered"]).unwrap());
        assert_eq!(
            remedies(&by_hour)[0],
            Remedy::AddInteraction { columns: vec!["hr".to_owned(), "workingday".to_owned()] }
        );
        assert!(has_note(&by_hour, "never negative"));
    }
}
