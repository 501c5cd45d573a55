//! Drawing plots as SVG. This module alone knows kuva, which lays out the axes and writes the elements.

mod axis;
mod canvas;
mod cloud;

use super::figure::{Figure, Plot};
use crate::error::{Error, Result};
use canvas::{HEIGHT, WIDTH};
use maud::{PreEscaped, html};
use std::path::Path;

/// Puts plots two to a row in an image that scales with its box.
fn image(plots: &[Plot]) -> String {
    let (width, height) = (WIDTH * plots.len().clamp(1, 2) as f64, HEIGHT * plots.len().div_ceil(2).max(1) as f64);
    let label = crate::text::inert(&crate::text::list(plots.iter().map(|plot| &plot.title), usize::MAX));
    let image = html! {
        svg xmlns="http://www.w3.org/2000/svg" width=(width) height=(height) viewBox={"0 0 " (width) " " (height)} role="img" aria-label=(label) {
            @for (place, plot) in plots.iter().enumerate() {
                g transform={"translate(" (WIDTH * (place % 2) as f64) " " (HEIGHT * (place / 2) as f64) ")"} stroke-linecap="round" stroke-linejoin="round" {
                    (PreEscaped(canvas::draw(plot)))
                }
            }
        }
    };
    image.into_string()
}

macro_rules! drawable {
    ($($kind:ty: $own:ident => $plots:expr;)*) => {$(
        impl $kind {
            /// The picture as SVG, to save or to put in a page. The same plot gives the same bytes.
            pub fn to_svg(&self) -> String {
                let $own = self;
                image($plots)
            }

            /// Writes [`to_svg`](Self::to_svg) to a file.
            ///
            /// # Errors
            /// If the file cannot be written.
            pub fn save_svg(&self, path: impl AsRef<Path>) -> Result<()> {
                std::fs::write(&path, self.to_svg()).map_err(Error::io(path.as_ref()))
            }

            /// What an evcxr notebook calls to show the picture.
            pub fn evcxr_display(&self) {
                println!("EVCXR_BEGIN_CONTENT image/svg+xml\n{}\nEVCXR_END_CONTENT", self.to_svg());
            }
        }
    )*};
}

drawable! {
    Plot: plot => std::slice::from_ref(plot);
    Figure: figure => &figure.0;
}
