//! The choices that a server and a player make before a network game.

use std::path::PathBuf;
use std::time::Duration;

use tickstone_data::Diagnostic;
use tickstone_net::PublicKey;
use tickstone_sim::MAX_PLAYERS;

pub(crate) const MAX_SPECTATORS: u8 = 16;
const MAX_NAME_BYTES: usize = 64;
const MAX_PASSWORD_BYTES: usize = 256;
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);

/// How to serve a game. The default is open to 32 players and 16 spectators.
#[derive(Clone, Debug)]
#[must_use]
pub struct ServerOptions {
    pub(crate) name: String,
    pub(crate) password: String,
    pub(crate) seats: u8,
    pub(crate) spectators: u8,
    pub(crate) has_websocket: bool,
    pub(crate) timeout: Duration,
    pub(crate) desync_folder: Option<PathBuf>,
}

impl Default for ServerOptions {
    fn default() -> Self {
        Self {
            name: String::new(),
            password: String::new(),
            seats: MAX_PLAYERS,
            spectators: MAX_SPECTATORS,
            has_websocket: true,
            timeout: DEFAULT_TIMEOUT,
            desync_folder: None,
        }
    }
}

impl ServerOptions {
    /// Sets the name, of up to 64 bytes, that those who look for games see. It is also the host's name as a player.
    pub fn with_name(self, name: &str) -> Self {
        Self { name: name.to_owned(), ..self }
    }

    /// Lets in only those who give this password, of up to 256 bytes.
    pub fn with_password(self, password: &str) -> Self {
        Self { password: password.to_owned(), ..self }
    }

    /// Sets the most players, from 1 to 32, a host among them.
    pub fn with_seats(self, seats: u8) -> Self {
        Self { seats, ..self }
    }

    /// Sets the most spectators, up to 16.
    pub fn with_spectators(self, spectators: u8) -> Self {
        Self { spectators, ..self }
    }

    /// Has [`host_game`](crate::Local::host_game) open no TCP port, so that browsers cannot join.
    pub fn without_websocket(self) -> Self {
        Self { has_websocket: false, ..self }
    }

    /// Sets how long a player may be silent before they are dropped: 10 seconds unless set.
    pub fn with_timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Sets where the states of a desync are written. The default is `desyncs.saves` in the user's folder.
    pub fn with_desync_folder(self, folder: impl Into<PathBuf>) -> Self {
        Self { desync_folder: Some(folder.into()), ..self }
    }

    pub(crate) fn check(&self) -> Result<(), Diagnostic> {
        check_name(&self.name)?;
        check_password(&self.password)?;
        if !(1..=MAX_PLAYERS).contains(&self.seats) || self.spectators > MAX_SPECTATORS {
            let problem = format!("a game cannot have {} seats and {} spectators", self.seats, self.spectators);
            let help = format!("choose from 1 to {MAX_PLAYERS} seats, and up to {MAX_SPECTATORS} spectators");
            return Err(Diagnostic::error(problem).help(help));
        }
        Ok(())
    }
}

/// How to join a game. The default is a player with no name, who trusts any server.
#[derive(Clone, Debug)]
#[must_use]
pub struct JoinOptions {
    pub(crate) name: String,
    pub(crate) password: String,
    pub(crate) pin: Option<PublicKey>,
    pub(crate) is_spectator: bool,
    pub(crate) input_delay: Option<u8>,
    pub(crate) timeout: Duration,
    pub(crate) desync_folder: Option<PathBuf>,
}

impl Default for JoinOptions {
    fn default() -> Self {
        Self {
            name: String::new(),
            password: String::new(),
            pin: None,
            is_spectator: false,
            input_delay: None,
            timeout: DEFAULT_TIMEOUT,
            desync_folder: None,
        }
    }
}

impl JoinOptions {
    /// Sets the player's name, of up to 64 bytes. The same name from the same user's folder gets its seat back.
    pub fn with_name(self, name: &str) -> Self {
        Self { name: name.to_owned(), ..self }
    }

    /// Gives the server's password.
    pub fn with_password(self, password: &str) -> Self {
        Self { password: password.to_owned(), ..self }
    }

    /// Talks only to the server that has this key.
    pub fn with_pin(self, key: PublicKey) -> Self {
        Self { pin: Some(key), ..self }
    }

    /// Watches, and takes no seat.
    pub fn spectating(self) -> Self {
        Self { is_spectator: true, ..self }
    }

    /// Sets the ticks before the player's own input takes effect, which otherwise follow the link.
    pub fn with_input_delay(self, ticks: u8) -> Self {
        Self { input_delay: Some(ticks), ..self }
    }

    /// Sets how long the server may be silent before it counts as lost: 10 seconds unless set.
    pub fn with_timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Sets where the states of a desync are written. The default is `desyncs.saves` in the user's folder.
    pub fn with_desync_folder(self, folder: impl Into<PathBuf>) -> Self {
        Self { desync_folder: Some(folder.into()), ..self }
    }

    pub(crate) fn check(&self) -> Result<(), Diagnostic> {
        check_name(&self.name)?;
        check_password(&self.password)
    }
}

pub(crate) fn check_name(name: &str) -> Result<(), Diagnostic> {
    if name.len() > MAX_NAME_BYTES || name.contains(char::is_control) {
        let problem = format!("a name may have up to {MAX_NAME_BYTES} bytes, and no control characters");
        return Err(Diagnostic::error(problem).help("choose a shorter one, on one line"));
    }
    Ok(())
}

fn check_password(password: &str) -> Result<(), Diagnostic> {
    if password.len() > MAX_PASSWORD_BYTES {
        let problem = format!("a password may have up to {MAX_PASSWORD_BYTES} bytes");
        return Err(Diagnostic::error(problem).help("choose a shorter one"));
    }
    Ok(())
}
