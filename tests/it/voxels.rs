//! Voxel worlds through the command line: playing, converting, and editing from scripts.

use glam::{Vec3, ivec3, vec3};
use serde_json::Value as Json;
use tickstone::voxel::{Block, Vwr};

use crate::support::{
    CommandResult, Project, assert_says, entities, entity, example, position, run_command, test_data,
};

/// An Eggbert text world in the original dialect. The ground is row 20 of columns 0 to 9, and the player starts in
/// column 2 of row 19, which is y = 80.
fn text_world(objects: &str) -> String {
    // Each line of the file is a column of the world.
    let mut columns = String::new();
    for x in 0..100 {
        let mut cells = [""; 100];
        if x < 10 {
            cells[20] = "10";
        }
        columns += &cells.join(",");
        columns += "\n";
    }
    let header = "DescFile: posDecor=0;0 dimDecor=100;100 world=0 music=1 region=2 blupiPos=130;1222 blupiDir=2 ";
    format!("{header}\nDecor: \n{columns}{objects}")
}

/// An object that waits a second, and then takes two to go between cells given as (column, row).
fn object(kind: u8, start: [i32; 2], end: [i32; 2]) -> String {
    // The file gives positions in pixels, 64 to a cell.
    let start = format!("{};{}", start[0] * 64, start[1] * 64);
    let end = format!("{};{}", end[0] * 64, end[1] * 64);
    format!(
        "MoveObject: type={kind} stepAdvance=40 stepRecede=40 timeStopStart=20 timeStopEnd=200 posStart={start} \
         posEnd={end} posCurrent={start} step=1 time=0 phase=0 channel=1 icon=29 \n"
    )
}

/// The centre of a player, 0.85 m tall, who stands on the floor of this cell.
fn standing(x: f32, y: f32) -> Vec3 {
    vec3(x, y - 0.5 + 0.85 / 2.0, 0.0)
}

#[track_caller]
fn assert_at(dump: &Json, id: &str, expected: Vec3) {
    assert!(position(dump, id).abs_diff_eq(expected, 0.06), "{id} is at {}, not {expected}", position(dump, id));
}

