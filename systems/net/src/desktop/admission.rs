//! Which new connections a server takes, and how long it keeps those that are coming or going.

use std::collections::VecDeque;
use std::net::{IpAddr, Ipv6Addr};
use std::time::{Duration, Instant};

/// How long a server keeps a handshake that does not finish. A player's wait is up to its caller.
pub(super) const HANDSHAKE_TIME: Duration = Duration::from_secs(30);
/// How long the last messages have to arrive.
pub(super) const LINGER_TIME: Duration = Duration::from_secs(3);

/// Twice a full game's players and spectators, so that all of them can come back before their old connections are gone.
const MAX_CONNECTIONS: usize = 96;
/// A whole game may sit behind one router.
const MAX_CONNECTIONS_PER_SOURCE: usize = 56;
/// After this many newcomers whose addresses could be forged, each must first show that its address is its own.
const MAX_RECENT_UNPROVEN: usize = 8;
/// This bounds how fast passwords can be guessed, and the work of handshakes.
const MAX_RECENT_PER_SOURCE: usize = 64;
const MAX_RECENT: usize = 1024;
const RECENT: Duration = Duration::from_secs(10);

#[derive(Debug, PartialEq)]
pub(super) enum Verdict {
    Accept,
    /// Answer with a token that the newcomer must send back. It costs the server no memory.
    AskForProof,
    Refuse,
}

#[derive(Default)]
pub(super) struct Admission {
    /// When each proven source was let in, oldest first.
    recent: VecDeque<(Instant, IpAddr)>,
    /// These are counted apart, so that forged packets cannot use up anyone's share.
    recent_unproven: VecDeque<Instant>,
}

impl Admission {
    /// `existing` has the address of each connection that the server has.
    pub(super) fn decide(&mut self, address: IpAddr, is_proven: bool, existing: &[IpAddr], now: Instant) -> Verdict {
        while self.recent.pop_front_if(|(when, _)| now - *when > RECENT).is_some() {}
        while self.recent_unproven.pop_front_if(|when| now - *when > RECENT).is_some() {}
        if !is_proven && self.recent_unproven.len() >= MAX_RECENT_UNPROVEN {
            return Verdict::AskForProof;
        }

        let source = source_of(address);
        let recent_from_source = self.recent.iter().filter(|(_, earlier)| *earlier == source).count();
        let open_from_source = existing.iter().filter(|other| source_of(**other) == source).count();
        if existing.len() >= MAX_CONNECTIONS
            || open_from_source >= MAX_CONNECTIONS_PER_SOURCE
            || self.recent.len() >= MAX_RECENT
            || recent_from_source >= MAX_RECENT_PER_SOURCE
        {
            return Verdict::Refuse;
        }
        if is_proven {
            self.recent.push_back((now, source));
        } else {
            self.recent_unproven.push_back(now);
        }
        Verdict::Accept
    }
}

/// One home has a whole /64 of IPv6 addresses.
fn source_of(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        address => address,
    }
}

#[cfg(test)]
mod tests {
    #![allow(clippy::disallowed_methods, reason = "an `Instant` can come from nowhere else")]

    use super::*;

    #[test]
    fn a_source_past_its_limit_is_refused_and_others_are_not() {
        let crowd = ["2001:db8::1".parse().unwrap(); MAX_CONNECTIONS_PER_SOURCE];
        let decide =
            |address: &str| Admission::default().decide(address.parse().unwrap(), true, &crowd, Instant::now());
        assert_eq!(decide("2001:db8::2"), Verdict::Refuse);
        assert_eq!(decide("2001:db8:1::2"), Verdict::Accept);
    }

    #[test]
    fn a_flood_of_packets_with_a_forged_address_does_not_lock_its_owner_out() {
        let mut admission = Admission::default();
        let mut decide = |is_proven| admission.decide([192, 0, 2, 2].into(), is_proven, &[], Instant::now());
        let accepted = (0..5000).filter(|_| decide(false) == Verdict::Accept).count();
        assert_eq!(accepted, MAX_RECENT_UNPROVEN);
        assert_eq!([decide(false), decide(true)], [Verdict::AskForProof, Verdict::Accept]);
    }

    #[test]
    fn a_source_that_connects_too_often_must_wait() {
        let mut admission = Admission::default();
        let start = Instant::now();
        let mut decide =
            |last, seconds| admission.decide([192, 0, 2, last].into(), true, &[], start + Duration::from_secs(seconds));
        for _ in 0..MAX_RECENT_PER_SOURCE {
            assert_eq!(decide(1, 0), Verdict::Accept);
        }
        assert_eq!([decide(1, 5), decide(2, 5), decide(1, 11)], [Verdict::Refuse, Verdict::Accept, Verdict::Accept]);
    }
}
