//! Compiling Lean modules in a sandbox with the pinned toolchain, and checking them.

use std::sync::LazyLock;

use verum::lean::toolchain::Toolchain;

use super::{RunOutput, Sandbox};

pub static TOOLCHAIN: LazyLock<Toolchain> = LazyLock::new(|| Toolchain::find().unwrap());

/// The value of `PATH` with the pinned toolchain first.
pub fn get_path_with_toolchain() -> String {
    super::prepend_to_path(TOOLCHAIN.lake.parent().unwrap())
}

impl Sandbox {
    /// Runs `lean` with the sandbox on its search path, and returns its standard output.
    pub fn run_lean(&self, arguments: &[&str]) -> String {
        let command = TOOLCHAIN.create_command("lean", arguments).dir(self.get_path(""));
        let command = command.before_spawn(|lean| {
            lean.env("LEAN_PATH", ".");
            Ok(())
        });
        let output = command.stdout_capture().unchecked().run().unwrap();
        let text = String::from_utf8(output.stdout).unwrap();
        assert!(output.status.success(), "lean {arguments:?}: {text}");
        text
    }

    /// Compiles `source` as the module `name`.
    pub fn compile_module(&self, name: &str, source: &str) -> &Sandbox {
        let (input, output) = (format!("{name}.lean"), format!("{name}.olean"));
        self.write_file(&input, source).run_lean(&[&input, "-o", &output]);
        self
    }

    /// Runs `verum` with the sandbox on `LEAN_PATH`.
    pub fn run_with_modules(&self, arguments: &str) -> RunOutput {
        RunOutput::from(self.create_command(arguments).env("LEAN_PATH", "."))
    }

    /// Runs `verum check-proof` with the sandbox on `LEAN_PATH`.
    pub fn check_modules(&self, arguments: &str) -> RunOutput {
        self.run_with_modules(&format!("check-proof {arguments}"))
    }
}
