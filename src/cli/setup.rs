//! `verum setup`.

use super::output::Error;
use crate::lean::package::{Package, Target};
use crate::lean::toolchain::Toolchain;
use crate::report::model::Status;

pub fn run() -> Result<Status, Error> {
    Toolchain::install()?;
    for target in [Target::Reference, Target::Kernel, Target::Proofs] {
        Package::from_embedded(target).build()?;
    }
    Ok(Status::Passed)
}
