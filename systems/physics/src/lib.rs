//! Tickstone's bodies, joints, characters and queries.
