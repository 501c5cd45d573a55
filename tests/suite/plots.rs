//! The numbers behind the plots, and with the `report` feature their pictures and the page.

use crate::support::*;
use residua::plot::{self, Layer, Plot, Role};
use residua::prelude::*;
use residua::selection;

fn diagnosis(data: &Dataset) -> Diagnostics {
    ols(data).diagnostics(data).unwrap()
}

fn points(plot: &Plot) -> (&[f64], &[f64]) {
    plot.layers
        .iter()
        .find_map(|layer| if let Layer::Points { x, y } = layer { Some((&x[..], &y[..])) } else { None })
        .unwrap()
}

fn heights(plot: &Plot) -> Vec<f64> {
    plot.layers
        .iter()
        .find_map(
            |layer| if let Layer::Bars(bars) = layer { Some(bars.iter().map(|bar| bar.y.1).collect()) } else { None },
        )
        .unwrap()
}

/// Every kind of plot of `data`, whose first feature is numeric.
fn every_plot(data: &Dataset) -> Vec<Plot> {
    let (own, features, folds) = (diagnosis(data), data.features(), Folds::k_fold(3));
    let (first, alone) = (&features.names()[0], data.select(&features.names()[..1]).unwrap());
    let mut plots = plot::four_panels(&own).0;
    plots.extend(
        [plot::residual_histogram, plot::actual_vs_predicted, plot::residuals_vs_order, plot::autocorrelation]
            .map(|make| make(&own)),
    );
    for (name, column) in features.iter() {
        plots.extend([plot::residuals_vs_feature(&own, name).unwrap(), plot::counts(features, name).unwrap()]);
        plots.push(plot::partial_dependence(&selection::partial_dependence(&ols(data), features, name).unwrap()));
        plots.push(plot::box_plot(features, first, column.as_categorical().map(|_| name)).unwrap());
    }
    let ridge =
        selection::validation_curve("alpha", [1e-2, 1.0, 1e2], Ridge::new, &alone, &folds, Metric::Mae).unwrap();
    plots.extend([
        plot::vif(&own).unwrap(),
        plot::histogram(features, first).unwrap(),
        plot::partial_residuals(data, first).unwrap(),
        plot::fitted_curve(&ols(&alone), &alone).unwrap(),
        plot::lasso_path(&Lasso::path(data).unwrap()),
        plot::importance(selection::permutation_importance(&ols(data), data, Metric::Mae, 1).unwrap()),
        plot::validation_curve(&ridge),
        plot::learning_curve(&selection::learning_curve(&Knn::new(1), &alone, &folds, Metric::Mae).unwrap()),
    ]);
    plots.extend(AutoMl::new().trial_budget(12).fit(data).iter().map(plot::automl_progress));
    plots
}

const NAMES: [&str; 5] = ["<script>", "a&b", "$ per m_2 $", "면적", "\\$ \"q\""];

fn awkward_names() -> Dataset {
    let data = residua::datasets::friedman(400, 5, 1.0, 1).unwrap();
    let named = data.features().with_names(NAMES).unwrap();
    data.with_features(named.with_column("</svg>", Column::categorical(NAMES.repeat(80))).unwrap()).unwrap()
}

fn edge_cases() -> Vec<(&'static str, Dataset)> {
    let scaled = |unit: f64, origin: f64| dataset(&[I.map(|x| origin + x * unit)], Y.map(|y| origin + y * unit));
    vec![
        ("constant", dataset(&[[2.5; 8]], [7.0; 8])),
        ("zeros", dataset(&[[0.0; 8]], [0.0; 8])),
        ("three", dataset(&[&I[..3]], &Y[..3])),
        ("perfect", dataset(&[I], I.map(|x| 0.1 * x + 0.3))),
        ("tiny", scaled(1e-12, 0.0)),
        ("huge", scaled(1e12, 0.0)),
        ("offset", scaled(1.0, 1e12)),
        (
            "weighted",
            dataset(&[I], Y)
                .with_weights([1.0, 0.0, 2.0, 1.0, 0.5, 1.0, 1.0, 3.0])
                .unwrap()
                .take(&[7, 2, 5, 0, 1, 3, 4, 6])
                .unwrap(),
        ),
        ("names", awkward_names()),
    ]
}

#[test]
fn the_numbers_match_r() {
    let own = diagnosis(&dataset(&[I], Y));
    // `sort(rstandard(fit))` and `acf(residuals(fit))`.
    all_close(
        points(&plot::qq(&own)).1,
        &[
            -1.7177899904,
            -1.4592721438,
            -0.1785603301,
            0.3991348555,
            0.4487118027,
            0.7353812378,
            0.8974236054,
            1.0371562206,
        ],
        1e-9,
    );
    all_close(&heights(&plot::autocorrelation(&own)), &[-0.59664429530, 0.19330457015], 1e-9);
    all_close(&points(&plot::leverage(&own).unwrap()).0[..2], &[5.0 / 12.0, 23.0 / 84.0], 1e-13);
    assert_eq!(heights(&plot::histogram(&table(&[[1.0, 2.0, 2.0, f64::NAN, 3.0]]), "a").unwrap()), [1.0, 2.0, 1.0]);
    fails(
        plot::leverage(&Knn::new(2).fit(&dataset(&[I], Y)).unwrap().diagnostics(&dataset(&[I], Y)).unwrap()),
        &["least-squares"],
    );
}

