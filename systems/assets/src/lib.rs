//! Tickstone's files, downloads, load tasks and decoders.
