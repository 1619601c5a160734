//! The Rust tools on this machine, with which `verify --cross-build` and `pack` make other builds.

mod cargo;
mod targets;

pub(super) use cargo::{DEBUG, Package, RELEASE, cache_folder, cargo, check_cargo, own_profile};
pub(super) use targets::{Target, installed_targets};
