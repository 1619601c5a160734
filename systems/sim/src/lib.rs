//! Tickstone's simulation core: state, schedule, registry and snapshots.
