//! The built-in models. Each is also in the [prelude](crate::prelude).

pub mod linear;
