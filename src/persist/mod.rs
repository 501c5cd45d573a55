//! Saving and loading models. `docs/saving.md` describes the file.

mod registry;

use crate::error::{Error, Result};
use crate::regressor::{AnyModel, Model};
use serde::{Deserialize, Serialize};
use std::any::{Any, type_name};
use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;

const MAGIC: &[u8; 8] = b"RESIDUA\0";
/// The format that this release writes, and the newest that it reads.
const VERSION: u32 = 1;
const HEADER: usize = 24;
/// Lists and maps within each other. Each wrapper takes about four levels.
const MOST_DEPTH: usize = 400;

fn refusal(problem: impl Into<String>) -> Error {
    Error::NotLoadable { problem: problem.into() }
}

/// The bytes that [`save`] writes.
///
/// # Errors
/// [`Error::NotSaveable`] if a part of the model is a closure or comes from another crate.
pub fn to_bytes<M: Model>(model: &M) -> Result<Vec<u8>> {
    let mut bytes = vec![0; HEADER];
    let written = registry::Saved(model, type_name::<M>())
        .serialize(&mut rmp_serde::Serializer::new(&mut bytes).with_struct_map());
    written.map_err(|error| Error::NotSaveable { part: error.to_string() })?;
    let (length, checksum) = ((bytes.len() - HEADER) as u64, crc32fast::hash(&bytes[HEADER..]));
    bytes[..HEADER].copy_from_slice(
        &[&MAGIC[..], &VERSION.to_le_bytes(), &length.to_le_bytes(), &checksum.to_le_bytes()].concat(),
    );
    Ok(bytes)
}

/// The length and checksum of what follows the header.
fn read_header(bytes: &[u8]) -> Result<(u64, u32)> {
    let number = |range: std::ops::Range<usize>| {
        bytes[range].iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte))
    };
    if !bytes.starts_with(&MAGIC[..bytes.len().clamp(1, MAGIC.len())]) {
        return Err(refusal("this is not a residua model; give a file that `residua::save` wrote"));
    }
    if bytes.len() < HEADER {
        return Err(refusal("it is cut short; copy or save it again"));
    }
    match number(8..12) {
        0 => Err(refusal("its header is damaged; copy or save it again")),
        version if version > VERSION.into() => {
            Err(refusal(format!("it has format {version}, and this release reads up to {VERSION}; update residua")))
        }
        _ => Ok((number(12..20), number(20..24) as u32)),
    }
}

/// The model in bytes from [`to_bytes`], as an [`AnyModel`] or as its own type.
///
/// # Errors
/// [`Error::NotLoadable`] if the bytes are no model, are cut short, altered or from a newer release, or
/// hold another type than `M`.
pub fn from_bytes<M: Model + Clone>(bytes: &[u8]) -> Result<M> {
    let ((length, checksum), content) = (read_header(bytes)?, bytes.get(HEADER..).unwrap_or_default());
    if (content.len() as u64) < length {
        return Err(refusal(format!("it is cut short, at {} of {length} bytes; copy or save it again", content.len())));
    }
    if content.len() as u64 > length || crc32fast::hash(content) != checksum {
        return Err(refusal("it was altered after it was saved, as its checksum shows; copy or save it again"));
    }
    let mut reader = rmp_serde::Deserializer::from_read_ref(content);
    reader.set_max_depth(MOST_DEPTH);
    let model = AnyModel::deserialize(&mut reader)
        .map_err(|error| refusal(format!("its content is not a valid model: {error}")))?;
    let wanted = (&model as &dyn Any).downcast_ref::<M>().or_else(|| model.downcast_ref());
    wanted.cloned().ok_or_else(|| {
        refusal(format!("it holds a `{}`, not a `{}`; load it as an `AnyModel`", model.type_name(), type_name::<M>()))
    })
}

/// Writes a model to a file, which then holds either all of it or what it held before.
///
/// ```
/// use residua::prelude::*;
///
/// let model = LinearRegression::new().fit(&residua::datasets::perch().with_target("weight")?)?;
/// let path = std::env::temp_dir().join("perch.residua");
/// residua::save(&model, &path)?;
/// let again: LinearModel = residua::load(&path)?;
/// assert_eq!(again.summary(), model.summary());
/// # Ok::<(), residua::Error>(())
/// ```
///
/// # Errors
/// As for [`to_bytes`], and if the file cannot be written.
pub fn save(model: &impl Model, path: impl AsRef<Path>) -> Result<()> {
    let (bytes, given) = (to_bytes(model)?, path.as_ref());
    // A link keeps pointing at the file, and a file that is replaced keeps its permissions.
    let path = given.canonicalize().or_else(|_| std::path::absolute(given)).map_err(Error::io(given))?;
    let write = || {
        let create = |path: &Path| File::options().write(true).create_new(true).open(path);
        let mut file = tempfile::Builder::new().make_in(path.parent().unwrap_or(&path), create)?;
        if let Ok(old) = path.metadata() {
            if !old.is_file() {
                return Err(std::io::Error::other("it is not a regular file"));
            }
            file.as_file().set_permissions(old.permissions())?;
        }
        file.write_all(&bytes)?;
        file.as_file().sync_all()?;
        file.persist(&path).map(drop).map_err(|error| error.error)
    };
    write().map_err(Error::io(given))
}

/// Reads a model that [`save`] wrote, as an [`AnyModel`] or as its own type.
///
/// # Errors
/// As for [`from_bytes`], and if the file cannot be read.
pub fn load<M: Model + Clone>(path: impl AsRef<Path>) -> Result<M> {
    let (path, mut bytes) = (path.as_ref(), Vec::new());
    let file = File::open(path).map_err(Error::io(path))?;
    (&file).take(HEADER as u64).read_to_end(&mut bytes).map_err(Error::io(path))?;
    let (length, _) = read_header(&bytes)?;
    file.take(length.saturating_add(1)).read_to_end(&mut bytes).map_err(Error::io(path))?;
    from_bytes(&bytes)
}