/// An input list that holds one action at `value` from `tick` on.
fn holding(action: &str, value: &str, tick: u32) -> String {
    format!(r#"[{{"tick": {tick}, "action": "{action}", "value": {value}}}]"#)
}

#[test]
fn a_text_world_alone_has_a_character_who_walks_jumps_and_comes_back_from_a_fall() {
    let project = Project::new().with("world011.txt", text_world(""));
    assert_at(&project.dump("run world011.txt --ticks 30"), "player", standing(2.0, 80.0));
    let after = |input: String, ticks: u32| {
        project.write("input.json", input);
        project.dump(&format!("run world011.txt --input input.json --ticks {ticks}"))
    };
    assert_at(&after(holding("Move", "[1, 0]", 10), 70), "player", standing(6.0, 80.0));
    assert_at(&after(holding("Move", "[0, 1]", 10), 70), "player", standing(2.0, 80.0).with_z(-1.0));
    assert!(position(&after(holding("Jump", "1", 10), 37), "player").y > standing(2.0, 82.0).y);
    let off_the_edge =
        r#"[{"tick": 0, "action": "Move", "value": [-1, 0]}, {"tick": 60, "action": "Move", "value": [0, 0]}]"#;
    assert!(position(&after(off_the_edge.into(), 90), "player").y < 75.0);
    assert_at(&after(off_the_edge.into(), 240), "player", standing(2.0, 80.0));
}

#[test]
fn a_lift_carries_the_player_up_and_along() {
    let world = text_world(&object(1, [20, 20], [26, 16])).replace("blupiPos=130;", "blupiPos=1282;");
    let project = Project::new().with("lift.txt", world);
    assert_at(&project.dump("run lift.txt --ticks 120"), "player", standing(23.0, 82.0));
    assert_at(&project.dump("run lift.txt --ticks 200"), "player", standing(26.0, 84.0));
    project.run("verify lift.txt --ticks 100 --rollback 3").succeeds();
}

#[test]
fn the_player_opens_a_door_and_is_stopped_by_a_wall() {
    let map = "blupiPos=0;0\n0 0 334 0 421 0 183 0\n";
    let project = Project::new().with("doors.txt", map).with("input.json", holding("Move", "[1, 0]", 0));
    assert_at(&project.dump("run doors.txt --input input.json --ticks 120"), "player", standing(5.2, 0.0));
}

#[test]
fn blocks_that_a_script_set_are_cleared_by_a_scene_change() {
    let level = |script: &str| {
        format!(
            r#"{{"version": 5, "entities": [{{"id": "a", "name": "A", "components": [{{"type": "SCRIPT", "script": "{script}"}}]}}]}}"#
        )
    };
    let project = Project::new()
        .with("first.scene.json", level("build"))
        .with(
            "build.rhai",
            r#"fn on_start() { set_block(1, 2, 3, 4); print(block_at(1, 2, 3)); change_scene("second.scene.json"); }"#,
        )
        .with("second.scene.json", level("look"))
        .with("look.rhai", "fn on_start() { print(block_at(1, 2, 3)); }");
    assert_eq!(project.run("run first.scene.json --headless --ticks 5").succeeds().stdout, "4\n0\n");
}

#[test]
fn a_world_number_or_stem_tries_the_vwr_then_the_text_then_the_demo_arena() {
    let project = Project::new();
    let run = |name: &str| project.run(&format!("run {name} --headless --ticks 1"));
    run("11").succeeds().says(&["demo arena"]);
    project.write("world011.txt", text_world(""));
    run("11").succeeds().says(&["world011.txt"]);
    project.run("convert world011.txt world011.vwr").succeeds();
    run("11").succeeds().says(&["world011.vwr"]);
    run("world011").succeeds().says(&["world011.vwr"]);
    project.write("world011.vwr", &project.read("world011.vwr")[..500]);
    run("11").fails().says(&["world011.vwr"]);
    run("world012.txt").fails().says(&["world012.txt"]);
    run("levle").fails();
}

#[test]
fn a_converted_world_has_the_blocks_spawn_and_objects_of_its_source() {
    let project = Project::new().with("a.txt", text_world(&object(5, [4, 19], [4, 19])));
    project.run("convert a.txt a.vwr").succeeds().says(&["10 blocks and 1 object"]);
    let vwr = Vwr::read(&project.read("a.vwr")).unwrap();
    assert_eq!((vwr.region, vwr.spawn), (2, Some(ivec3(2, 80, 0))));
    assert_eq!(vwr.blocks, (0..10).map(|x| (ivec3(x, 79, 0), Block::new(10))).collect());

    let dump = project.dump("run a.vwr --ticks 30");
    assert_at(&dump, "player", standing(-48.0, 80.0).with_z(-50.0));
    assert_at(&dump, "object-1", vec3(-46.0, 80.0, -50.0));
    assert_eq!(entity(&dump, "object-1")["tag"], "Treasure");

    project.run("convert a.vwr b.vwr").succeeds();
    assert!(project.read("b.vwr") == project.read("a.vwr"));
    project.run("convert a.txt thick.vwr --thickness 3").succeeds().says(&["30 blocks"]);
    project.run("convert a.txt flat.vwr --layout FLAT").succeeds().says(&["10010 blocks"]);
}

#[test]
fn a_conversion_that_fails_writes_nothing() {
    let project = Project::new().with("a.txt", text_world("")).with("bad.vox", "VOX nonsense").with("kept.vwr", "kept");
    project.run("convert bad.vox kept.vwr").fails().says(&["bad.vox"]);
    project.run("convert missing.txt kept.vwr").fails().says(&["missing.txt"]);
    project.run("convert kept.vwr a.txt").fails().says(&["writes only VWR"]);
    assert_eq!(project.run("convert a.txt kept.vwr --thickness 0").status, Some(2));
    assert_eq!(project.read("kept.vwr"), b"kept");
    assert!(project.read("a.txt") == text_world("").as_bytes());
}

/// A floor of "stone" at y = 0, a crate that rests on it, and a script.
fn scripted(script: &str) -> Project {
    let level = r#"{"version": 5, "entities": [
      {"id": "world", "name": "World", "components": [{"type": "SCRIPT", "script": "edit"}, {"type": "VOXELS",
        "palette": {"3": {"name": "stone"}, "9": {"name": "water", "solid": false}},
        "fills": [{"from": [-40, 0, -40], "to": [40, 0, 40], "block": "stone"}]}]},
      {"id": "crate", "name": "Crate", "transform": {"position": [0, 1, 0], "scale": [0.8, 0.8, 0.8]},
       "components": [{"type": "MODEL", "shape": "BOX"}, {"type": "COLLIDER"}, {"type": "RIGIDBODY"}]}]}"#;
    Project::new().with("main.scene.json", level).with("edit.rhai", script)
}

