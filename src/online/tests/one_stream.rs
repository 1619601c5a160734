//! Play over a link that loses nothing and keeps all in order, as a WebSocket does.

use tickstone_net::{Delivery, PeerId, TransportEvent};

use super::*;

/// Sends every message down QUIC's one stream, which stalls on a loss as TCP does. The last byte says what was asked for.
struct OneStream(Quic);

impl Transport for OneStream {
    fn poll(&mut self) {
        self.0.poll();
    }

    fn receive(&mut self) -> Option<TransportEvent> {
        let mut event = self.0.receive()?;
        if let TransportEvent::Message(_, message, delivery) = &mut event
            && message.pop() == Some(1)
        {
            *delivery = Delivery::Unreliable;
        }
        Some(event)
    }

    fn send(&mut self, peer: PeerId, message: &[u8], delivery: Delivery) {
        self.0.send(peer, &[message, &[u8::from(delivery == Delivery::Unreliable)]].concat(), Delivery::Reliable);
    }

    fn disconnect(&mut self, peer: PeerId) {
        self.0.disconnect(peer);
    }

    fn is_ordered(&self, _: PeerId) -> bool {
        true
    }

    fn backlog(&self, peer: PeerId) -> usize {
        self.0.backlog(peer)
    }

    fn round_trip(&self, peer: PeerId) -> Duration {
        self.0.round_trip(peer)
    }

    fn describe(&self, peer: PeerId) -> String {
        self.0.describe(peer)
    }
}

/// A match whose one player has settled on a link of 100 ms each way.
fn settled_match(loss: f64) -> Match {
    let game = runners().local_system(|sim, local| local.set_action("Move", Vec2::X * (sim.time.tick / 10 % 3) as f32));
    let mut game_on = Match::dedicated(&game, ServerOptions::default());
    let listener = game_on.network.listen(&game_on.key);
    game_on.address = listener.address();
    game_on.server = Server::dedicated(&mut game_on.served, OneStream(listener), ServerOptions::default()).unwrap();
    let link = game_on.link(Faults::default().with_delay(Duration::from_millis(100)).with_loss(loss));
    let address = link.address();
    game_on.add_on(&game, JoinOptions::default(), OneStream(link), address);
    game_on.play_until(|game_on| game_on.peers[0].has_joined());
    game_on.play(300);
    game_on
}

#[test]
fn with_no_loss_a_player_has_the_usual_delay_and_is_never_rolled_back() {
    let mut game_on = settled_match(0.0);
    let rollbacks = game_on.peers[0].session.sim().restore_count();
    game_on.play(300);
    // A third of a round trip of 12 ticks.
    assert!((3..=5).contains(&game_on.peers[0].client.input_delay()));
    assert_eq!(game_on.peers[0].session.sim().restore_count(), rollbacks);
    game_on.finish();
}

#[test]
fn stalls_after_lost_packets_cost_some_delay_and_the_player_keeps_up() {
    for loss in [0.01, 0.05] {
        let mut game_on = settled_match(loss);
        let mut frozen_updates = 0;
        let mut delays = Vec::new();
        for _ in 0..1200 {
            let shown = game_on.peers[0].session.sim().time.tick;
            game_on.update();
            frozen_updates += u32::from(game_on.peers[0].session.sim().time.tick == shown);
            delays.push(game_on.peers[0].client.input_delay());
        }
        delays.sort_unstable();
        // A stall is about one more round trip, of which a third becomes delay.
        assert!(delays[600] <= 8, "{loss}: {}", delays[600]);
        assert!(frozen_updates < 60, "{loss}: {frozen_updates}");
        game_on.finish();
    }
}
