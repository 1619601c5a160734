//! The order in which scripts are loaded, started, reloaded and unloaded.

use std::cell::RefCell;
use std::num::NonZeroU32;
use std::rc::Rc;

use tickstone_data::Value;
use tickstone_script::{self as script, Scripts, Settings, Sharing, Transition, Val};
use tickstone_sim::Sim;

use crate::support::{Game, json};

const TALKER: &str = r#"
    fn say(what) { print(`${this.entity.name} ${what}`); }
    fn on_loaded() { this.say("loaded"); }
    fn on_start() { this.say("start"); }
    fn on_unloaded() { this.say("unloaded"); 42 }
    fn on_reloaded(value) { this.say(`reloaded ${value}`); }
    fn on_destroy() { this.say("destroy"); }
    fn on_message(message, source) { this.say(message); }
"#;

const COUNTER: &str = "fn fields() { #{ count: 0 } } fn on_update(dt) { this.count += 1; }";

/// Prints each transition among the scripts' own lines.
fn print_transitions(settings: &mut Settings) {
    settings.observer = Some(Rc::new(|sim: &mut Sim, step: &Transition| {
        let label = sim.label(step.entity.unwrap());
        sim.print(format!("{} {:?} {:?}", label.trim_matches('"'), step.operation, step.phase));
    }));
}

/// Runs until the pipeline is idle, and counts the ticks.
fn run_until_idle(game: &mut Game) -> u32 {
    for ticks in 1..100 {
        if game.run(1).resource::<Scripts>().progress().is_idle() {
            return ticks;
        }
    }
    panic!("the pipeline never became idle");
}

/// The lines that are printed when each of `entities` in turn goes through all of `events`.
fn lines(entities: &[&str], events: &[&str]) -> Vec<String> {
    let mut lines = Vec::new();
    for entity in entities {
        for event in events {
            lines.push(format!("{entity} {event}"));
        }
    }
    lines
}

#[test]
fn the_order_is_the_same_with_a_budget_of_1_of_7_and_of_none() {
    const LOAD: &[&str] = &["Load Initialised", "loaded", "Load ContextAssigned", "Load Completed"];
    const UNLOAD: &[&str] = &["unloaded", "destroy", "Unload Initialised", "Unload ContextRemoved", "Unload Completed"];
    const RELOAD: &[&str] = &[
        "unloaded",
        "Reload Initialised",
        "Reload CodeReplaced",
        "loaded",
        "reloaded 42",
        "Reload ContextAssigned",
        "Reload Completed",
    ];

    for budget in [NonZeroU32::new(1), NonZeroU32::new(7), None] {
        let ticks_for = |steps: u32| budget.map_or(1, |budget| steps.div_ceil(budget.get()));
        let mut game = Game::with(&[("talker", TALKER)], |settings, _| {
            settings.budget = budget;
            print_transitions(settings);
        });

        // Three loads of three steps each.
        let a = game.add("a", &["talker"]);
        game.add("b", &["talker"]);
        game.add("c", &["talker"]);
        assert_eq!(run_until_idle(&mut game), ticks_for(9));
        assert_eq!(game.printed(), [lines(&["a", "b", "c"], LOAD), lines(&["a", "b", "c"], &["start"])].concat());

        // An unload and a load.
        script::detach(&mut game, Some(a), "talker");
        game.add("d", &["talker"]);
        assert_eq!(run_until_idle(&mut game), ticks_for(6));
        assert_eq!(game.printed(), [lines(&["a"], UNLOAD), lines(&["d"], LOAD), lines(&["d"], &["start"])].concat());

        // The old code's `on_unloaded` runs, so the new code receives 42.
        let edit = script::source_command(&game, "talker.rhai", &TALKER.replace("42", "43"));
        game.step(&[edit]);
        run_until_idle(&mut game);
        assert_eq!(game.printed(), lines(&["b", "c", "d"], RELOAD));
    }
}

