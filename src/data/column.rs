//! Immutable, shared columns of numbers or labels.

use crate::numeric::reduce::map_column;
use foldhash::HashMap;
use nalgebra::DVector;
use std::fmt;
use std::ops::{Deref, Range};
use std::sync::Arc;

type Owner = Arc<dyn AsRef<[f64]> + Send + Sync>;

/// Numbers that are cheap to clone and read as a slice. NaN means missing.
#[derive(Clone)]
pub struct Numeric {
    owner: Owner,
    range: Range<usize>,
    pub(super) origin: Option<Origin>,
}

/// What a transform made a column from. Such columns are collinear by construction, which is no fault.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Origin {
    /// It is one of several that together stand for the named column.
    PartOf(Arc<str>),
    Product,
}

impl Origin {
    pub fn part_of(column: &str) -> Self {
        Self::PartOf(column.into())
    }
}

impl Numeric {
    /// Wraps any owner of `f64` values, such as an Arrow buffer or a memory map, without copying.
    ///
    /// ```
    /// use std::sync::Arc;
    /// let values: Arc<[f64]> = Arc::new([1.0, 2.0]);
    /// let column = residua::data::Numeric::shared(values.clone());
    /// assert_eq!(column.as_ptr(), values.as_ptr());
    /// ```
    pub fn shared(owner: impl AsRef<[f64]> + Send + Sync + 'static) -> Self {
        Self { range: 0..owner.as_ref().len(), owner: Arc::new(owner), origin: None }
    }

    pub(crate) fn derived(self, origin: Origin) -> Self {
        Self { origin: Some(origin), ..self }
    }

    /// Other values for the same column.
    pub(crate) fn replaced_by(&self, values: impl AsRef<[f64]> + Send + Sync + 'static) -> Self {
        Self { origin: self.origin.clone(), ..Self::shared(values) }
    }

    pub(crate) fn slice(&self, part: Range<usize>) -> Self {
        Self { range: self.range.start + part.start..self.range.start + part.end, ..self.clone() }
    }

    pub(crate) fn take(&self, rows: &[usize]) -> Self {
        let values = &**self;
        self.replaced_by(map_column(rows, move |row| values[row]))
    }
}

impl Deref for Numeric {
    type Target = [f64];
    fn deref(&self) -> &[f64] {
        &(*self.owner).as_ref()[self.range.clone()]
    }
}

/// Missing values are equal to each other.
impl PartialEq for Numeric {
    fn eq(&self, other: &Self) -> bool {
        self.len() == other.len() && self.iter().zip(other.iter()).all(|(a, b)| a == b || (a.is_nan() && b.is_nan()))
    }
}

impl fmt::Debug for Numeric {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}

impl From<Vec<f64>> for Numeric {
    fn from(values: Vec<f64>) -> Self {
        Self::shared(values)
    }
}

impl From<&[f64]> for Numeric {
    fn from(values: &[f64]) -> Self {
        values.to_vec().into()
    }
}

impl From<&Vec<f64>> for Numeric {
    fn from(values: &Vec<f64>) -> Self {
        values.clone().into()
    }
}

impl<const N: usize> From<[f64; N]> for Numeric {
    fn from(values: [f64; N]) -> Self {
        Self::shared(values)
    }
}

impl From<DVector<f64>> for Numeric {
    fn from(values: DVector<f64>) -> Self {
        Vec::from(values.data).into()
    }
}

impl FromIterator<f64> for Numeric {
    fn from_iter<I: IntoIterator<Item = f64>>(values: I) -> Self {
        Vec::from_iter(values).into()
    }
}

/// Labels, stored as codes into a list of levels. Every level occurs in at least one row.
#[derive(Clone, Debug, PartialEq)]
pub struct Categorical {
    levels: Arc<[String]>,
    codes: Arc<[u32]>,
}

impl Categorical {
    /// The code of a missing label.
    pub(crate) const MISSING: u32 = u32::MAX;

    /// Codes `labels`, of which `None` is missing. The levels are sorted by code point.
    pub fn new<S: AsRef<str>>(labels: impl IntoIterator<Item = Option<S>>) -> Self {
        let mut seen = HashMap::<String, u32>::default();
        let mut code_of = |label: &str| match seen.get(label) {
            Some(&code) => code,
            None => {
                let code = seen.len() as u32;
                seen.insert(label.to_owned(), code);
                code
            }
        };
        let codes: Vec<u32> =
            labels.into_iter().map(|label| label.map_or(Self::MISSING, |l| code_of(l.as_ref()))).collect();
        let mut levels: Vec<(String, u32)> = seen.into_iter().collect();
        levels.sort_unstable();
        let mut sorted_code = vec![0; levels.len()];
        for (position, (_, code)) in levels.iter().enumerate() {
            sorted_code[*code as usize] = position as u32;
        }
        Self {
            codes: recode(&codes, &sorted_code).collect(),
            levels: levels.into_iter().map(|(level, _)| level).collect(),
        }
    }

    /// Columns from [`new`](Self::new), end to end.
    #[cfg(feature = "csv")]
    pub(crate) fn joined(parts: &[Self]) -> Self {
        let all = Self::new(parts.iter().flat_map(|part| part.levels.iter().map(Some)));
        let (mut codes, mut new_codes) =
            (Vec::with_capacity(parts.iter().map(|part| part.codes.len()).sum()), &all.codes[..]);
        for part in parts {
            codes.extend(part.recoded(new_codes.split_off(..part.levels.len()).unwrap_or_default()));
        }
        Self { levels: all.levels.clone(), codes: codes.into() }
    }

