//! Who gets which seat.

use std::collections::BTreeSet;

use crate::online::message::Credentials;

/// The seats that are kept for players who have left.
#[derive(Default)]
pub(super) struct Reservations {
    /// The longest absent first. One from a save has a name, and no token.
    kept: Vec<(u8, Credentials)>,
}

impl Reservations {
    /// Keeps a seat. A player with no name cannot be known again, so theirs is free.
    pub(super) fn keep(&mut self, player: u8, credentials: Credentials) {
        if !credentials.name.is_empty() {
            self.kept.push((player, credentials));
        }
    }

    /// Call it when a player enters the game. Until then a newcomer may yet be refused, and so changes nothing.
    pub(super) fn release(&mut self, player: u8) {
        self.kept.retain(|(kept, _)| *kept != player);
    }

    /// The newcomer's own seat; or else the first that is kept for nobody; or else that of the longest absent.
    pub(super) fn choose(&self, newcomer: &Credentials, seats: u8, occupied: &BTreeSet<u8>) -> Option<u8> {
        let is_open = |seat: &u8| *seat < seats && !occupied.contains(seat);
        let is_theirs = |kept: &Credentials| kept.name == newcomer.name && (kept.token.is_none() || kept == newcomer);
        if let Some((seat, _)) = self.kept.iter().find(|(seat, kept)| is_open(seat) && is_theirs(kept)) {
            return Some(*seat);
        }
        let is_unkept = |seat: &u8| self.kept.iter().all(|(kept, _)| kept != seat);
        if let Some(seat) = (0..seats).find(|seat| is_open(seat) && is_unkept(seat)) {
            return Some(seat);
        }
        self.kept.iter().map(|(seat, _)| *seat).find(is_open)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn player(name: &str, token: Option<u8>) -> Credentials {
        Credentials { name: name.to_owned(), token: token.map(|byte| [byte; 32]), is_spectator: false }
    }

    #[test]
    fn a_seat_waits_for_its_own_player_until_no_other_is_left() {
        let mut reservations = Reservations::default();
        reservations.keep(1, player("Ann", Some(1)));
        reservations.keep(0, player("Bo", Some(2)));
        reservations.keep(2, player("Cy", None));
        reservations.keep(3, player("", None));
        let mut occupied = BTreeSet::new();
        let mut take = |name, token| {
            let seat = reservations.choose(&player(name, token), 4, &occupied);
            occupied.extend(seat);
            seat
        };
        assert_eq!(take("Bo", Some(9)), Some(3), "a name alone does not claim a seat");
        assert_eq!(take("Cy", Some(3)), Some(2), "unless it is from a save");
        assert_eq!(take("Di", Some(4)), Some(1));
        assert_eq!(take("Bo", Some(2)), Some(0));
        assert_eq!(take("Ann", Some(1)), None);
    }
}
