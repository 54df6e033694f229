//! Why compiled modules could not be read.

use super::header::{Layout, MINOR_VERSIONS};
use crate::format::module::ModuleName;
use crate::format::{InputError, LimitError};
use crate::syntax::Theory;

/// The start of the scope of a constant whose name an earlier module has taken.
pub const RENAMED_SCOPE: &str = "in module ";
/// The start of the scope of a name that its module does not import.
pub const NOT_VISIBLE_SCOPE: &str = "not visible in ";

/// An error at a position of a [`Region`](super::region::Region). It is boxed, so that a
/// successful result stays in registers.
#[derive(Debug)]
pub struct DecodeError(pub Box<(usize, FormatError)>);

pub type Result<T> = std::result::Result<T, DecodeError>;

/// What is wrong at one position of a file.
#[derive(Debug, thiserror::Error)]
pub enum FormatError {
    #[error("the file does not start with `olean`, so it is not a compiled Lean module")]
    BadMagic,
    #[error(
        "the .olean header has version {version} and flags {flags} (Lean {lean_version:?}), an \
         unknown layout; that release of Lean writes a version in {:?} and flags in {:?}",
        layout.get_formats().0,
        layout.get_formats().1
    )]
    UnknownHeader { version: u8, flags: u8, lean_version: String, layout: Layout },
    #[error(
        "the module was compiled by Lean {lean_version:?} (.olean version {version}), but this \
         release reads Lean 4.{first} to 4.{last}",
        first = MINOR_VERSIONS.start(),
        last = MINOR_VERSIONS.end()
    )]
    UnsupportedLean { version: u8, lean_version: String },
    #[error(
        "the file has {file_size} bytes, which are not a header, {data_size} bytes of data, and \
         empty tables of closures and libraries"
    )]
    InvalidSections { data_size: u64, file_size: usize },
    #[error("the header does not match that of the module's .olean file; rebuild the module")]
    ForeignPart,
    #[error("the imports differ from those in the module's .olean file; rebuild the module")]
    ImportMismatch,
    #[error("truncated: the object here extends past the end of the file")]
    Truncated,
    #[error("the field {0:#x} does not point to an earlier object of the module")]
    InvalidPointer(u64),
    #[error(
        "expected {expected}, found an object with tag {tag}, {field_count} fields and size {size}"
    )]
    UnexpectedObject { expected: &'static str, tag: u8, field_count: u8, size: u16 },
    #[error("expected {expected}, found the scalar {value}")]
    UnexpectedScalar { expected: &'static str, value: u64 },
    #[error("the string is not null-terminated UTF-8")]
    InvalidString,
    #[error("the natural number is negative")]
    NegativeNumber,
    #[error("the digits of the big number do not follow its header")]
    InvalidNumber,
    #[error(
        "the big number of {0} bytes is not normalized: expected whole 64-bit digits, no leading \
         zero digit, and a value of at least 2^63"
    )]
    UnnormalizedNumber(usize),
    #[error("a numeric name component exceeds 2^64 - 1")]
    NameComponentOverflow,
    #[error("`constNames` does not list the names of `constants`")]
    NameListMismatch,
    #[error("`constTrie?`, from which Lean imports, differs from `constants` at `{0}`")]
    TrieMismatch(String),
    #[error("the module declares `{0}` twice")]
    DuplicateConstant(String),
    #[error("the lists, tries and literals of the module expand to more than {0} elements")]
    ExcessiveSharing(usize),
    #[error(transparent)]
    LimitExceeded(LimitError),
    #[error(
        "a literal or quotient here needs `{builtin}`, which the kernels identify by name, but \
         modules {first_module} and {module} both declare `{name}`; check them in separate runs"
    )]
    AmbiguousBuiltin { builtin: String, name: String, module: String, first_module: String },
    #[error("the name component «{0}» is reserved")]
    ReservedName(String),
    #[error("the names `{0}` and `{1}` have the same 64-bit hash; rename one of them")]
    HashCollision(String, String),
    #[error("the file changed while it was being checked; run again when the build has finished")]
    FileChanged,
    /// An error in another module, which was opened to resolve a name.
    #[error(transparent)]
    Import(#[from] InputError),
}

#[derive(Debug, thiserror::Error)]
#[error("byte {offset}: {error}")]
pub struct FileError {
    pub offset: usize,
    pub error: FormatError,
}

/// Whether `error` means that a module is intact, but has a literal that is no term of the calculus.
pub fn is_invalid_literal(error: &InputError) -> bool {
    matches!(error.downcast_ref(), Some(FileError { error: FormatError::NegativeNumber, .. }))
}

impl FormatError {
    #[cold]
    pub fn at_position(self, position: usize) -> DecodeError {
        DecodeError(Box::new((position, self)))
    }
}

/// A module, with the release of Lean that selects its edition.
#[derive(Clone, Debug)]
pub struct ModuleEdition {
    pub name: ModuleName,
    pub lean_version: String,
    pub theory: Theory,
}

impl std::fmt::Display for ModuleEdition {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let ModuleEdition { name, lean_version, theory } = self;
        write!(out, "module {name} (Lean {lean_version:?}, edition {})", theory.name())
    }
}

/// Why a set of well-formed modules does not form an environment.
#[derive(Debug, thiserror::Error)]
pub enum LinkError {
    #[error("module {0} imports itself, directly or indirectly")]
    ImportCycle(ModuleName),
    #[error(
        "module {0} has a `module` header, but its .olean.server or .olean.private file is missing"
    )]
    MissingParts(ModuleName),
    #[error("module {importer} has a `module` header, but its import {imported} has none")]
    NonModuleImport { importer: ModuleName, imported: ModuleName },
    #[error(
        "{first} and {second} are in different editions of Lean's theory; rebuild them with one \
         release of Lean, or check them in separate runs"
    )]
    MixedEditions { first: Box<ModuleEdition>, second: Box<ModuleEdition> },
    #[error(
        "`{name}` is defined in more than one module in the scope of {importer}: {first} and \
         {second}. Lean allows that only for theorems with the same statement"
    )]
    Conflict { name: String, importer: String, first: String, second: String },
}
