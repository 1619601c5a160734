//! Tickstone's voxel chunks, world formats and mesher.
