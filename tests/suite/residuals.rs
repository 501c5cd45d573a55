//! Residuals, influence and collinearity against R.

use crate::support::*;
use residua::prelude::*;
use residua::residuals::{self, Influence, OutlierRule, Residuals};

fn defined(values: Vec<Option<f64>>) -> Vec<f64> {
    values.into_iter().flatten().collect()
}

#[test]
fn influence_agrees_with_r() {
    let fixture = fixture("residuals_r.json");
    let (plain, weighted) = plain_and_weighted(&fixture["data"]);
    for (case, data) in [("ordinary", &plain), ("weighted", &weighted)] {
        let check = |name: &str, got: &[f64]| all_near(got, &numbers(&fixture[case][name]), 1e-11);
        let influence = Influence::of(data).unwrap();
        check("leverage", &influence.leverage);
        check("cooks_distance", &defined(influence.cooks_distance.clone()));
        check("internal", &defined(influence.internally_studentized()));
        check("external", &defined(influence.externally_studentized()));
        check("leave_one_out", &defined(influence.leave_one_out()));
        check("dffits", &defined(influence.dffits()));
        check("dfbetas", influence.dfbetas().unwrap().to_matrix().unwrap().as_slice());
        check("gvif", &[influence.vif["a"], influence.vif["b"], influence.vif["group"].powi(2)]);
        check(
            "z_scores",
            &Residuals::of(data, ols(data).predict(data.features()).unwrap()).unwrap().z_scores().unwrap(),
        );
        check("partial", &residuals::partial_residuals(data, "b").unwrap());
    }
    let general: Vec<f64> =
        residuals::generalized_vif(plain.features()).unwrap().iter().map(|column| column.gvif).collect();
    all_close(&general, &numbers(&fixture["ordinary"]["gvif"]), 1e-11);
    close(residuals::condition_number(plain.features()).unwrap(), number(&fixture["condition_number"]), 1e-11);
    close(
        residua::tests::durbin_watson_test(&weighted).unwrap().p_value,
        number(&fixture["weighted_durbin_watson"]),
        1e-7,
    );
}

#[test]
fn patterns_and_ranges_of_negative_predictions_agree_with_r() {
    let fixture = fixture("residuals_r.json");
    let data = plain_and_weighted(&fixture["data"]).0;
    let predicted: Vec<f64> = data.features().numeric("b").unwrap().iter().map(|b| 8.0 - 2.0 * b).collect();
    let residuals = Residuals::of(&data, predicted).unwrap();
    let pattern = &residuals.feature_patterns(data.features()).unwrap()[0];
    all_close(&defined(vec![pattern.correlation, pattern.curvature]), &numbers(&fixture["pattern"]), 1e-11);
    let ranges = residuals.by_prediction(3).unwrap();
    let got: Vec<f64> =
        ranges.iter().flat_map(|range| [range.rows as f64, range.mean_residual, range.mae, range.rmse]).collect();
    all_close(&got, &numbers(&fixture["by_range"]), 1e-12);
    assert!(ranges[1].to < 0.0);
}

#[test]
fn outlier_rules_score_in_their_own_units() {
    let residuals = Residuals::new(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 45.0], &[0.0; 9]).unwrap();
    let score =
        |rule| residuals.outliers(rule).unwrap().iter().map(|outlier| (outlier.row, outlier.score)).collect::<Vec<_>>();
    assert_eq!(score(OutlierRule::default()), []);
    close(score(OutlierRule::ZScore(2.0))[0].1, 36.0 / 187.5f64.sqrt(), 1e-14);
    assert_eq!(score(OutlierRule::BOX_PLOT), [(8, 9.5)]);
    close(score(OutlierRule::MAD)[0].1, 20.0 / 1.4826, 1e-5);
    assert_eq!(Residuals::new(&[-4.0], &[-5.0]).unwrap().percentages().unwrap(), [25.0]);
    fails(Residuals::new(&[0.0, 0.0, 0.0, 1.0], &[0.0; 4]).unwrap().outliers(OutlierRule::MAD), &["equal"]);
}

#[test]
fn d2_leverage_one() {
    let data = dataset(&[I, I.map(|i| f64::from(i == 7.0))], Y);
    let diagnostics = ols(&data).diagnostics(&data).unwrap();
    let influence = diagnostics.influence.unwrap();
    all_close(&influence.leverage, &[13.0, 8.0, 5.0, 4.0, 5.0, 8.0, 13.0, 28.0].map(|h| h / 28.0), 1e-13);
    assert_eq!(
        [influence.cooks_distance[7], influence.externally_studentized()[7], influence.leave_one_out()[7]],
        [None; 3]
    );
    fails(ols(&data).summary_with(&data, StandardErrors::Hc3), &["row 7", "leverage 1"]);
    assert!(diagnostics.notes.iter().any(|note| note.rows == [7]));
}

#[test]
fn d3_one_outlier_on_an_exact_line() {
    let data = dataset(&[I], I.map(|i| if i == 3.0 { 20.0 } else { 2.0 * i + 1.0 }));
    let influence = Influence::of(&data).unwrap();
    close(influence.internally_studentized()[3], 6f64.sqrt(), 1e-13);
    assert_eq!(influence.externally_studentized()[3], Some(f64::INFINITY));
    let test = residua::tests::bonferroni_outlier(&data).unwrap();
    assert_eq!((test.row, test.result.p_value), (3, 0.0));
    let findings = ols(&data).diagnostics(&data).unwrap().findings;
    assert_eq!((findings.len(), findings[0].kind, &findings[0].rows[..]), (1, FindingKind::Outliers, &[3][..]));
}

#[test]
fn d4_vif_has_an_intercept_and_is_infinite_in_a_dependence() {
    let data = dataset(&[I.map(|i| i + 100.0), Z.map(|z| z + 100.0)], Y);
    let through_origin = LinearRegression::new().intercept(false).fit(&data).unwrap().influence(&data).unwrap();
    for vif in [residuals::vif(data.features()).unwrap(), through_origin.vif] {
        all_close(&[vif["a"], vif["b"]], &[1.05744680851; 2], 1e-11);
    }
    let features = table(&[I, Z, std::array::from_fn(|i| I[i] + Z[i]), Y, [0.1; 8]]);
    let infinite = residuals::vif(&features).unwrap().into_iter().filter(|(_, vif)| vif.is_infinite());
    assert_eq!(infinite.map(|(name, _)| name).collect::<Vec<_>>(), ["a", "b", "c", "e"]);
    assert_eq!(residuals::condition_number(&features).unwrap(), f64::INFINITY);
}
