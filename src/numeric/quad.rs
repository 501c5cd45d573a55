//! Four numbers in one register, for the loops that the compiler does not vectorise by itself.

use bytemuck::cast;
use pulp::{Simd, f64x4, m64x4};

/// An instruction set that works on four numbers at once. All give the same bits.
pub(crate) trait Quads: Simd<f64s = f64x4, m64s = m64x4> {
    #[inline(always)]
    fn quad(self, values: [f64; 4]) -> Quad<Self> {
        Quad(self, cast(values))
    }

    #[inline(always)]
    fn splat(self, value: f64) -> Quad<Self> {
        self.quad([value; 4])
    }
}

impl<S: Simd<f64s = f64x4, m64s = m64x4>> Quads for S {}

/// Evaluates an expression with the best [`Quads`] of this processor. What it calls must be inlined.
macro_rules! with_quads {
    ($simd:ident => $work:expr) => {
        'chosen: {
            #[cfg(target_arch = "x86_64")]
            if let Some($simd) = pulp::x86::V3::try_new() {
                break 'chosen $crate::numeric::quad::with_avx2(
                    $simd,
                    #[inline(always)]
                    || $work,
                );
            }
            let $simd = pulp::Scalar256b;
            $work
        }
    };
}
pub(crate) use with_quads;

/// Taking an `FnOnce` makes the closure one, and no other kind is sure to be inlined.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
pub(crate) fn with_avx2<T>(simd: pulp::x86::V3, work: impl FnOnce() -> T) -> T {
    simd.vectorize(work)
}

#[derive(Clone, Copy)]
pub(crate) struct Quad<S>(S, f64x4);

macro_rules! operators {
    ($($name:ident $method:ident $operation:ident),*) => {$(
        impl<S: Quads> std::ops::$name for Quad<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(self.0, self.0.$operation(self.1, other.1))
            }
        }
    )*};
}

operators!(Add add add_f64s, Sub sub sub_f64s, Mul mul mul_f64s, Div div div_f64s, BitAnd bitand and_f64s, BitOr bitor or_f64s);

/// None of these is meant for NaN.
impl<S: Quads> Quad<S> {
    #[inline(always)]
    pub fn values(self) -> [f64; 4] {
        cast(self.1)
    }

    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        Self(self.0, self.0.max_f64s(self.1, other.1))
    }

    #[inline(always)]
    pub fn min(self, other: Self) -> Self {
        Self(self.0, self.0.min_f64s(self.1, other.1))
    }

    #[inline(always)]
    pub fn abs(self) -> Self {
        Self(self.0, self.0.abs_f64s(self.1))
    }

    /// All ones where this is at most `other`, and zeros elsewhere.
    #[inline(always)]
    pub fn at_most(self, other: Self) -> Self {
        Self(self.0, cast(self.0.less_than_or_equal_f64s(self.1, other.1)))
    }
}
