//! What drawing and the interface need to know about scenes.

/// Which scene is running. In a game with no scenes, it stays at its default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SceneStatus {
    /// How many scenes have started. Nothing should be interpolated or kept on screen across a change.
    pub generation: u64,
    /// Whether the old scene has gone and the new one has not yet started.
    pub is_loading: bool,
}
