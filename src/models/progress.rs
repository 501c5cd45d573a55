//! Watching and cancelling long fits.

use crate::error::{Error, Result};
use std::fmt;
use std::ops::ControlFlow;
use std::sync::Arc;

/// How far a fit has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// The steps that are finished: trees, for a forest or boosting.
    pub done: usize,
    /// The most that there will be.
    pub total: usize,
}

type Callback = dyn Fn(Progress) -> ControlFlow<()> + Send + Sync;

#[derive(Clone, Default)]
pub(crate) struct Watcher(Option<Arc<Callback>>);

impl Watcher {
    pub fn new(callback: impl Fn(Progress) -> ControlFlow<()> + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(callback)))
    }

    pub fn report(&self, done: usize, total: usize) -> Result<()> {
        let cancelled = self.0.as_ref().is_some_and(|callback| callback(Progress { done, total }).is_break());
        if cancelled { Err(Error::Cancelled) } else { Ok(()) }
    }
}

impl fmt::Debug for Watcher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.0.is_some() { "Some(..)" } else { "None" })
    }
}
