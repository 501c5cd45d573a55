//! Fresh memory for long columns.

/// Storage that starts as zeros.
pub(crate) trait Zeroed: AsRef<[f64]> + AsMut<[f64]> {
    fn zeroed(length: usize) -> Self;
}

impl Zeroed for Vec<f64> {
    fn zeroed(length: usize) -> Self {
        vec![0.0; length]
    }
}

/// Numbers that lie in huge pages, where Linux offers them. Faulting in ordinary pages takes longer
/// than the arithmetic of most transforms.
pub(crate) enum Buffer {
    Heap(Vec<f64>),
    #[cfg(target_os = "linux")]
    Mapped(memmap2::MmapMut, usize),
}

impl Zeroed for Buffer {
    fn zeroed(length: usize) -> Self {
        #[cfg(target_os = "linux")]
        {
            const HUGE_PAGE: usize = 2 << 20;
            let bytes = length * size_of::<f64>();
            if bytes >= 2 * HUGE_PAGE
                && let Ok(map) = memmap2::MmapMut::map_anon(bytes.next_multiple_of(HUGE_PAGE))
                && map.advise(memmap2::Advice::HugePage).is_ok()
            {
                return Self::Mapped(map, length);
            }
        }
        Self::Heap(Vec::zeroed(length))
    }
}

impl AsRef<[f64]> for Buffer {
    fn as_ref(&self) -> &[f64] {
        match self {
            Self::Heap(values) => values,
            #[cfg(target_os = "linux")]
            Self::Mapped(map, length) => &bytemuck::cast_slice(map)[..*length],
        }
    }
}

impl AsMut<[f64]> for Buffer {
    fn as_mut(&mut self) -> &mut [f64] {
        match self {
            Self::Heap(values) => values,
            #[cfg(target_os = "linux")]
            Self::Mapped(map, length) => &mut bytemuck::cast_slice_mut(map)[..*length],
        }
    }
}
