/-!
A program that imports any part of `Lean` initialises all of it, which takes longer than checking a
thousand certificates. The kernel calls only into `Lean.Environment` and its imports. The linker
prefers these two definitions to the toolchain's, so the rest is neither linked nor initialised.
-/

namespace Verum.Kernel

@[extern "initialize_Lean_Environment"]
private opaque initializeEnvironment (builtin : UInt8) : IO Unit

@[export initialize_Lean]
def initializeLean (builtin : UInt8) : IO Unit := initializeEnvironment builtin

/-- A module that imports a part of `Std` initialises that part itself. -/
@[export initialize_Std]
def initializeStd (_builtin : UInt8) : IO Unit := pure ()

end Verum.Kernel
