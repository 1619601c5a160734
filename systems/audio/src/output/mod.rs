//! Where the mix goes.

#[cfg(all(feature = "device", not(target_family = "wasm")))]
#[cfg_attr(target_os = "linux", path = "pulse.rs")]
#[cfg_attr(not(target_os = "linux"), path = "system.rs")]
mod platform;
#[cfg(all(feature = "device", not(target_family = "wasm")))]
mod shared_mix;
mod sink;
#[cfg(feature = "device")]
#[cfg_attr(target_family = "wasm", path = "browser_speakers.rs")]
mod speakers;
mod wav;

pub(crate) use sink::Output;
