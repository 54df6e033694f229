//! `verum attest`.

use std::path::PathBuf;

use clap::Args;

use super::output::{Error, print_error, write_stdout};
use crate::audit::roster::{Proofs, attest_manifest, diff_entries};
use crate::format;
use crate::manifest::{self, Attestation, Manifest};
use crate::process::output_file::save_file;
use crate::report::escape::escape_line;
use crate::report::model::Status;

#[derive(Args)]
pub struct Arguments {
    /// The manifest to rewrite
    manifest: PathBuf,
    /// Build and read the proofs of this checkout, not the embedded ones
    #[arg(long, value_name = "DIR")]
    sources: Option<PathBuf>,
}

pub fn run(arguments: &Arguments) -> Result<Status, Error> {
    let (old_manifest, _) = format::read_settings::<Manifest>(&arguments.manifest)?;
    let proofs = Proofs::load(arguments.sources.as_deref())?;
    let (new_manifest, declaration_count) = match attest_manifest(&old_manifest, &proofs) {
        Ok(attested) => attested,
        Err(error) => {
            print_error(&error);
            return Ok(error.get_status());
        }
    };
    save_file(&arguments.manifest, |out| {
        writeln!(out, "{}", serde_json::to_string_pretty(&new_manifest)?)
    })?;
    let changes = diff_entries(&old_manifest, &new_manifest);
    let is_discharged = |entry: &&Attestation| entry.status == manifest::Status::Discharged;
    let rule_count = new_manifest.rules.iter().filter(is_discharged).count();
    let theorem_count = rule_count + new_manifest.theorems.len();
    write_stdout(|out| {
        for change in &changes {
            writeln!(out, "{}", escape_line(&change.to_string()))?;
        }
        if old_manifest.proof_digest != new_manifest.proof_digest {
            writeln!(out, "changed: the digest of the proof sources")?;
        }
        if old_manifest.wrapper_digest != new_manifest.wrapper_digest {
            writeln!(out, "changed: the reference checker's wrapper, which no theorem covers")?;
        }
        writeln!(out, "kernels A and B accept the proofs: {declaration_count} declarations")?;
        writeln!(out, "attested {theorem_count} theorems; entries changed: {}", changes.len())
    })?;
    Ok(Status::Passed)
}
