//! From a remedy to the changes of a regressor that carry it out.

use super::capacity::{core, moves, with_core};
use super::recalibrated::Recalibrated;
use crate::data::Dataset;
use crate::diagnostics::Remedy;
use crate::error::Result;
use crate::models::linear::{HuberRegression, LinearRegression};
use crate::models::trees::{GradientBoosting, Loss};
use crate::models::{Pipeline, TransformedTarget};
use crate::regressor::{AnyModel, AnyRegressor, Model, Regressor};
use crate::transform::*;
use std::sync::Arc;

/// Where a change wraps a regressor. Later layers lie further out, and so see the user's columns first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Layer {
    Core,
    ReplacesColumns,
    AddsColumns,
    Target,
    Whole,
}

#[derive(Clone)]
pub(super) struct Repair {
    pub description: String,
    layer: Layer,
    change: Arc<dyn Fn(AnyRegressor) -> AnyRegressor + Send + Sync>,
}

impl Repair {
    fn new<R: Regressor + 'static>(
        description: impl ToString,
        layer: Layer,
        change: impl Fn(AnyRegressor) -> R + Send + Sync + 'static,
    ) -> Self {
        Self {
            description: description.to_string(),
            layer,
            change: Arc::new(move |regressor| change(regressor).boxed()),
        }
    }

    fn step(remedy: &Remedy, layer: Layer, step: impl Transformer + Clone + 'static) -> Self {
        Self::new(remedy, layer, move |regressor| Pipeline::new(regressor).step(step.clone()))
    }

    fn target(name: &str, transform: impl TargetTransform + Copy + 'static) -> Self {
        let description = format!("Transform the target with `{name}`.");
        Self::new(description, Layer::Target, move |regressor| TransformedTarget::new(regressor, transform))
    }

    fn core(description: &str, new: impl Regressor + 'static) -> Self {
        let new = new.boxed();
        Self::new(description, Layer::Core, move |regressor| with_core(&regressor, new.clone()))
    }
}

/// `regressor` with all of `repairs` made.
pub(super) fn repaired<'a>(regressor: &AnyRegressor, repairs: impl IntoIterator<Item = &'a Repair>) -> AnyRegressor {
    let mut repairs = Vec::from_iter(repairs);
    repairs.sort_by_key(|repair| repair.layer);
    repairs.into_iter().fold(regressor.clone(), |regressor, repair| (repair.change)(regressor))
}

/// The ways to carry out `remedy` on a regressor that has the repairs `made`. There is none for a remedy
/// that changes no prediction, or that takes a person.
pub(super) fn repairs(remedy: &Remedy, regressor: &AnyRegressor, made: &[Repair], data: &Dataset) -> Vec<Repair> {
    let has = |layer: Layer| made.iter().any(|repair| repair.layer == layer);
    let (adds, replaces) = (|term| vec![Repair::step(remedy, Layer::AddsColumns, term)], Layer::ReplacesColumns);
    let inner = repaired(regressor, made.iter().filter(|repair| repair.layer == Layer::Core));
    let (line, boosting) =
        (core(&inner).downcast_ref::<LinearRegression>(), core(&inner).downcast_ref::<GradientBoosting>());
    let moved = |simpler| {
        Vec::from_iter(
            moves(&inner, simpler).iter().map(|own| Repair::core(&own.instruction, core(&own.regressor).clone())),
        )
    };
    match remedy {
        Remedy::AddSquare { column } => adds(AddTerm::square(column)),
        Remedy::AddLogarithm { column } => adds(AddTerm::logarithm(column)),
        Remedy::AddStep { column, threshold } => adds(AddTerm::step(column, *threshold)),
        Remedy::AddInteraction { columns } => adds(AddTerm::product(columns)),
        Remedy::AddSpline { column, df } => vec![Repair::step(remedy, replaces, Splines::natural(*df).on([column]))],
        Remedy::DropColumns { columns } => vec![Repair::step(remedy, replaces, DropColumns::new(columns))],
        Remedy::TreatAsCategorical { column } => {
            let (labels, unseen) = (AsCategorical.on([column]), RareLevels::below(1).on([column]));
            vec![Repair::new(remedy, replaces, move |own| Pipeline::new(own).step(labels.clone()).step(unseen.clone()))]
        }
        Remedy::TransformTarget if !has(Layer::Target) => match crate::numeric::reduce::extremes(data.target()).0 {
            0.0 => vec![Repair::target("Sqrt", Sqrt), Repair::target("Log1p", Log1p)],
            ..0.0 => vec![Repair::target("YeoJohnson", YeoJohnson::new())],
            _ => vec![Repair::target("BoxCox", BoxCox::new()), Repair::target("Log", Log)],
        },
        Remedy::AddIntercept => {
            line.map(|_| Repair::core("Fit an intercept.", LinearRegression::new())).into_iter().collect()
        }
        Remedy::UseRobustLoss => {
            let huber =
                line.map(|own| Repair::core("Use `HuberRegression`.", HuberRegression::new().intercept(own.intercept)));
            huber
                .or(boosting.map(|own| Repair::core("Use `Loss::Huber(0.9)`.", own.clone().loss(Loss::Huber(0.9)))))
                .into_iter()
                .collect()
        }
        Remedy::Regularize => moved(true),
        Remedy::UseFlexibleModel if boosting.is_some() => moved(false),
        Remedy::UseFlexibleModel => vec![Repair::core("Use `GradientBoosting` instead.", GradientBoosting::new())],
        Remedy::ShiftPredictions { .. } | Remedy::Recalibrate if !has(Layer::Whole) => {
            vec![Repair::new("Correct the predictions with `Recalibrated`.", Layer::Whole, Recalibrated::new)]
        }
        Remedy::UseWeights { .. } if line.is_some() && !has(Layer::Whole) => {
            vec![Repair::new("Refit with weights that trust noisy rows less.", Layer::Whole, Reweighted)]
        }
        _ => Vec::new(),
    }
}

/// Fits twice, the second time with the weights that the first fit's diagnosis gives.
#[derive(Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Reweighted(AnyRegressor);

impl Regressor for Reweighted {
    type Model = AnyModel;

    fn fit(&self, data: &Dataset) -> Result<AnyModel> {
        let first = self.0.fit(data)?;
        for remedy in first.diagnostics(data)?.findings.into_iter().flat_map(|finding| finding.remedies) {
            if let Remedy::UseWeights { weights } = remedy {
                return self.0.fit(&data.with_weights(weights)?);
            }
        }
        Ok(first)
    }
}
