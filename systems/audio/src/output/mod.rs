//! Where the mix goes.

#[cfg(feature = "device")]
#[cfg_attr(target_os = "linux", path = "pulse.rs")]
#[cfg_attr(not(target_os = "linux"), path = "system.rs")]
mod platform;
mod sink;
#[cfg(feature = "device")]
mod speakers;
mod wav;

pub(crate) use sink::Output;
