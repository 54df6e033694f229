//! Extending a store that was frozen.

use std::sync::Arc;

use super::Store;

impl Store {
    /// Reverses [`Store::freeze`], so that the next one need not intern the new nodes again. Handles
    /// stay valid. The nodes are copied only if a clone of the store still exists.
    pub(crate) fn thaw(&mut self) {
        self.freeze();
        self.overlay = Arc::unwrap_or_clone(std::mem::take(&mut self.base));
    }
}