/// Runs these statements, from line 2 of a script, as the level starts.
fn run_on_start(statements: &str) -> CommandResult {
    let project = scripted(&format!("fn on_start() {{\n{statements}\n}}")).with("world011.txt", text_world(""));
    project.run("run main.scene.json --headless --ticks 0")
}

#[test]
fn scripts_get_set_fill_and_cast_rays() {
    let result = run_on_start(
        r#"set_block(-100000, 5, 7, 12);
        set_block(vec3(2.4, 0.6, -2.6), "water");
        fill_blocks(12, 3, 12, 10, 1, 10, 4.0);
        set_block_state(10, 1, 10, 15);
        print([block_at(-100000, 5, 7), block_at(2, 1, -3), block_at(11.2, 3, 12), block_at(11, 4, 12), block_type("stone")]);
        print([block_at(10, 1, 10), block_state(10, 1, 10)]);
        let hit = raycast_blocks(vec3(0, 2, 11), vec3(2, 0, 0), 20);
        print([hit.x, hit.y, hit.z, hit.block, hit.face, hit.distance, hit.adjacent.x, raycast(vec3(0, 2, 11), vec3(1, 0, 0), 20).distance]);
        print([raycast_blocks(vec3(2, 5, -3), vec3(0, -1, 0), 20).y, raycast_blocks(vec3(0, 2, 11), vec3(1, 0, 0), 9)]);"#,
    );
    assert_eq!(
        result.succeeds().stdout,
        "[12, 9, 4, 0, 3]\n[4, 15]\n[10, 2, 11, 4, \"west\", 9.5, 9.0, 9.5]\n[0, ()]\n"
    );
}

#[test]
fn a_bad_edit_is_an_error_at_its_line() {
    for (statement, words) in [
        ("set_block(0, 0, 0, 4096);", "from 0 to 4095"),
        ("set_block(0, 0, 0, \"stoen\");", "did you mean \"stone\""),
        ("set_block(0, 0, 0, true);", "a number or a name"),
        ("set_block(2000000000, 0, 0, 1);", "from the origin"),
        ("fill_blocks(0, 0, 0, 99999, 99999, 99999, 1);", "more than 131072 chunks"),
        ("set_block_state(0, 0, 0, 16);", "from 0 to 15"),
        ("set_block_state(0, 9, 0, 1);", "no block at"),
        ("load_world(\"nowhere.vwr\");", "nowhere.vwr"),
    ] {
        run_on_start(statement).fails().says(&["edit.rhai:2", words]);
    }
}

