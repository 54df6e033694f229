//! The pinned Lean release.

/// The contents of `lean-toolchain`.
pub const PINNED_TOOLCHAIN: &str = include_str!("../../lean-toolchain");

/// The pinned release, such as `4.33.0`.
pub fn get_pinned_version() -> &'static str {
    PINNED_TOOLCHAIN.trim().rsplit(":v").next().unwrap_or_default()
}
