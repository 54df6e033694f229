import Lake
open Lake DSL

package verum where
  srcDir := "lean"

lean_lib Verum where
  globs := #[.submodules `Verum]

@[default_target]
lean_exe ReferenceChecker

@[default_target]
lean_exe KernelChecker
