//! Which new connections a server takes.

use std::collections::VecDeque;
use std::net::{IpAddr, Ipv6Addr};
use std::time::{Duration, Instant};

/// Twice a full game's players and spectators, so that all of them can come back before their old connections are gone.
const MAX_CONNECTIONS: usize = 96;
/// A whole game may sit behind one router.
const MAX_CONNECTIONS_PER_SOURCE: usize = 56;
/// With more handshakes than this under way, a newcomer must first show that its address is its own.
const MAX_UNPROVEN_HANDSHAKES: usize = 8;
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

/// One connection that the server has.
pub(super) struct Existing {
    pub(super) address: IpAddr,
    pub(super) is_handshaking: bool,
}

#[derive(Default)]
pub(super) struct Admission {
    /// When each source was let in, oldest first.
    recent: VecDeque<(Instant, IpAddr)>,
}

impl Admission {
    pub(super) fn decide(&mut self, address: IpAddr, is_proven: bool, existing: &[Existing], now: Instant) -> Verdict {
        while self.recent.pop_front_if(|(when, _)| now - *when > RECENT).is_some() {}
        let source = source_of(address);
        let recent_from_source = self.recent.iter().filter(|(_, earlier)| *earlier == source).count();
        let open_from_source = existing.iter().filter(|other| source_of(other.address) == source).count();
        if existing.len() >= MAX_CONNECTIONS
            || open_from_source >= MAX_CONNECTIONS_PER_SOURCE
            || self.recent.len() >= MAX_RECENT
            || recent_from_source >= MAX_RECENT_PER_SOURCE
        {
            return Verdict::Refuse;
        }

        // A forged address never finishes its handshake, so forgery can fill only these few places.
        let handshakes = existing.iter().filter(|other| other.is_handshaking).count();
        if !is_proven && handshakes >= MAX_UNPROVEN_HANDSHAKES {
            return Verdict::AskForProof;
        }
        self.recent.push_back((now, source));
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
#[allow(clippy::disallowed_methods, reason = "an `Instant` can come from nowhere else")]
mod tests {
    use super::*;

    fn existing(count: usize, address: &str, is_handshaking: bool) -> Vec<Existing> {
        (0..count).map(|_| Existing { address: address.parse().unwrap(), is_handshaking }).collect()
    }

    #[test]
    fn a_source_past_its_limit_is_refused_and_others_are_not() {
        let crowd = existing(MAX_CONNECTIONS_PER_SOURCE, "2001:db8::1", false);
        let decide =
            |address: &str| Admission::default().decide(address.parse().unwrap(), true, &crowd, Instant::now());
        assert_eq!(decide("2001:db8::2"), Verdict::Refuse);
        assert_eq!(decide("2001:db8:1::2"), Verdict::Accept);
    }

    #[test]
    fn during_a_flood_of_handshakes_only_a_proven_address_is_taken() {
        let flood = existing(MAX_UNPROVEN_HANDSHAKES, "192.0.2.1", true);
        let decide = |is_proven| Admission::default().decide([192, 0, 2, 2].into(), is_proven, &flood, Instant::now());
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
