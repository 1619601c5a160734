//! Records a winning game, and checks that it replays.

use game::{Score, game};
use tickstone::prelude::*;

#[test]
fn a_recorded_win_replays() -> Result<(), Diagnostic> {
    let recording = concat!(env!("CARGO_TARGET_TMPDIR"), "/win.replay");
    let mut session = game().start()?;
    session.record(recording)?;
    session.run_with_input(240, &InputList::open("tests/win.input.json")?)?;
    session.finish_recording()?;
    assert_eq!(session.sim().resource::<Score>().coins, 3);

    // A replay checks the hash of every tick.
    let replayed = Recording::open(recording)?.replay(&game())?;
    assert_eq!(replayed.sim().hash(), session.sim().hash());
    Ok(())
}
