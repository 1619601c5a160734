//! `pack`, for each platform, and what a packed game does when something goes wrong.

#[cfg(unix)]
mod building;
mod crashes;
mod desktop;
mod players;
mod web;
#[cfg(all(feature = "inspector", target_os = "linux"))]
mod window;
