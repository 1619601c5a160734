//! The flags that make a link worse.

use std::time::Duration;

use clap::{Args, value_parser};
use tickstone_net::Faults;

#[derive(Args, Clone, Copy, Default)]
#[command(next_help_heading = "A bad link, for testing")]
pub(super) struct FaultFlags {
    /// Holds each packet back for this long, each way
    #[arg(long, value_name = "MS", default_value_t = 0, value_parser = value_parser!(u64).range(..=5000))]
    delay: u64,
    /// Holds each back for up to this much longer, at random
    #[arg(long, value_name = "MS", default_value_t = 0, value_parser = value_parser!(u64).range(..=5000))]
    jitter: u64,
    /// Loses this share of the packets, each way
    #[arg(long, value_name = "PERCENT", default_value_t = 0.0, value_parser = parse_percent)]
    loss: f64,
    /// The seed that decides which packets suffer
    #[arg(long, value_name = "N", default_value_t = 0)]
    fault_seed: u64,
}

impl FaultFlags {
    pub(super) fn faults(&self) -> Faults {
        Faults::default()
            .with_delay(Duration::from_millis(self.delay))
            .with_jitter(Duration::from_millis(self.jitter))
            .with_loss(self.loss / 100.0)
            .with_seed(self.fault_seed)
    }

    /// The same flags for another process, with a seed that is `offset` higher.
    pub(super) fn to_arguments(self, offset: u64) -> [String; 4] {
        let Self { delay, jitter, loss, fault_seed } = self;
        let seed = fault_seed.wrapping_add(offset);
        [
            format!("--delay={delay}"),
            format!("--jitter={jitter}"),
            format!("--loss={loss}"),
            format!("--fault-seed={seed}"),
        ]
    }
}

fn parse_percent(text: &str) -> Result<f64, String> {
    match text.trim_end_matches('%').parse() {
        Ok(percent) if (0.0..=100.0).contains(&percent) => Ok(percent),
        _ => Err("write a number from 0 to 100".to_owned()),
    }
}