#[test]
fn loading_a_world_clears_the_old_one_and_keeps_its_palette() {
    let result = run_on_start(
        r#"load_world(11); print([block_at(0, 0, 0), block_at(0, 79, 0), block_type("water"), spawn_point().y]);"#,
    );
    assert_eq!(result.succeeds().says(&["world011.txt"]).stdout, "[0, 10, 9, 80.0]\n");
}

#[test]
fn a_sleeping_crate_falls_in_the_tick_that_its_block_is_dug_and_all_of_it_rolls_back() {
    let project = scripted("fn on_update(dt) { if tick() == 200 { set_block(0, 0, 0, 0); } }");
    let height = |ticks| position(&project.dump(&format!("run main.scene.json --ticks {ticks}")), "crate").y;
    let resting = height(200);
    assert!((resting - 0.9).abs() < 0.01);
    assert!(height(201) < resting);
    assert!(height(260) < -3.0);
    project.run("verify main.scene.json --ticks 210 --rollback 2").succeeds();
}

#[test]
fn a_game_builds_objects_from_its_own_assemblies() {
    let level = r#"{"version": 5, "entities": [{"id": "world", "name": "World", "components": [
        {"type": "VOXELS", "file": 11, "objects": {"5": "coin.scene.json", "2": null}}]}]}"#;
    let coin = r#"{"version": 5, "entities": [{"id": "coin", "name": "Coin", "components": [{"type": "SCRIPT", "script": "coin"}]}]}"#;
    let project = Project::new()
        .with("main.scene.json", level)
        .with("coin.scene.json", coin)
        .with("coin.rhai", "fn on_start() { print(`coin at ${this.entity.world_position.x}`); }")
        .with("world011.txt", text_world(&[object(5, [4, 19], [4, 19]), object(2, [6, 19], [6, 19])].concat()));
    let result = project.run("run main.scene.json --headless --ticks 1 --dump dump.json").succeeds();
    assert_eq!(result.stdout, "coin at 4.0\n");
    assert!(entities(&project.json("dump.json")).iter().all(|entity| entity["id"] != "object-2"));
}

#[test]
fn the_digging_example_digs_and_builds_where_it_aims() {
    let project = Project::new();
    for action in ["Dig", "Build"] {
        project.write("input.json", holding(action, "1", 20));
        let arguments = format!("run --headless --ticks 22 --input input.json --save {action}.save");
        run_command(example("digging").current_dir(project.root()).args(arguments.split(' '))).succeeds();
    }

    // The two saves differ in the block that was dug, and in the brick, of type 7, that was built.
    let result =
        run_command(example("digging").current_dir(project.root()).args(["diff", "Dig.save", "Build.save"])).fails();
    let changed: Vec<_> = result.stdout.lines().filter(|line| line.contains("block at")).collect();
    assert_eq!(changed.len(), 2, "{}", result.stdout);
    assert_says(changed.concat(), &["7"]);
}

/// The column and row of `blupiPos=X;Y`, which is in pixels.
fn spawn_cell(world: &str) -> Option<(f32, f32)> {
    let (_, rest) = world.split_once("blupiPos=")?;
    let mut numbers = rest.split([';', ' ']);
    let x: i32 = numbers.next()?.parse().ok()?;
    let y: i32 = numbers.next()?.parse().ok()?;
    Some(((x / 64) as f32, (y / 64) as f32))
}

#[test]
#[ignore = "needs TICKSTONE_TEST_DATA"]
fn in_every_world_of_the_test_data_the_player_stands_at_the_spawn_point() {
    let project = Project::new();
    let files = test_data().join("worlds").read_dir().unwrap().map(|entry| entry.unwrap().path());
    for file in files.filter(|file| file.extension().is_some_and(|kind| kind == "txt")) {
        let text = std::fs::read_to_string(&file).unwrap();
        let Some((column, row)) = spawn_cell(&text) else { panic!("{} has no spawn point", file.display()) };
        project.write("world.txt", text);
        assert_at(&project.dump("run world.txt --ticks 20"), "player", standing(column, 99.0 - row));
    }
}