#[test]
fn attaching_a_script_again_gives_the_state_that_a_row_does() {
    let mut called = Game::new(&[("counter", COUNTER)]);
    let mut written = Game::new(&[("counter", COUNTER)]);
    for name in ["a", "b", "c"] {
        called.add(name, &["counter", "counter"]);
        let entity = written.add_row(name, r#"{"script": "counter", "vars": null}"#);
        written.attach(entity, "SCRIPT", json(r#"{"script": "counter", "vars": null}"#)).unwrap();
    }
    assert_eq!(called.run(2).hash(), written.run(2).hash());
}

#[test]
fn progress_counts_jobs_and_names_the_current_script() {
    let mut game = Game::with(&[("one", ""), ("two", "")], |settings, _| settings.budget = NonZeroU32::new(2));
    game.add("a", &["one", "two"]);
    for expected in [(0, 2, Some("one")), (1, 2, Some("two")), (2, 2, None)] {
        let progress = game.run(1).resource::<Scripts>().progress();
        assert_eq!((progress.done, progress.total, progress.current), expected);
    }
}

#[test]
fn a_game_saved_in_the_middle_of_a_job_continues_the_same_way() {
    let new_game = || Game::with(&[("talker", TALKER)], |settings, _| settings.budget = NonZeroU32::new(1));
    for ticks in 0..7 {
        let mut game = new_game();
        let mut loaded = new_game();
        game.add("a", &["talker", "talker"]);
        game.run(ticks).printed();
        loaded.load(&game.save().unwrap()).unwrap();
        assert_eq!(game.run(8).printed(), loaded.run(8).printed());
        assert_eq!(game.hash(), loaded.hash());
    }
}

#[test]
fn a_source_that_is_still_loading_holds_back_those_behind_it() {
    let mut game = Game::new(&[("talker", TALKER)]);
    script::await_source(&mut game, "late.rhai");
    game.add("a", &["talker"]);
    let b = game.add_row("b", r#"{"script": "late", "vars": {"size": 3}}"#);
    game.add("c", &["talker"]);
    assert_eq!(game.run(5).printed(), ["a loaded", "a start"]);
    assert_eq!(game.resource::<Scripts>().progress().current, Some("late"));

    let arrival = script::source_command(&game, "late.rhai", &format!("fn fields() {{ #{{ size: 1.0 }} }} {TALKER}"));
    game.step(&[arrival]);
    assert_eq!(game.printed(), ["b loaded", "c loaded", "b start", "c start"]);
    assert_eq!(game.field(b, "late", "size"), Val::Float(3.0));
}

#[test]
fn the_built_in_callbacks_can_be_switched_off() {
    let mut game = Game::with(&[("talker", TALKER)], |settings, _| settings.callbacks = false);
    let a = game.add("a", &["talker"]);
    game.run(1).destroy(a);
    assert_eq!(game.run(1).printed(), ["a start", "a destroy"]);
}

#[test]
fn a_policy_decides_who_shares_a_context() {
    // Entity a has both scripts, b and c only the first; each instance counts once.
    for (sharing, expected) in [
        (Sharing::Instance, [1, 1, 1]),
        (Sharing::Entity, [2, 2, 1]),
        (Sharing::Script, [3, 1, 3]),
        (Sharing::Global, [4, 4, 4]),
    ] {
        let mut game = Game::with(&[("one", COUNTER), ("two", COUNTER)], |settings, _| settings.sharing = sharing);
        let a = game.add("a", &["one", "two"]);
        let b = game.add("b", &["one"]);
        game.add("c", &["one"]);
        game.run(1);
        let counts = [game.field(a, "one", "count"), game.field(a, "two", "count"), game.field(b, "one", "count")];
        assert_eq!(counts, expected.map(Val::Int), "{sharing:?}");
    }
}

#[test]
fn a_shared_context_is_removed_with_its_last_instance() {
    let removals = Rc::new(RefCell::new(Vec::new()));
    let mut game = Game::with(&[("counter", COUNTER)], |settings, _| {
        let removals = removals.clone();
        settings.observer = Some(Rc::new(move |_: &mut Sim, step: &Transition| {
            let phase = format!("{:?}", step.phase);
            if phase.ends_with("Removed") {
                removals.borrow_mut().push(phase);
            }
        }));
    });
    let row = r#"{"script": "counter", "context": "script"}"#;
    let a = game.add_row("a", row);
    let b = game.add_row("b", row);
    game.run(5).destroy(a);
    assert_eq!(game.run(1).field(b, "counter", "count"), Val::Int(11));
    game.destroy(b);
    let c = game.run(1).add_row("c", row);
    assert_eq!(game.run(1).field(c, "counter", "count"), Val::Int(1));
    assert_eq!(*removals.borrow(), ["ResidentRemoved", "ContextRemoved"]);
}

#[test]
fn a_script_on_the_game_has_no_entity_and_gets_the_games_messages() {
    let rules = "fn on_message(message, source, payload) { print([this.entity, message, source.name, payload]); }";
    let mut game = Game::new(&[("rules", rules), ("coin", r#"fn on_start() { send_to_game("score", 5); }"#)]);
    script::attach(&mut game, None, "rules", Value::Null).unwrap();
    game.add("gold", &["coin"]);
    assert_eq!(game.run(2).printed(), [r#"[(), "score", "gold", 5]"#]);
    assert!(script::detach(&mut game, None, "rules"));
    assert_eq!(game.run(1).resource::<Scripts>().describe(None), json("{}"));
}

#[test]
fn nothing_is_called_after_on_destroy_and_using_a_destroyed_entity_is_harmless() {
    let victim = format!(r#"{TALKER} fn on_update(dt) {{ this.say("update"); after(0, "say", "timer"); }}"#);
    let killer = r#"
        fn on_start() { this.victim = find("victim"); }
        fn on_update(dt) {
            if tick() > 0 { this.victim.send("before"); this.victim.destroy(); this.victim.send("after"); }
        }"#;
    let mut game = Game::new(&[("victim", &victim), ("killer", killer)]);
    game.add("killer", &["killer"]);
    game.add("victim", &["victim"]);
    let expected = lines(&["victim"], &["loaded", "start", "update", "timer", "unloaded", "destroy"]);
    assert_eq!(game.run(5).printed(), expected);
}

#[test]
fn scripts_attach_and_detach_in_the_order_written() {
    let boss = r#"fn on_start() {
        this.entity.attach("talker");
        this.entity.detach("talker");
        let other = create_entity("other", vec3(0, 0, 0));
        other.attach("talker");
        other.send("early");
    }"#;
    let mut game = Game::new(&[("boss", boss), ("talker", TALKER)]);
    game.add("boss", &["boss"]);
    assert_eq!(game.run(1).printed(), [""; 0]);
    assert_eq!(game.run(1).printed(), ["boss loaded", "boss unloaded", "other loaded", "other start", "other early"]);
}
