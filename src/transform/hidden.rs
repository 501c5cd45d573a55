//! Transforms whose types are hidden, as wrappers hold them.

use super::{FittedTransformer, TargetTransform, Transformer};
use crate::data::Dataset;
use crate::error::Result;
use std::any::{Any, type_name};
use std::fmt::Debug;
use std::sync::Arc;

trait Part: Any + Debug + Send + Sync {}

impl<T: Any + Debug + Send + Sync> Part for T {}

/// A fitted transform, with the name of its type.
#[derive(Clone)]
pub(crate) struct AnyFitted(Arc<dyn FittedTransformer>, &'static str);

impl AnyFitted {
    pub fn new<F: FittedTransformer>(fitted: F) -> Self {
        Self(Arc::new(fitted), type_name::<F>())
    }
}

impl std::ops::Deref for AnyFitted {
    type Target = dyn FittedTransformer;

    fn deref(&self) -> &Self::Target {
        &*self.0
    }
}

type Fit = Arc<dyn Fn(&Dataset) -> Result<AnyFitted> + Send + Sync>;

/// Defines a holder of settings, with the name of their type and the way to fit them.
macro_rules! hidden_settings {
    ($($name:ident: $bound:ident, $fit:ident;)*) => {$(
        #[derive(Clone)]
        pub(crate) struct $name(Arc<dyn Part>, &'static str, Fit);

        impl $name {
            pub fn new<T: $bound + 'static>(settings: T) -> Self {
                let settings = Arc::new(settings);
                Self(settings.clone(), type_name::<T>(), Arc::new(move |data| settings.$fit(data).map(AnyFitted::new)))
            }

            pub fn fit(&self, data: &Dataset) -> Result<AnyFitted> {
                self.2(data)
            }
        }
    )*};
}

hidden_settings! {
    AnyTransformer: Transformer, fit_dataset;
    AnyTargetTransform: TargetTransform, fit_target;
}

/// For a pair of a hidden value and the name of its type, gives access to both, and the value's own `Debug`.
macro_rules! see_through {
    ($($name:ident),*) => {$(
        #[allow(dead_code, reason = "without serde, not every holder is looked into")]
        impl $name {
            pub(crate) fn as_any(&self) -> &dyn Any {
                &*self.0
            }

            pub(crate) fn type_name(&self) -> &'static str {
                self.1
            }
        }

        impl Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                self.0.fmt(f)
            }
        }
    )*};
}
pub(crate) use see_through;

see_through!(AnyFitted, AnyTransformer, AnyTargetTransform);