    /// Keeps the order of `levels`, less those that `codes` never uses.
    pub(crate) fn from_codes(levels: &Arc<[String]>, codes: Arc<[u32]>) -> Self {
        // The first rows usually show every level.
        let first = codes.get(..4096).map(|first| count(first, levels.len())).filter(|counts| !counts.contains(&0));
        let counts = first.unwrap_or_else(|| count(&codes, levels.len()));
        if !counts.contains(&0) {
            return Self { levels: levels.clone(), codes };
        }
        let mut kept = Vec::new();
        let mut new_code = vec![Self::MISSING; levels.len()];
        for code in (0..levels.len()).filter(|&code| counts[code] > 0) {
            new_code[code] = kept.len() as u32;
            kept.push(levels[code].clone());
        }
        Self { levels: kept.into(), codes: recode(&codes, &new_code).collect() }
    }

    /// The distinct labels, in the order that linear models code them.
    pub fn levels(&self) -> &[String] {
        &self.levels
    }

    /// The label at `position`, or `None` if it is missing or past the end.
    pub fn label(&self, position: usize) -> Option<&str> {
        self.levels.get(*self.codes.get(position)? as usize).map(String::as_str)
    }

    /// Each row's label, or `None` where it is missing.
    pub fn labels(&self) -> impl ExactSizeIterator<Item = Option<&str>> {
        (0..self.codes.len()).map(|position| self.label(position))
    }

    pub(crate) fn shared_levels(&self) -> &Arc<[String]> {
        &self.levels
    }

    pub(crate) fn codes(&self) -> &[u32] {
        &self.codes
    }

    /// The number of rows at each level.
    pub(crate) fn counts(&self) -> Vec<usize> {
        count(&self.codes, self.levels.len())
    }

    /// The code of the most frequent level, the first if there is a tie.
    pub(crate) fn most_frequent(&self) -> Option<usize> {
        self.counts().into_iter().enumerate().rev().max_by_key(|&(_, count)| count).map(|(code, _)| code)
    }

    /// The codes of up to `most` of the most frequent levels, in the order of the levels.
    pub(crate) fn commonest(&self, most: usize) -> Vec<u32> {
        let (counts, mut codes) = (self.counts(), Vec::from_iter(0..self.levels.len() as u32));
        codes.sort_by_key(|&code| std::cmp::Reverse(counts[code as usize]));
        codes.truncate(most);
        codes.sort_unstable();
        codes
    }

    /// Each row's code after every level is given a `new_code`.
    pub(crate) fn recoded<'a>(&'a self, new_code: &'a [u32]) -> impl Iterator<Item = u32> + 'a {
        recode(&self.codes, new_code)
    }

    /// For each of this column's levels, its code among `levels`, or [`Self::MISSING`].
    pub(crate) fn codes_among(&self, levels: &[String]) -> Vec<u32> {
        let known: HashMap<&String, u32> = levels.iter().zip(0..).collect();
        self.levels.iter().map(|level| known.get(level).copied().unwrap_or(Self::MISSING)).collect()
    }
}

fn count(codes: &[u32], levels: usize) -> Vec<usize> {
    let mut counts = vec![0; levels];
    codes.iter().filter(|&&code| code != Categorical::MISSING).for_each(|&code| counts[code as usize] += 1);
    counts
}

fn recode<'a>(codes: &'a [u32], new_code: &'a [u32]) -> impl Iterator<Item = u32> + 'a {
    codes.iter().map(|&code| new_code.get(code as usize).copied().unwrap_or(Categorical::MISSING))
}

/// One column of a [`Table`](super::Table).
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Column {
    /// Numbers; NaN is missing.
    Numeric(Numeric),
    /// Labels.
    Categorical(Categorical),
}

impl Column {
    /// A numeric column.
    pub fn numeric(values: impl Into<Numeric>) -> Self {
        Self::Numeric(values.into())
    }

    /// A categorical column with no missing labels. [`Categorical::new`] takes missing ones.
    pub fn categorical<S: AsRef<str>>(labels: impl IntoIterator<Item = S>) -> Self {
        Self::Categorical(Categorical::new(labels.into_iter().map(Some)))
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        match self {
            Self::Numeric(values) => values.len(),
            Self::Categorical(labels) => labels.codes.len(),
        }
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The numbers, if the column is numeric.
    pub fn as_numeric(&self) -> Option<&[f64]> {
        match self {
            Self::Numeric(values) => Some(values),
            Self::Categorical(_) => None,
        }
    }

    /// The labels, if the column is categorical.
    pub fn as_categorical(&self) -> Option<&Categorical> {
        match self {
            Self::Numeric(_) => None,
            Self::Categorical(labels) => Some(labels),
        }
    }

    /// The positions of the missing values.
    pub fn missing(&self) -> Vec<usize> {
        match self {
            Self::Numeric(values) => values.iter().enumerate().filter(|(_, v)| v.is_nan()).map(|(i, _)| i).collect(),
            Self::Categorical(labels) => (0..self.len()).filter(|&i| labels.codes[i] == Categorical::MISSING).collect(),
        }
    }

    pub(crate) fn take(&self, rows: &[usize]) -> Self {
        match self {
            Self::Numeric(values) => Self::Numeric(values.take(rows)),
            Self::Categorical(labels) => Self::Categorical(Categorical::from_codes(
                &labels.levels,
                rows.iter().map(|&row| labels.codes[row]).collect(),
            )),
        }
    }
}

impl<T: Into<Numeric>> From<T> for Column {
    fn from(values: T) -> Self {
        Self::numeric(values)
    }
}

impl From<Categorical> for Column {
    fn from(labels: Categorical) -> Self {
        Self::Categorical(labels)
    }
}
