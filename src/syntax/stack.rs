//! Recursion without stack overflow.

/// Runs `body`, growing the stack first if necessary. For recursive traversals outside the kernels,
/// whose depth the readers bound; each kernel has its own stack guard.
pub fn descend<T>(body: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(128 << 10, 8 << 20, body)
}
