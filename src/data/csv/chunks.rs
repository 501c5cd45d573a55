//! Decoded text in pieces that end where a record does, so that each can be parsed by itself.

use super::CsvOptions;
use super::layout::{self, Layout, line_count, line_starts};
use crate::error::{Error, Result};
use encoding_rs::Encoding;
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};
use std::io::Read;
use std::path::{Path, PathBuf};
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

/// The layout is decided on at least this much text.
const FIRST_LOOK: usize = 1 << 20;
const LONGEST_RECORD: usize = 1 << 26;

/// Whole records. Any chunk but the first starts with the line end of the record before it.
pub(super) struct Chunk {
    pub text: String,
    /// The line on which it starts, counting from 1.
    line: u64,
    pub is_first: bool,
}

impl Chunk {
    fn new(bytes: Vec<u8>, line: u64, is_first: bool) -> Result<Self> {
        let text = String::from_utf8(bytes).map_err(|error| Error::Csv {
            line: line + line_count(&error.as_bytes()[..error.utf8_error().valid_up_to()]),
            problem: "this is not UTF-8 text; save the file as UTF-8, or name its encoding with `CsvOptions::encoding`"
                .to_owned(),
        })?;
        // macOS writes an accent as a letter and a mark, which would make a second level of the same label.
        let is_composed = text.is_ascii() || is_nfc_quick(text.chars()) == IsNormalized::Yes;
        Ok(Self { text: if is_composed { text } else { text.nfc().collect() }, line, is_first })
    }

    pub fn error_at(&self, offset: usize, problem: impl Into<String>) -> Error {
        Error::Csv { line: self.line + line_count(&self.text.as_bytes()[..offset]), problem: problem.into() }
    }
}

pub(super) struct Chunks<R> {
    decoder: DecodeReaderBytes<R, Vec<u8>>,
    path: PathBuf,
    /// What has been read and not yet handed out.
    waiting: Vec<u8>,
    size: usize,
    line: u64,
    delimiter: u8,
    is_first: bool,
    is_exhausted: bool,
}

fn is_line_end(byte: &u8) -> bool {
    matches!(byte, b'\r' | b'\n')
}

impl<R: Read> Chunks<R> {
    /// Finds the layout, and prepares chunks of about `size` bytes from the header on.
    pub fn open(reader: R, path: &Path, options: &CsvOptions, size: usize) -> Result<(Self, Layout)> {
        let unknown =
            |label: &str| Error::other(format!("`{label}` is no encoding label; try `windows-1252` or `euc-kr`"));
        let encoding = options
            .encoding
            .as_deref()
            .map(|label| Encoding::for_label(label.as_bytes()).ok_or_else(|| unknown(label)));
        let decoder = DecodeReaderBytesBuilder::new()
            .encoding(encoding.transpose()?)
            .bom_override(true)
            .utf8_passthru(true)
            .strip_bom(true)
            .build(reader);
        let mut own = Self {
            decoder,
            path: path.to_owned(),
            waiting: Vec::new(),
            size: size.clamp(1, 1 << 30),
            line: 1,
            delimiter: b',',
            is_first: true,
            is_exhausted: false,
        };
        let lines = options.header_line.unwrap_or(0).saturating_add(3) as u64;
        own.fill(FIRST_LOOK)?;
        while !own.is_exhausted && line_count(&own.waiting) < lines {
            own.read_more()?;
        }
        let end = own.waiting.iter().rposition(is_line_end).filter(|_| !own.is_exhausted).unwrap_or(own.waiting.len());
        let first = Chunk::new(own.waiting[..end].to_vec(), 1, true)?;
        let layout = layout::detect(&first, options)?;
        let title = line_count(&first.text.as_bytes()[..layout.start]);
        let start = line_starts(&own.waiting).take(title as usize).last().unwrap_or(0);
        own.waiting.drain(..start);
        (own.line, own.delimiter) = (1 + title, layout.delimiter);
        Ok((own, layout))
    }

    fn fill(&mut self, length: usize) -> Result<()> {
        let wanted = length.saturating_sub(self.waiting.len());
        if !self.is_exhausted && wanted > 0 {
            self.waiting.reserve(wanted.min(LONGEST_RECORD));
            self.is_exhausted = (&mut self.decoder)
                .take(wanted as u64)
                .read_to_end(&mut self.waiting)
                .map_err(Error::io(&self.path))?
                < wanted;
        }
        Ok(())
    }

    fn read_more(&mut self) -> Result<()> {
        if self.waiting.len() >= LONGEST_RECORD.max(self.size) {
            let problem = "a row that starts here is over 64 MB long; look for a quote that never closes".to_owned();
            return Err(Error::Csv {
                line: self.line
                    + line_count(&self.waiting[..self.waiting.iter().position(|byte| !is_line_end(byte)).unwrap_or(0)]),
                problem,
            });
        }
        self.fill(2 * self.waiting.len())
    }

    /// Where the last whole record in `bytes` ends, before its line ends.
    fn end_of_records(&self, bytes: &[u8]) -> usize {
        let mut end = bytes.iter().rposition(is_line_end).unwrap_or(0);
        // A line end between quotes ends nothing, and only the parser can tell.
        if memchr::memchr(b'"', bytes).is_some() {
            let (mut records, mut record) = (layout::reader(bytes, self.delimiter), csv::ByteRecord::new());
            while records.read_byte_record(&mut record).is_ok_and(|has_more| has_more) {
                end = record.position().map_or(0, |position| position.byte() as usize);
            }
        }
        bytes[..end].iter().rposition(|byte| !is_line_end(byte)).map_or(0, |last| last + 1)
    }

    fn next_chunk(&mut self) -> Result<Chunk> {
        self.fill(self.size)?;
        let mut reach = self.size;
        let end = loop {
            if self.is_exhausted && reach >= self.waiting.len() {
                break self.waiting.len();
            }
            match self.end_of_records(&self.waiting[..reach.min(self.waiting.len())]) {
                0 if reach >= self.waiting.len() => self.read_more()?,
                0 => {}
                end => break end,
            }
            reach = reach.saturating_mul(2);
        };
        let mut rest = Vec::with_capacity((self.waiting.len() - end).max(self.size.min(FIRST_LOOK)));
        rest.extend_from_slice(&self.waiting[end..]);
        self.waiting.truncate(end);
        let (mut bytes, line) = (std::mem::replace(&mut self.waiting, rest), self.line);
        if bytes.capacity() > 2 * bytes.len() {
            bytes.shrink_to_fit();
        }
        self.line += line_count(&bytes);
        Chunk::new(bytes, line, std::mem::take(&mut self.is_first))
    }
}

/// It ends after an error.
impl<R: Read> Iterator for Chunks<R> {
    type Item = Result<Chunk>;

    fn next(&mut self) -> Option<Result<Chunk>> {
        let chunk = (!self.is_exhausted || !self.waiting.is_empty()).then(|| self.next_chunk())?;
        if chunk.is_err() {
            (self.waiting, self.is_exhausted) = (Vec::new(), true);
        }
        Some(chunk)
    }
}
