//! Where the records and fields of a chunk lie.

use super::chunks::Chunk;
use super::layout::{reader, start_of};
use crate::error::{Error, Result};
use csv::StringRecord;
use std::borrow::Cow;
use std::ops::Range;

#[derive(Clone)]
pub(super) struct Record {
    /// Its first byte in the chunk.
    pub start: usize,
    /// Its fields' places among the bounds.
    pub fields: Range<usize>,
}

pub(super) struct Fields<'a> {
    text: Cow<'a, str>,
    /// Where each field of a record starts, and then where one more would.
    bounds: Vec<usize>,
    /// The bytes between a field and the next.
    gap: usize,
}

impl<'a> Fields<'a> {
    pub fn new() -> Self {
        Self { text: Cow::Borrowed(""), bounds: Vec::new(), gap: 0 }
    }

    /// The fields of a chunk, and its records but for empty lines.
    pub fn of(chunk: &'a Chunk, delimiter: u8) -> Result<(Self, Vec<Record>)> {
        let is_bare = memchr::memchr(b'"', chunk.text.as_bytes()).is_none();
        if is_bare { Ok(Self::in_place(&chunk.text, delimiter)) } else { Self::unquoted(chunk, delimiter) }
    }

    /// With no quote there is nothing to parse or copy, which saves a fifth of the time of reading.
    fn in_place(text: &'a str, delimiter: u8) -> (Self, Vec<Record>) {
        let (bytes, mut records, mut first) = (text.as_bytes(), Vec::new(), 0);
        let mut bounds = Vec::with_capacity(bytes.len() / 8 + 1);
        bounds.push(0);
        for end in memchr::memchr3_iter(delimiter, b'\n', b'\r', bytes).chain([bytes.len()]) {
            bounds.push(end + 1);
            if bytes.get(end) != Some(&delimiter) {
                let (start, last) = (bounds[first], bounds.len() - 1);
                records.extend((start < end).then_some(Record { start, fields: first..last }));
                first = last;
            }
        }
        (Self { text: Cow::Borrowed(text), bounds, gap: 1 }, records)
    }

    fn unquoted(chunk: &Chunk, delimiter: u8) -> Result<(Self, Vec<Record>)> {
        let (text, mut record, mut records) = (&chunk.text, StringRecord::new(), Vec::new());
        let (mut fields, mut parser) = (Self::new(), reader(text.as_bytes(), delimiter));

        fields.text.to_mut().reserve(text.len());
        while parser.read_record(&mut record).map_err(Error::other)? {
            let start = start_of(&record, text);
            if parser.position().byte() as usize == text.len() && has_open_quote(&text.as_bytes()[start..], &record) {
                return Err(chunk.error_at(start, "a quote opens here and never closes; close or remove it"));
            }
            let lengths = (0..record.len()).map(|field| record.range(field).map_or(0, |range| range.len()));
            records.push(Record { start, fields: fields.push(record.as_slice(), lengths) });
        }
        Ok((fields, records))
    }

    /// Adds fields that lie end to end in `text`, to those from [`new`](Self::new).
    pub fn push(&mut self, text: &str, lengths: impl IntoIterator<Item = usize>) -> Range<usize> {
        let (first, mut end) = (self.bounds.len(), self.text.len());
        self.bounds.push(end);
        self.bounds.extend(lengths.into_iter().map(|length| {
            end += length;
            end
        }));
        self.text.to_mut().push_str(text);
        first..self.bounds.len() - 1
    }

    pub fn push_empty(&mut self) -> Range<usize> {
        self.bounds.extend([0, self.gap]);
        self.bounds.len() - 2..self.bounds.len() - 1
    }

    #[inline(always)]
    pub fn get(&self, place: usize) -> &str {
        &self.text[self.bounds[place]..self.bounds[place + 1] - self.gap]
    }
}

/// The parser lets an unclosed quote swallow the rest of the file as one cell.
fn has_open_quote(raw: &[u8], record: &StringRecord) -> bool {
    raw.iter().filter(|&&byte| byte == b'"').count() % 2 == 1 && record.as_slice().contains(['\r', '\n'])
}