#[test]
fn the_trend_follows_a_curve_and_flags_name_source_rows() {
    let x = Vec::from_iter((0..2000).map(|row| f64::from(row) / 1000.0 - 1.0));
    let mut y = Vec::from_iter(x.iter().map(|x| x * x));
    let bent =
        plot::residuals_vs_feature(&Diagnostics::from_predictions(&dataset(&[&x], &y), &[0.0; 2000]).unwrap(), "a")
            .unwrap();
    let Some(Layer::Line { points, .. }) =
        bent.layers.iter().find(|layer| matches!(layer, Layer::Line { role: Role::Main, .. }))
    else {
        panic!()
    };
    assert!(points.len() > 20 && points.iter().all(|(x, y)| (y - x * x).abs() < 0.025), "{points:?}");

    y[1500] = 40.0;
    let kept = dataset(&[&x], &y).take(&Vec::from_iter((1000..2000).rev())).unwrap();
    let Some(Layer::Flagged(rows)) = plot::residuals_vs_order(&diagnosis(&kept)).layers.pop() else { panic!() };
    assert!(rows[0].row == 1500 && rows[0].at.0 == 1500.0 && rows[0].at.1 > 39.0, "{rows:?}");
}

#[test]
fn edge_cases_give_every_plot() {
    for (case, data) in edge_cases() {
        let plots = every_plot(&data);
        assert!(plots.len() >= 20 && plots.iter().all(|plot| !plot.layers.is_empty()), "{case}");
    }
}

#[cfg(feature = "report")]
mod drawn {
    use super::*;
    use residua::report::Report;

    fn texts(svg: &str) -> Vec<&str> {
        svg.split("</text>")
            .filter_map(|part| part.rsplit_once('>'))
            .map(|part| part.1)
            .filter(|text| !text.is_empty())
            .collect()
    }

    #[test]
    fn edge_cases_have_legible_axes() {
        for (case, data) in edge_cases() {
            let plots = every_plot(&data);
            for plot in &plots {
                let svg = plot.to_svg();
                let ticks = Vec::from_iter(
                    texts(&svg).into_iter().filter(|text| text.replace('−', "-").parse::<f64>().is_ok()),
                );
                assert!(
                    !svg.contains("NaN") && !svg.contains("inf\"") && ticks.len() >= 2,
                    "{case}, {}: {ticks:?}",
                    plot.title
                );
                let has_names = matches!(plot.y.scale, plot::Scale::Categories(_));
                assert!(
                    has_names || ticks.iter().all(|tick| tick.chars().count() <= 8),
                    "{case}, {}: {ticks:?}",
                    plot.title
                );
            }
            let own = diagnosis(&data);
            let page =
                plots.into_iter().fold(Report::new(&own).coefficients(&ols(&data).summary()), Report::plot).to_html();
            assert!(!page.contains("NaN"), "{case}");
            // The browser checks read these.
            std::fs::write(format!("{}/{case}.html", env!("CARGO_TARGET_TMPDIR")), page).unwrap();
        }
    }

    #[test]
    fn names_stay_text_and_bytes_repeat() {
        let data = awkward_names();
        let page = || Report::new(&diagnosis(&data)).title("<b>").to_html();
        assert_eq!(with_threads(1, page), with_threads(3, page));
        assert!(!page().contains("<script") && !page().contains("<b>"));
        let levels = plot::counts(data.features(), "</svg>").unwrap().to_svg();
        for name in ["&lt;script&gt;", "a&amp;b", "$ per m_2 $", "면적", "\\$ &quot;q&quot;", "&lt;/svg&gt;"] {
            assert!(texts(&levels).contains(&name), "{name} is not in {:?}", texts(&levels));
        }
    }

    #[test]
    fn large_and_wide_pages_stay_small_and_show_what_matters() {
        let tall = residua::datasets::linear(200_000, 0.0, &[1.0; 8], 1.0, 1).unwrap();
        let mut target = tall.target().to_vec();
        target[123_456] += 30.0;
        let page = Report::new(&diagnosis(&Dataset::new(tall.features().clone(), target).unwrap())).to_html();
        assert!(page.len() < 1_000_000 && texts(&page).contains(&"123456"), "{}", page.len());

        let wide = residua::datasets::linear(1500, 0.0, &[0.1; 300], 1.0, 1).unwrap();
        let bent =
            Vec::from_iter(wide.target().iter().zip(wide.features().numeric("x217").unwrap()).map(|(y, x)| y + x * x));
        let page = Report::new(&diagnosis(&Dataset::new(wide.features().clone(), bent).unwrap())).to_html();
        assert!(page.matches("<figure>").count() < 20 && texts(&page).contains(&"x217"));
    }
}
