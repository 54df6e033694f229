//! Finding an entry of a battery by its id.

use super::Battery;

/// The number of ids that an error lists.
const MAX_LISTED_IDS: usize = 5;

#[derive(Debug, thiserror::Error)]
pub enum SelectionError {
    #[error("no certificate has the id `{id}`; there are {available_ids}")]
    UnknownId { id: String, available_ids: String },
    #[error("name one of its certificates: {available_ids}")]
    MissingId { available_ids: String },
}

impl Battery {
    /// The index of the entry with `id` or, without an id, of the only entry.
    pub fn select_entry(&self, id: Option<&str>) -> Result<usize, SelectionError> {
        match id {
            Some(id) => self.entries.iter().position(|entry| entry.id == id).ok_or_else(|| {
                SelectionError::UnknownId { id: id.into(), available_ids: self.format_ids() }
            }),
            None if self.entries.len() == 1 => Ok(0),
            None => Err(SelectionError::MissingId { available_ids: self.format_ids() }),
        }
    }

    /// The first few ids, for a message.
    pub fn format_ids(&self) -> String {
        let ids: Vec<_> =
            self.entries.iter().take(MAX_LISTED_IDS).map(|entry| &*entry.id).collect();
        format!("{}{}", ids.join(", "), if self.entries.len() > ids.len() { ", …" } else { "" })
    }
}
