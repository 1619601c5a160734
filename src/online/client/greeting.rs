//! From the first connection to asking for a place: making sure that both sides have the same game.

use std::time::Duration;

use tickstone_assets::Assets;
use tickstone_data::{Diagnostic, Severity};
use tickstone_net::Secret;
use tickstone_platform::thread;

use super::{Client, Stage};
use crate::local::JoinOptions;
use crate::online::fingerprint::Fingerprint;
use crate::online::message::{ClientMessage, Credentials, ServerMessage, Welcome, shortened};
use crate::online::participant::Participant;
use crate::runtime::launch::Launch;
use crate::runtime::session::Session;

const POLL_INTERVAL: Duration = Duration::from_millis(2);

impl Client {
    /// Blocks until the server's welcome, and gives the way to start a session for it. A guest who is there from the
    /// first tick then sees and records the same beginning as the host.
    pub(crate) fn wait_for_launch(&mut self, level: Option<String>) -> Result<Launch, Diagnostic> {
        loop {
            if let Err(problem) = self.poll_welcome() {
                self.give_up_before_start(None);
                return Err(problem);
            }
            if let Some(welcome) = &self.welcome {
                let Welcome { seed, players, scripts, .. } = **welcome;
                return Ok(Launch { level, seed, players: Some(players), scripts: Some(scripts), save: None });
            }
            thread::sleep(POLL_INTERVAL);
        }
    }

    fn poll_welcome(&mut self) -> Result<(), Diagnostic> {
        self.link.transport.poll();
        if let Some((message, ..)) = self.link.receive(&self.options)? {
            self.take_welcome(message)?;
        }
        self.link.let_time_pass(POLL_INTERVAL, self.options.timeout)
    }

    /// For a player who will have no session. It blocks until the server has heard.
    pub(crate) fn give_up_before_start(&mut self, problem: Option<String>) {
        self.link.say_goodbye(problem);
        self.wait_for_goodbyes();
    }

    /// The builds are compared before the level is loaded, which a game with other types may be unable to do.
    pub(super) fn take_welcome(&mut self, message: ServerMessage) -> Result<(), Diagnostic> {
        let ServerMessage::Welcome(welcome) = message else { return Err(self.link.broken_protocol()) };
        let own = Fingerprint::of(&self.game.build_registry(Assets::memory::<&str, &str>([]), None));
        if let Some(difference) = Fingerprint::difference(&welcome.fingerprint, &own) {
            return Err(self.link.another_game(difference));
        }
        self.welcome = Some(welcome);
        Ok(())
    }

    pub(super) fn ask_for_a_place(&mut self, session: &mut Session) -> Result<(), Diagnostic> {
        let Some(welcome) = self.welcome.as_ref().filter(|_| self.stage == Stage::Greeting) else { return Ok(()) };
        let levels = [welcome.level.as_deref(), session.setup.origin.level()];
        if levels[0] != levels[1] {
            let [theirs, own] = levels.map(|level| shortened(level.unwrap_or("no level")));
            return Err(self.link.another_game(format!("the host plays {theirs}, and the guest {own}")));
        }
        let JoinOptions { name, is_spectator, .. } = self.options.clone();
        let token = if name.is_empty() { None } else { Some(self.seat_token(session)) };
        self.link.send(&ClientMessage::Ready(Credentials { name, token, is_spectator }));
        self.stage = Stage::AwaitingState;
        Ok(())
    }

    fn seat_token(&self, session: &mut Session) -> [u8; 32] {
        let secret = match session.user_folder().map(|folder| Secret::open_or_create(folder.join("player.key"))) {
            Some(Ok(secret)) => secret,
            Some(Err(problem)) => {
                session.report(problem.with_severity(Severity::Warning).note("this player's seat will not be kept"));
                Secret::random()
            }
            None => Secret::random(),
        };
        let server = self.link.transport.server_key().map_or_else(|| self.link.address.clone(), |key| key.to_string());
        secret.derive(server.as_bytes())
    }
}
