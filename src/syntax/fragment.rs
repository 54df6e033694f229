//! The parts of the calculus for which cases can be generated.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Layer;

/// The part of the calculus that a campaign's cases use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Fragment {
    Core,
    /// What a Lean export can express.
    Lean,
    Full,
}

impl Fragment {
    pub const ALL: [Fragment; 3] = [Fragment::Core, Fragment::Lean, Fragment::Full];

    pub fn name(self) -> &'static str {
        match self {
            Fragment::Core => "core",
            Fragment::Lean => "lean",
            Fragment::Full => "full",
        }
    }

    /// The least layer that contains it.
    pub fn get_layer(self) -> Layer {
        if self == Fragment::Core { Layer::Core } else { Layer::Full }
    }
}

impl From<Layer> for Fragment {
    fn from(layer: Layer) -> Fragment {
        if layer == Layer::Core { Fragment::Core } else { Fragment::Full }
    }
}
