//! Imports and confirmations of named inputs, whose errors name the file.

use std::io::Read;
use std::path::Path;

use serde_json::json;
use sha2::{Digest, Sha256};

use super::{ImportedProof, InputRole, confirm_claim, import};
use crate::format::json::Labels;
use crate::format::{
    self, Battery, Bounds, Decompressor, Input, InputError, ParseError, ReadOptions,
};

#[derive(Debug, thiserror::Error)]
pub enum SourceError {
    /// The proof does not refute the problem, or the certificate has another claim.
    #[error(transparent)]
    Rejected(InputError),
    /// An input is unreadable or unsupported.
    #[error(transparent)]
    Unreadable(#[from] InputError),
}

#[derive(Debug, thiserror::Error)]
enum ConfirmError {
    #[error("--confirm needs one certificate")]
    NotOneCertificate,
    #[error("its claim is not that of {problem_name}")]
    ClaimMismatch { problem_name: String },
}

/// The name and contents of a problem or a proof.
pub struct Source {
    name: String,
    bytes: Vec<u8>,
}

impl Source {
    pub fn read((name, reader): (String, impl Read), bounds: Bounds) -> Result<Self, InputError> {
        let mut bytes = Vec::new();
        let read_all = |contents: Decompressor| {
            contents.take(bounds.bytes.saturating_add(1)).read_to_end(&mut bytes)
        };
        match Decompressor::new(reader, bounds).and_then(read_all) {
            Ok(length) if length as u64 <= bounds.bytes => Ok(Source { name, bytes }),
            Ok(_) => Err(bounds.build_size_error().in_file(name)),
            Err(error) => Err(ParseError::from(error).in_file(name)),
        }
    }

    /// Imports `proof` as a refutation of this problem. The labels have the problem's metadata.
    pub fn import_proof(
        self,
        proof: Source,
        bounds: Bounds,
    ) -> Result<(ImportedProof, Labels<'static>), SourceError> {
        let imported = import(&self.bytes, &proof.bytes, bounds).map_err(|error| {
            let name = if error.role == InputRole::Problem { &self.name } else { &proof.name };
            let variant =
                if error.is_rejection() { SourceError::Rejected } else { SourceError::Unreadable };
            variant(error.error.in_file(name))
        })?;
        let name = Path::new(&self.name).file_name().map(|name| name.to_string_lossy());
        let sha256 = hex::encode(Sha256::digest(&self.bytes));
        let metadata = Some(json!({"problem": {"name": name, "sha256": sha256}}));
        Ok((imported, Labels { metadata, ..Labels::default() }))
    }

    /// Reads the certificate `name` from `reader`, and returns it if it has this problem's claim.
    pub fn confirm_certificate(
        self,
        name: &str,
        reader: impl Read,
        bounds: Bounds,
    ) -> Result<ImportedProof, SourceError> {
        let create_error = |error: ConfirmError| ParseError::new(error).in_file(name);
        let options = ReadOptions { bounds, ..ReadOptions::default() };
        let (store, entry) = match format::read_stored_input(name, reader, options)? {
            Input::Battery(Battery { store, mut entries, .. }) if entries.len() == 1 => {
                (store, entries.remove(0))
            }
            _ => return Err(create_error(ConfirmError::NotOneCertificate).into()),
        };
        let confirmed = confirm_claim(&self.bytes, store, entry.certificate, bounds);
        confirmed.map_err(|error| error.error.in_file(&self.name))?.ok_or_else(|| {
            let error = ConfirmError::ClaimMismatch { problem_name: self.name };
            SourceError::Rejected(create_error(error))
        })
    }
}
