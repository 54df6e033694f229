//! Running a kernel that takes nanoda's configuration file, in the protocol of the other kernels.

use std::io;

use serde_json::json;

use crate::policy::Policy;
use crate::process::cleanup::TempFile;

/// Whether the kernel `name` takes a configuration file, by leanprover/comparator's rule.
pub fn is_nanoda(name: &str) -> bool {
    name.contains("noda")
}

/// A configuration that reads an export from standard input. Dropping it removes its file.
pub struct NanodaConfig(TempFile);

impl NanodaConfig {
    /// It lists the axioms of `policy`, unless that permits some without naming them.
    pub fn new(policy: &Policy) -> io::Result<NanodaConfig> {
        let permits_all = policy.allow_all || policy.native_checker.is_some();
        let names = policy.registry_entries.iter().map(|entry| &entry.name).chain(&policy.allowed);
        let config = json!({
            "use_stdin": true,
            "permitted_axioms": Vec::from_iter(names.filter(|_| !permits_all)),
            "unpermitted_axiom_hard_error": !permits_all,
            "unsafe_permit_all_axioms": permits_all,
            "nat_extension": true,
            "string_extension": true,
        });
        let file = TempFile::new(".json")?;
        serde_json::to_writer(file.file(), &config)?;
        Ok(NanodaConfig(file))
    }

    /// A command that runs `command` on this configuration and on the export that is appended to it.
    /// Nanoda rejects by panicking, with status 101, and a shell reports SIGKILL as 137. If the
    /// program is not found, the result is `command`, so that the error is that of starting it.
    pub fn wrap_command(&self, command: &[String]) -> Vec<String> {
        let Ok(program) = which::which(&command[0]) else { return command.to_vec() };
        let words: String = (1..=command.len() + 1).map(|i| format!("\"${{{i}}}\" ")).collect();
        let script = format!(
            "{words}<\"${{{}}}\"; status=$?; case $status in 101) exit 1;; 137) exit 2;; esac; exit $status",
            command.len() + 2
        );
        let mut command = command.to_vec();
        // The report has the digest of each argument that names a file.
        command[0] = program.to_string_lossy().into();
        let shell = ["/bin/sh", "-c", &script, "sh"].map(String::from);
        [&shell[..], &command, &[self.0.path().to_string_lossy().into()]].concat()
    }
}
