// Generated from the registrations: `tickstone script-api --write docs`.
module static;

/// State that all scripts share.
const game: Game;

/// An entity, which a level gives by id; `()` by default.
fn entity_field() -> Field;

/// A list, empty by default, of values like `item`: `list_of(entity_field())`.
fn list_of(item: ?) -> Field;

/// One of some strings; the first by default.
fn choice(options: Array) -> Field;

/// One of some strings.
fn choice(options: Array, initial: String) -> Field;

/// A number or vector with limits. A level that goes beyond them gets a warning.
fn ranged(initial: ?, min: float, max: float) -> Field;

/// Any field, with hints for editors: a map of `min`, `max`, `step` and `label`.
fn hinted(field: ?, hints: Map) -> Field;

/// Input from one named map, used like `this.input`. An empty name is the level's default map.
fn input_map(name: String) -> Field;

/// A path relative to the level, which `check` looks for.
fn file_field(path: String) -> Field;

/// The living entity with this id or name. A script in an assembly finds its own first.
fn find(id_or_name: String) -> ?;

/// The living entities with this tag, oldest first.
fn find_tagged(tag: String) -> Array;

/// Makes an entity with nothing but a pose. Not in local scripts.
fn create_entity(name: String, position: Vec3) -> Entity;

/// Whether they are the same entity.
op ==(Entity, Entity) -> bool;

/// Its id in the level; empty once it is gone.
fn get id(receiver: Entity) -> String;

/// Its name; empty once it is gone.
fn get name(receiver: Entity) -> String;

/// Its tag, or "Untagged".
fn get tag(receiver: Entity) -> String;

/// Its tag, or "Untagged". Not in local scripts.
fn set tag(receiver: Entity, value: String) -> ();

/// False from the moment it is destroyed.
fn get alive(receiver: Entity) -> bool;

/// Removes it and its children at the end of the tick. Harmless if it is dead. Not in local scripts.
fn destroy(receiver: Entity) -> ();

/// Relative to its parent.
fn get position(receiver: Entity) -> Vec3;

/// Relative to its parent. Not in local scripts.
fn set position(receiver: Entity, value: Vec3) -> ();

/// Relative to its parent.
fn get rotation(receiver: Entity) -> Quat;

/// Relative to its parent. Not in local scripts.
fn set rotation(receiver: Entity, value: Quat) -> ();

/// Along its own axes.
fn get scale(receiver: Entity) -> Vec3;

/// Along its own axes. Not in local scripts.
fn set scale(receiver: Entity, value: Vec3) -> ();

/// Where it is in the world.
fn get world_position(receiver: Entity) -> Vec3;

/// Where it is in the world. Not in local scripts.
fn set world_position(receiver: Entity, value: Vec3) -> ();

/// How it is turned in the world.
fn get world_rotation(receiver: Entity) -> Quat;

/// How it is turned in the world. Not in local scripts.
fn set world_rotation(receiver: Entity, value: Quat) -> ();

/// Its -Z, in the world.
fn get forward(receiver: Entity) -> Vec3;

/// Its +X, in the world.
fn get right(receiver: Entity) -> Vec3;

/// Its +Y, in the world.
fn get up(receiver: Entity) -> Vec3;

/// Turns its forward to a point in the world. Not in local scripts.
fn look_at(receiver: Entity, point: Vec3) -> ();

/// Turns it further, about its own axes. Not in local scripts.
fn rotate(receiver: Entity, rotation: Quat) -> ();

/// Where a point of its own lies in the world.
fn to_world(receiver: Entity, point: Vec3) -> Vec3;

/// The reverse of `to_world`.
fn to_local(receiver: Entity, point: Vec3) -> Vec3;

/// Its parent. Assigning one keeps the local pose, so the entity moves.
fn get parent(receiver: Entity) -> ?;

/// Its parent. Assigning one keeps the local pose, so the entity moves. Not in local scripts.
fn set parent(receiver: Entity, value: ?) -> ();

/// Gives it a parent, or none, and keeps it where it is in the world. Not in local scripts.
fn reparent(receiver: Entity, parent: ?) -> ();

/// Its living children, in the order added.
fn get children(receiver: Entity) -> Array;

/// The first living entity below it with this id or name.
fn find_child(receiver: Entity, id_or_name: String) -> ?;

/// A registered component, as in `e["Health"].points -= 1`, or the fields of one of its other scripts. Assigning adds a component that it lacks.
fn index get(receiver: Entity, name: String) -> ?;

/// A registered component, as in `e["Health"].points -= 1`, or the fields of one of its other scripts. Assigning adds a component that it lacks. Not in local scripts.
fn index set(receiver: Entity, name: String, value: ?) -> ();

/// Whether it has this component or script.
fn has(receiver: Entity, name: String) -> bool;

/// Removes a component, and says whether it was there. Not in local scripts.
fn remove(receiver: Entity, component: String) -> bool;

/// A copy of a registered resource.
fn resource(name: String) -> ?;

/// Replaces a registered resource. Not in local scripts.
fn set_resource(name: String, value: ?) -> ();

/// Adds a script, from the next tick. Not in local scripts.
fn attach(receiver: Entity, script: String) -> ();

/// The same, with values for its fields. Not in local scripts.
fn attach(receiver: Entity, script: String, vars: Map) -> ();

/// Removes a script, from the next tick, and says whether it was there. Not in local scripts.
fn detach(receiver: Entity, script: String) -> bool;

/// Adds a script that outlasts every level. Its `this.entity` is `()`. Not in local scripts.
fn attach_to_game(script: String) -> ();

/// The same, with values for its fields. Not in local scripts.
fn attach_to_game(script: String, vars: Map) -> ();

/// Removes a script, from the next tick, and says whether it was there. Not in local scripts.
fn detach_from_game(script: String) -> bool;

/// Its rows: each a map of its `type` and its fields as written.
fn get attachments(receiver: Entity) -> Array;

/// Its rows of one type.
fn attachments_of(receiver: Entity, kind: String) -> Array;

/// Its first row of one type.
fn attachment(receiver: Entity, kind: String) -> ?;

/// Whether it has a row of this type.
fn has_attachment(receiver: Entity, kind: String) -> bool;

/// Adds a row as a level would, with its live object: `add_attachment("COLLIDER", #{ shape: "SPHERE" })`. Not in local scripts.
fn add_attachment(receiver: Entity, kind: String, fields: Map) -> ();

/// The same, with every default. Not in local scripts.
fn add_attachment(receiver: Entity, kind: String) -> ();

/// Removes its first row of a type, and says whether there was one. Not in local scripts.
fn remove_attachment(receiver: Entity, kind: String) -> bool;

/// The action as a stick: x is right and y is up.
fn vector(receiver: Input, action: String) -> Vec2;

/// The action as one number.
fn value(receiver: Input, action: String) -> float;

/// Whether it is held.
fn pressed(receiver: Input, action: String) -> bool;

/// Whether it was pressed in this tick.
fn just_pressed(receiver: Input, action: String) -> bool;

/// Whether it was let go in this tick.
fn just_released(receiver: Input, action: String) -> bool;

/// Whether it was performed in this tick.
fn performed(receiver: Input, action: String) -> bool;

/// The same map, for another player.
fn player(receiver: Input, index: int) -> Input;

/// One player's input. `this.input` is that of the entity's own player.
fn input(player: int) -> Input;

/// The player who controls it: that of the nearest `Player` component at or above it, or 0.
fn get player(receiver: Entity) -> int;

/// The player who controls it: that of the nearest `Player` component at or above it, or 0. Not in local scripts.
fn set player(receiver: Entity, value: int) -> ();

/// How many are playing.
fn player_count() -> int;

/// The numbers of those who are present, lowest first.
fn players() -> Array;

/// The name under which they joined, or an empty string.
fn player_name(player: int) -> String;

/// Switches a map on or off.
fn enable_input_map(name: String, on: bool) -> ();

/// Hides the pointer and keeps it in the window.
fn capture_cursor(on: bool) -> ();

/// Calls `on_message` on its scripts, later in the tick. Harmless if it is dead. Not in local scripts.
fn send(receiver: Entity, message: String) -> ();

/// The same, with any data. Not in local scripts.
fn send(receiver: Entity, message: String, payload: ?) -> ();

/// Sends to the scripts attached to the game. Not in local scripts.
fn send_to_game(message: String) -> ();

/// The same, with any data. Not in local scripts.
fn send_to_game(message: String, payload: ?) -> ();

/// Calls `this.function()` once, on the nearest later tick, and gives the timer's id.
fn after(seconds: float, function: String) -> int;

/// The same, calling `this.function(argument)`.
fn after(seconds: float, function: String, argument: ?) -> int;

/// The same, again and again.
fn every(seconds: float, function: String) -> int;

/// The same, calling `this.function(argument)`.
fn every(seconds: float, function: String, argument: ?) -> int;

/// Stops a timer, and says whether it was waiting.
fn cancel_timer(id: ?) -> bool;

/// The seconds until a timer is due, if it is waiting.
fn time_left(id: ?) -> ?;

/// `game.score`, in any function: state that all scripts share, and that outlasts a level.
fn index get(receiver: Game, name: String) -> ?;

/// `game.score`, in any function: state that all scripts share, and that outlasts a level. Not in local scripts.
fn index set(receiver: Game, name: String, value: ?) -> ();

/// A value, or `fallback` if it is not set.
fn get(receiver: Game, name: String, fallback: ?) -> ?;

/// Whether it is set: `"score" in game`.
fn contains(receiver: Game, name: String) -> bool;

/// Unsets it, and gives its value. Not in local scripts.
fn remove(receiver: Game, name: String) -> ?;

/// The number of this tick, from 0.
fn tick() -> int;

/// Seconds of game time since the first tick.
fn time() -> float;

/// Whether the game is paused.
fn paused() -> bool;

/// From the next tick, stops or resumes updates, timers and physics. Messages, such as clicks, still arrive. Not in local scripts.
fn set_paused(on: bool) -> ();

/// Game seconds in a real second.
fn time_scale() -> float;

/// Runs more or fewer ticks a second; `dt` stays the same. Not in local scripts.
fn set_time_scale(scale: float) -> ();

/// A number from 0 up to, but never, 1. It follows from the seed.
fn random() -> float;

/// A float between two numbers.
fn random(low: float, high: float) -> float;

/// An integer from `low` to `high`, both included.
fn random_int(low: int, high: int) -> int;

/// One item of an array, or `()` if it is empty.
fn random_item(items: Array) -> ?;

/// A vector of length 1.
fn random_direction() -> Vec3;

/// A JSON file of the game, as maps and arrays. It is parsed once, and reloads when it is saved.
fn read_data(path: String) -> ?;

/// An error with this message, unless the condition holds.
fn assert(condition: bool, message: String) -> ();

/// Saves under a name, once the tick is over.
fn save_game(slot: String) -> ();

/// The same, with a label that `save_slots` gives back.
fn save_game(slot: String, label: String) -> ();

/// Loads that save, once the tick is over.
fn load_game(slot: String) -> ();

/// Ends the game, once the tick is over.
fn quit() -> ();

/// A value that all local scripts share, or `fallback` if it is not set. It outlasts levels and loads. Only in local scripts.
fn local_value(name: String, fallback: ?) -> ?;

/// Sets it. Only in local scripts.
fn set_local_value(name: String, value: ?) -> ();

/// A copy of a resource that Rust has registered for the player's side. Only in local scripts.
fn local_resource(name: String) -> ?;

/// Replaces it. Only in local scripts.
fn set_local_resource(name: String, value: ?) -> ();

/// Calls `on_message` on its local scripts, on this machine alone. Harmless if it has none. Only in local scripts.
fn send_local(receiver: Entity, message: String) -> ();

/// The same, with any data. Only in local scripts.
fn send_local(receiver: Entity, message: String, payload: ?) -> ();

/// Half a turn, in radians.
fn PI() -> float;

/// A whole turn, in radians.
fn TAU() -> float;

/// The sine of an angle in radians.
fn sin(x: float) -> float;

/// The cosine of an angle in radians.
fn cos(x: float) -> float;

/// The tangent of an angle in radians.
fn tan(x: float) -> float;

/// The angle whose sine is `x`.
fn asin(x: float) -> float;

/// The angle whose cosine is `x`.
fn acos(x: float) -> float;

/// The angle whose tangent is `x`.
fn atan(x: float) -> float;

/// The hyperbolic sine.
fn sinh(x: float) -> float;

/// The hyperbolic cosine.
fn cosh(x: float) -> float;

/// The hyperbolic tangent.
fn tanh(x: float) -> float;

/// The inverse hyperbolic sine.
fn asinh(x: float) -> float;

/// The inverse hyperbolic cosine.
fn acosh(x: float) -> float;

/// The inverse hyperbolic tangent.
fn atanh(x: float) -> float;

/// e to the power `x`.
fn exp(x: float) -> float;

/// The natural logarithm.
fn ln(x: float) -> float;

/// The logarithm to base 10.
fn log(x: float) -> float;

/// The square root.
fn sqrt(x: float) -> float;

/// Rounds down; `to_int` then gives an integer.
fn floor(x: float) -> float;

/// Rounds up.
fn ceiling(x: float) -> float;

/// The same as `ceiling`.
fn ceil(x: float) -> float;

/// Rounds to the nearest whole number, and halves away from zero.
fn round(x: float) -> float;

/// The whole part, as a float.
fn int(x: float) -> float;

/// What is left after the whole part.
fn fraction(x: float) -> float;

/// Converts degrees to radians.
fn to_radians(degrees: float) -> float;

/// Converts radians to degrees.
fn to_degrees(radians: float) -> float;

/// Converts an integer to a float.
fn to_float(x: float) -> float;

/// The same direction as an angle from -π to π.
fn wrap_angle(radians: float) -> float;

/// The angle of the point (x, y), from -π to π.
fn atan(y: float, x: float) -> float;

/// The same as `atan(y, x)`.
fn atan2(y: float, x: float) -> float;

/// The distance of (x, y) from the origin.
fn hypot(x: float, y: float) -> float;

/// The logarithm to a base.
fn log(x: float, base: float) -> float;

/// Raises to a power; of two integers, gives an integer.
op **(float, float) -> float;

/// Raises to a power.
fn pow(x: float, power: float) -> float;

/// Converts to an integer, rounding towards zero.
fn to_int(x: float) -> int;

/// The size without the sign; of an integer, an integer.
fn abs(x: float) -> float;

/// -1, 0 or 1.
fn sign(x: float) -> int;

/// The smaller; of two integers, an integer.
fn min(a: float, b: float) -> float;

/// The larger; of two integers, an integer.
fn max(a: float, b: float) -> float;

/// Keeps `x` within limits; of three integers, gives an integer.
fn clamp(x: float, low: float, high: float) -> float;

/// `a` at 0, `b` at 1.
fn lerp(a: float, b: float, t: float) -> float;

/// Moves by at most `step`.
fn move_towards(from: float, to: float, step: float) -> float;

/// Eases from 0 at `low` to 1 at `high`.
fn smoothstep(low: float, high: float, x: float) -> float;

/// A vector. Y is up, and forward is -Z.
fn vec3(x: float, y: float, z: float) -> Vec3;

/// One part.
fn get x(receiver: Vec3) -> float;

/// One part.
fn set x(receiver: Vec3, value: float) -> ();

/// One part.
fn get y(receiver: Vec3) -> float;

/// One part.
fn set y(receiver: Vec3, value: float) -> ();

/// One part.
fn get z(receiver: Vec3) -> float;

/// One part.
fn set z(receiver: Vec3, value: float) -> ();

/// Adds.
op +(Vec3, Vec3) -> Vec3;

/// Subtracts.
op -(Vec3, Vec3) -> Vec3;

/// Reverses.
op -(Vec3) -> Vec3;

/// Scales.
op *(Vec3, float) -> Vec3;

/// Scales.
op *(float, Vec3) -> Vec3;

/// Multiplies part by part.
op *(Vec3, Vec3) -> Vec3;

/// Divides each part.
op /(Vec3, float) -> Vec3;

/// Divides part by part.
op /(Vec3, Vec3) -> Vec3;

/// Whether every part is exactly equal.
op ==(Vec3, Vec3) -> bool;

/// Its length.
fn length(receiver: Vec3) -> float;

/// Its length times itself.
fn length_squared(receiver: Vec3) -> float;

/// The same direction with length 1; zero stays zero.
fn normalized(receiver: Vec3) -> Vec3;

/// The same as `normalized`: it returns a new vector.
fn normalize(receiver: Vec3) -> Vec3;

/// The distance between two points.
fn distance(receiver: Vec3, other: Vec3) -> float;

/// The dot product.
fn dot(receiver: Vec3, other: Vec3) -> float;

/// Itself at 0, `other` at 1.
fn lerp(receiver: Vec3, other: Vec3, t: float) -> Vec3;

/// A point at most `step` nearer to `target`.
fn move_towards(receiver: Vec3, target: Vec3, step: float) -> Vec3;

/// Shortened, if it is longer than `max`.
fn clamp_length(receiver: Vec3, max: float) -> Vec3;

/// Bounced off a surface.
fn reflect(receiver: Vec3, normal: Vec3) -> Vec3;

/// Each part without its sign.
fn abs(receiver: Vec3) -> Vec3;

/// Each part rounded down.
fn floor(receiver: Vec3) -> Vec3;

/// Each part rounded to the nearest whole number.
fn round(receiver: Vec3) -> Vec3;

/// The smaller of each part.
fn min(receiver: Vec3, other: Vec3) -> Vec3;

/// The larger of each part.
fn max(receiver: Vec3, other: Vec3) -> Vec3;

/// The cross product.
fn cross(receiver: Vec3, other: Vec3) -> Vec3;

/// The angle between two directions, from 0 to π.
fn angle_to(receiver: Vec3, other: Vec3) -> float;

/// The same with y = 0.
fn flat(receiver: Vec3) -> Vec3;

/// A vector.
fn vec2(x: float, y: float) -> Vec2;

/// One part.
fn get x(receiver: Vec2) -> float;

/// One part.
fn set x(receiver: Vec2, value: float) -> ();

/// One part.
fn get y(receiver: Vec2) -> float;

/// One part.
fn set y(receiver: Vec2, value: float) -> ();

/// Adds.
op +(Vec2, Vec2) -> Vec2;

/// Subtracts.
op -(Vec2, Vec2) -> Vec2;

/// Reverses.
op -(Vec2) -> Vec2;

/// Scales.
op *(Vec2, float) -> Vec2;

/// Scales.
op *(float, Vec2) -> Vec2;

/// Multiplies part by part.
op *(Vec2, Vec2) -> Vec2;

/// Divides each part.
op /(Vec2, float) -> Vec2;

/// Divides part by part.
op /(Vec2, Vec2) -> Vec2;

/// Whether every part is exactly equal.
op ==(Vec2, Vec2) -> bool;

/// Its length.
fn length(receiver: Vec2) -> float;

/// Its length times itself.
fn length_squared(receiver: Vec2) -> float;

/// The same direction with length 1; zero stays zero.
fn normalized(receiver: Vec2) -> Vec2;

/// The same as `normalized`: it returns a new vector.
fn normalize(receiver: Vec2) -> Vec2;

/// The distance between two points.
fn distance(receiver: Vec2, other: Vec2) -> float;

/// The dot product.
fn dot(receiver: Vec2, other: Vec2) -> float;

/// Itself at 0, `other` at 1.
fn lerp(receiver: Vec2, other: Vec2, t: float) -> Vec2;

/// A point at most `step` nearer to `target`.
fn move_towards(receiver: Vec2, target: Vec2, step: float) -> Vec2;

/// Shortened, if it is longer than `max`.
fn clamp_length(receiver: Vec2, max: float) -> Vec2;

/// Bounced off a surface.
fn reflect(receiver: Vec2, normal: Vec2) -> Vec2;

/// Each part without its sign.
fn abs(receiver: Vec2) -> Vec2;

/// Each part rounded down.
fn floor(receiver: Vec2) -> Vec2;

/// Each part rounded to the nearest whole number.
fn round(receiver: Vec2) -> Vec2;

/// The smaller of each part.
fn min(receiver: Vec2, other: Vec2) -> Vec2;

/// The larger of each part.
fn max(receiver: Vec2, other: Vec2) -> Vec2;

/// Its angle from +X towards +Y, from -π to π.
fn angle(receiver: Vec2) -> float;

/// Turned from +X towards +Y.
fn rotated(receiver: Vec2, radians: float) -> Vec2;

/// No rotation.
fn quat() -> Quat;

/// A rotation from its four parts.
fn quat(x: float, y: float, z: float, w: float) -> Quat;

/// A turn about X.
fn rotation_x(radians: float) -> Quat;

/// A turn about Y: positive is to the left.
fn rotation_y(radians: float) -> Quat;

/// A turn about Z.
fn rotation_z(radians: float) -> Quat;

/// A turn about any axis.
fn axis_angle(axis: Vec3, radians: float) -> Quat;

/// Turns about Y, then its own X, then its own Z.
fn euler(yaw: float, pitch: float, roll: float) -> Quat;

/// Points forward (-Z) along a direction, upright.
fn look_rotation(direction: Vec3) -> Quat;

/// One part.
fn get x(receiver: Quat) -> float;

/// One part.
fn set x(receiver: Quat, value: float) -> ();

/// One part.
fn get y(receiver: Quat) -> float;

/// One part.
fn set y(receiver: Quat, value: float) -> ();

/// One part.
fn get z(receiver: Quat) -> float;

/// One part.
fn set z(receiver: Quat, value: float) -> ();

/// One part.
fn get w(receiver: Quat) -> float;

/// One part.
fn set w(receiver: Quat, value: float) -> ();

/// One of the angles that `euler` takes.
fn get yaw(receiver: Quat) -> float;

/// One of the angles that `euler` takes.
fn set yaw(receiver: Quat, value: float) -> ();

/// One of the angles that `euler` takes.
fn get pitch(receiver: Quat) -> float;

/// One of the angles that `euler` takes.
fn set pitch(receiver: Quat, value: float) -> ();

/// One of the angles that `euler` takes.
fn get roll(receiver: Quat) -> float;

/// One of the angles that `euler` takes.
fn set roll(receiver: Quat, value: float) -> ();

/// The right-hand rotation, then the left-hand one.
op *(Quat, Quat) -> Quat;

/// Turns a vector.
op *(Quat, Vec3) -> Vec3;

/// Whether every part is exactly equal.
op ==(Quat, Quat) -> bool;

/// The rotation that undoes it.
fn inverse(receiver: Quat) -> Quat;

/// The same with length 1.
fn normalized(receiver: Quat) -> Quat;

/// Itself at 0, `other` at 1, by the shortest way.
fn slerp(receiver: Quat, other: Quat, t: float) -> Quat;

/// Turned by at most an angle.
fn rotate_towards(receiver: Quat, target: Quat, radians: float) -> Quat;

/// The angle between two rotations, from 0 to π.
fn angle_to(receiver: Quat, other: Quat) -> float;

/// An opaque linear colour; parts above 1 glow.
fn color(r: float, g: float, b: float) -> Color;

/// A linear colour with alpha.
fn color(r: float, g: float, b: float, a: float) -> Color;

/// A colour from a paint program: sRGB, as `"#rrggbb"` or `"#rrggbbaa"`.
fn color(hex: String) -> Color;

/// A colour by hue: 0 is red, and 1 is a full turn back to red.
fn hsv(hue: float, saturation: float, value: float) -> Color;

/// One part.
fn get r(receiver: Color) -> float;

/// One part.
fn set r(receiver: Color, value: float) -> ();

/// One part.
fn get g(receiver: Color) -> float;

/// One part.
fn set g(receiver: Color, value: float) -> ();

/// One part.
fn get b(receiver: Color) -> float;

/// One part.
fn set b(receiver: Color, value: float) -> ();

/// One part.
fn get a(receiver: Color) -> float;

/// One part.
fn set a(receiver: Color, value: float) -> ();

/// Brightens or dims; alpha stays.
op *(Color, float) -> Color;

/// Tints.
op *(Color, Color) -> Color;

/// Adds light; alpha is the larger.
op +(Color, Color) -> Color;

/// Whether every part is exactly equal.
op ==(Color, Color) -> bool;

/// Itself at 0, `other` at 1.
fn lerp(receiver: Color, other: Color, t: float) -> Color;

/// An action's controls, written as in a level.
fn bindings(action: String) -> ?;

/// Replaces them with a key's name, a binding, or a list of either. A local script's is kept as a setting.
fn rebind(action: String, controls: ?) -> ();

/// Binds the next key or button that the player presses; Escape gives up.
fn rebind_next(action: String) -> ();

/// The same, for a part of a composite, such as "up".
fn rebind_next(action: String, part: String) -> ();

/// The action that waits for that press, or `()`.
fn rebinding() -> ?;

/// Gets a model, image, sound or font ready in the background, so that its first use does not wait.
fn preload(path: String) -> ();

/// The camera that the script's player looks through, or `()`.
fn active_camera() -> ?;

/// Makes its camera the active one. Not in local scripts.
fn activate_camera(receiver: Entity) -> ();

/// Its camera's vertical field of view, in radians.
fn get fov(receiver: Entity) -> float;

/// Its camera's vertical field of view, in radians. Not in local scripts.
fn set fov(receiver: Entity, value: float) -> ();

/// The entity that its ARC or FOLLOW camera keeps to, or `()`.
fn get camera_target(receiver: Entity) -> ?;

/// The entity that its ARC or FOLLOW camera keeps to, or `()`. Not in local scripts.
fn set camera_target(receiver: Entity, value: ?) -> ();

/// Lets the player steer its CAMERA, or stops them. Not in local scripts.
fn control_camera(receiver: Entity, on: bool) -> ();

/// Starts the clip that its `animation` block names, or else its first. Not in local scripts.
fn play_animation(receiver: Entity) -> ();

/// Cuts to a clip, by its name or a part of it. Not in local scripts.
fn play_animation(receiver: Entity, clip: String) -> ();

/// Cross-fades to a clip over some seconds. Not in local scripts.
fn play_animation(receiver: Entity, clip: String, fade: float) -> ();

/// The same, with any of `#{ fade: 0.2, speed: 1, once: true }`. Not in local scripts.
fn play_animation(receiver: Entity, clip: String, options: ?) -> ();

/// The state that its ANIMATOR is in.
fn get animator_state(receiver: Entity) -> String;

/// Sets a parameter of its ANIMATOR to a number, or a flag or a trigger to `true` or `false`. Not in local scripts.
fn set_animator(receiver: Entity, parameter: String, value: float) -> ();

/// Stops, and keeps the pose. Not in local scripts.
fn stop_animation(receiver: Entity) -> ();

/// The names of its clips.
fn get animations(receiver: Entity) -> ?;

/// The name of the clip that it started last, or `()`.
fn get animation(receiver: Entity) -> ?;

/// Whether that clip has yet to reach its end.
fn get animation_playing(receiver: Entity) -> bool;

/// That clip's length in seconds.
fn get animation_duration(receiver: Entity) -> float;

/// Seconds into that clip.
fn get animation_time(receiver: Entity) -> float;

/// Seconds into that clip. Not in local scripts.
fn set animation_time(receiver: Entity, value: float) -> ();

/// Multiplies the rate of its clips: 0 holds the pose, and below 0 plays backwards.
fn get animation_speed(receiver: Entity) -> float;

/// Multiplies the rate of its clips: 0 holds the pose, and below 0 plays backwards. Not in local scripts.
fn set animation_speed(receiver: Entity, value: float) -> ();

/// In metres a second. It can be set on a dynamic body or a character.
fn get velocity(receiver: Entity) -> Vec3;

/// In metres a second. It can be set on a dynamic body or a character. Not in local scripts.
fn set velocity(receiver: Entity, value: Vec3) -> ();

/// In radians a second, about the world's axes.
fn get angular_velocity(receiver: Entity) -> Vec3;

/// In radians a second, about the world's axes. Not in local scripts.
fn set angular_velocity(receiver: Entity, value: Vec3) -> ();

/// Pushes for one tick, in newtons. Not in local scripts.
fn apply_force(receiver: Entity, force: Vec3) -> ();

/// The same, at a point in the world. Not in local scripts.
fn apply_force(receiver: Entity, force: Vec3, point: Vec3) -> ();

/// Kicks, in newton seconds. Not in local scripts.
fn apply_impulse(receiver: Entity, impulse: Vec3) -> ();

/// The same, at a point in the world. Not in local scripts.
fn apply_impulse(receiver: Entity, impulse: Vec3, point: Vec3) -> ();

/// Twists for one tick, in newton metres. Not in local scripts.
fn apply_torque(receiver: Entity, torque: Vec3) -> ();

/// Twists at once, in newton metre seconds. Not in local scripts.
fn apply_angular_impulse(receiver: Entity, impulse: Vec3) -> ();

/// Whether its dynamic body has come to rest.
fn get asleep(receiver: Entity) -> bool;

/// Wakes its dynamic body. Not in local scripts.
fn wake(receiver: Entity) -> ();

/// Whether the two touch, or a trigger of either holds the other.
fn touches(receiver: Entity, other: Entity) -> bool;

/// Moves its own colliders to a collision layer. Not in local scripts.
fn set_collision_layer(receiver: Entity, layer: String) -> ();

/// In metres a second squared.
fn gravity() -> Vec3;

/// Changes gravity until the next level starts. Not in local scripts.
fn set_gravity(gravity: Vec3) -> ();

/// Walks for this tick, on the ground or in the air. Not in local scripts.
fn walk(receiver: Entity, velocity: Vec3) -> ();

/// Sets its upward speed, whether or not it is `grounded`. Not in local scripts.
fn jump(receiver: Entity, speed: float) -> ();

/// Whether it stands on something.
fn get grounded(receiver: Entity) -> bool;

/// What it stands on.
fn get ground(receiver: Entity) -> ?;

/// The first shape or block on a ray: its `entity`, `point`, `normal` and `distance`, or `()`. Triggers, and shapes that the ray starts inside, do not count.
fn raycast(origin: Vec3, direction: Vec3, max: float) -> ?;

/// The same, with a map of any of `ignore`, `layers`, `skip_layers` and `triggers`.
fn raycast(origin: Vec3, direction: Vec3, max: float, filter: Map) -> ?;

/// Like `raycast`, for a moving ball.
fn cast_sphere(origin: Vec3, radius: float, direction: Vec3, max: float) -> ?;

/// The same, with a map of any of `ignore`, `layers`, `skip_layers` and `triggers`.
fn cast_sphere(origin: Vec3, radius: float, direction: Vec3, max: float, filter: Map) -> ?;

/// Like `raycast`, for a moving box that lies along the world's axes.
fn cast_box(origin: Vec3, size: Vec3, direction: Vec3, max: float) -> ?;

/// The same, with a map of any of `ignore`, `layers`, `skip_layers` and `triggers`.
fn cast_box(origin: Vec3, size: Vec3, direction: Vec3, max: float, filter: Map) -> ?;

/// The entities that have a solid shape or a block in a ball.
fn overlap_sphere(center: Vec3, radius: float) -> Array;

/// The same, with a map of any of `ignore`, `layers`, `skip_layers` and `triggers`.
fn overlap_sphere(center: Vec3, radius: float, filter: Map) -> Array;

/// Like `overlap_sphere`, for a box that lies along the world's axes.
fn overlap_box(center: Vec3, size: Vec3) -> Array;

/// The same, with a map of any of `ignore`, `layers`, `skip_layers` and `triggers`.
fn overlap_box(center: Vec3, size: Vec3, filter: Map) -> Array;

/// Adds a manifest or a model, and gives its only top entity, or else a new root above them all. Not in local scripts.
fn create(path: String, position: Vec3) -> Entity;

/// The same, with a map of any of `parent`, `rotation` and `overrides`. Not in local scripts.
fn create(path: String, position: Vec3, options: ?) -> Entity;

/// Gives an empty root now, and adds the assembly under it when its files have loaded. Not in local scripts.
fn create_later(path: String, position: Vec3) -> Entity;

/// The same, with the options of `create`. Not in local scripts.
fn create_later(path: String, position: Vec3, options: ?) -> Entity;

/// Whether it is a root from `create_later` that is still empty.
fn get awaited(receiver: Entity) -> bool;

/// Goes to a level, or to a scene that the game named, at the end of the tick. Not in local scripts.
fn change_scene(path: String) -> ();

/// The same, with a value for the new scene's `scene_args()`. Not in local scripts.
fn change_scene(path: String, args: ?) -> ();

/// Loads the running scene again, with the same arguments. Not in local scripts.
fn restart_scene() -> ();

/// The name of the scene, or its path from the game's folder.
fn scene_name() -> String;

/// What `change_scene` was given for this scene.
fn scene_args() -> ?;

/// Whether the old scene has gone and the new one has not started.
fn is_loading() -> bool;

/// How much of the latest load is done, from 0 to 1.
fn load_progress() -> float;

/// What failed in the latest load, as a list of strings.
fn load_errors() -> Array;

/// Whether it, and all under it, stays when the scene changes.
fn get persistent(receiver: Entity) -> bool;

/// Whether it, and all under it, stays when the scene changes. Not in local scripts.
fn set persistent(receiver: Entity, value: bool) -> ();

/// Whether it is shown. Hiding it hides all under it, lights and cameras too; physics and scripts go on.
fn get visible(receiver: Entity) -> bool;

/// Whether it is shown. Hiding it hides all under it, lights and cameras too; physics and scripts go on. Not in local scripts.
fn set visible(receiver: Entity, value: bool) -> ();

/// The base colour that replaces its meshes' own, or `()` for none.
fn get color(receiver: Entity) -> ?;

/// The base colour that replaces its meshes' own, or `()` for none. Not in local scripts.
fn set color(receiver: Entity, value: ?) -> ();

/// The light that its meshes give off, or `()` for their own.
fn get emissive(receiver: Entity) -> ?;

/// The light that its meshes give off, or `()` for their own. Not in local scripts.
fn set emissive(receiver: Entity, value: ?) -> ();

/// The colour of the light at or under it.
fn get light_color(receiver: Entity) -> Color;

/// The colour of the light at or under it. Not in local scripts.
fn set light_color(receiver: Entity, value: Color) -> ();

/// Its light's watts, or a sun's strength.
fn get light_energy(receiver: Entity) -> float;

/// Its light's watts, or a sun's strength. Not in local scripts.
fn set light_energy(receiver: Entity, value: float) -> ();

/// The metres that its light reaches; 0 follows the energy.
fn get light_range(receiver: Entity) -> float;

/// The metres that its light reaches; 0 follows the energy. Not in local scripts.
fn set light_range(receiver: Entity, value: float) -> ();

/// Switches its light, and leaves it visible.
fn get light_enabled(receiver: Entity) -> bool;

/// Switches its light, and leaves it visible. Not in local scripts.
fn set light_enabled(receiver: Entity, value: bool) -> ();

/// Plays one of its AUDIO rows, by name or file stem. A local script plays it once, where the entity is.
fn play_sound(receiver: Entity, name: String) -> ();

/// Stops one of its sounds. Not in local scripts.
fn stop_sound(receiver: Entity, name: String) -> ();

/// Whether one of its sounds is playing.
fn is_sound_playing(receiver: Entity, name: String) -> bool;

/// Sets the volume of one of its sounds, from 0 to 2. Not in local scripts.
fn set_sound_volume(receiver: Entity, name: String, volume: float) -> ();

/// Sets the speed and pitch of one of its sounds, from 0.1 to 4. Not in local scripts.
fn set_sound_rate(receiver: Entity, name: String, rate: float) -> ();

/// Plays a file once, from everywhere.
fn play_sound(file: String) -> ();

/// Plays a file once, from everywhere.
fn play_sound(file: String, volume: float) -> ();

/// Plays a file once, at a place in the world.
fn play_sound(file: String, position: Vec3) -> ();

/// Plays a file once, at a place in the world.
fn play_sound(file: String, position: Vec3, volume: float) -> ();

/// Streams and loops a file, in place of the last. It outlasts the level.
fn play_music(file: String) -> ();

/// The same, cross-fading over some seconds.
fn play_music(file: String, fade: float) -> ();

/// Fades the music out.
fn stop_music() -> ();

/// The same, over some seconds.
fn stop_music(fade: float) -> ();

/// The volume of a group, such as "effects", "music" or "master". Each side has its own.
fn volume(group: String) -> float;

/// Scales a group by 0 to 2. A local script scales it further, and that is kept as a setting.
fn set_volume(group: String, volume: float) -> ();

/// Draws a yellow line in the world, until the next tick.
fn debug_line(from: Vec3, to: Vec3) -> ();

/// The same, in a colour.
fn debug_line(from: Vec3, to: Vec3, color: Color) -> ();

/// The same, staying for a while.
fn debug_line(from: Vec3, to: Vec3, color: Color, seconds: float) -> ();

/// Draws the edges of a box, until the next tick.
fn debug_box(center: Vec3, size: Vec3) -> ();

/// The same, in a colour.
fn debug_box(center: Vec3, size: Vec3, color: Color) -> ();

/// The same, staying for a while.
fn debug_box(center: Vec3, size: Vec3, color: Color, seconds: float) -> ();

/// Draws a sphere's outline, until the next tick.
fn debug_sphere(center: Vec3, radius: float) -> ();

/// The same, in a colour.
fn debug_sphere(center: Vec3, radius: float, color: Color) -> ();

/// The same, staying for a while.
fn debug_sphere(center: Vec3, radius: float, color: Color, seconds: float) -> ();

/// Puts a line on the screen until the next one, or the next scene. `""` clears it.
fn show_text(text: ?) -> ();

/// The same, for a while.
fn show_text(text: ?, seconds: float) -> ();

/// What its 3D button or first MSDF_TEXT says. Assigning gives a label to an entity with neither.
fn get text(receiver: Entity) -> String;

/// What its 3D button or first MSDF_TEXT says. Assigning gives a label to an entity with neither. Not in local scripts.
fn set text(receiver: Entity, value: ?) -> ();

/// Assigns `text`, as in `find("Sign").set_text("Shut")`. Not in local scripts.
fn set_text(receiver: Entity, text: ?) -> ();

/// The control of this name, in any GUI. A local script looks in the local ones first.
fn control(name: String) -> Control;

/// The same, in its own GUIs.
fn control(receiver: Entity, name: String) -> Control;

/// Whether any GUI has such a control.
fn has_control(name: String) -> bool;

/// The panel that holds a whole GUI, by its name or file stem, or a part of either.
fn gui(name: String) -> Control;

/// The same, in its own GUIs.
fn gui(receiver: Entity, name: String) -> Control;

/// Any field of the GUI file: `bar.value`, `title.font_size = 40`.
fn index get(receiver: Control, name: String) -> ?;

/// Any field of the GUI file: `bar.value`, `title.font_size = 40`.
fn index set(receiver: Control, name: String, value: ?) -> ();

/// Assigns a field, as in `control("Score").set("text", 10)`.
fn set(receiver: Control, field: String, value: ?) -> ();

/// Assigns that field.
fn set_text(receiver: Control, text: ?) -> ();

/// Assigns that field.
fn set_value(receiver: Control, value: ?) -> ();

/// Assigns several at once.
fn set(receiver: Control, fields: Map) -> ();

/// Makes it visible.
fn show(receiver: Control) -> ();

/// Hides it.
fn hide(receiver: Control) -> ();

/// Whether a toggle is switched on.
fn get on(receiver: Control) -> bool;

/// Whether a toggle is switched on.
fn set on(receiver: Control, value: bool) -> ();

/// The option that a drop-down list stands at, or `()` if its `value` is the index of none.
fn get chosen(receiver: Control) -> ?;

/// Whether it is still there.
fn get exists(receiver: Control) -> bool;

/// Adds a child, written as in a GUI file: `add(#{ type: "button", name: "Go", text: "Go" })`.
fn add(receiver: Control, fields: Map) -> ();

/// Takes it out of its GUI.
fn remove(receiver: Control) -> ();

/// Scrolls the panels that it lies in just far enough to show it.
fn scroll_into_view(receiver: Control) -> ();

/// Gives it the keyboard and the gamepad, as soon as it can be used.
fn focus(receiver: Control) -> ();

/// Moves fields to new values, while the game is paused too: `tween(#{ opacity: 0, visible: false }, 0.3)`.
fn tween(receiver: Control, fields: Map, seconds: float) -> ();

/// The same, along `"linear"`, `"in"`, `"out"`, `"inOut"` (the default) or `"back"`.
fn tween(receiver: Control, fields: Map, seconds: float, easing: String) -> ();

/// Whether a tween is still moving it.
fn get tweening(receiver: Control) -> bool;

/// Leaves its fields where they are now.
fn stop_tweens(receiver: Control) -> ();

/// Starts its emitters afresh. Not in local scripts.
fn start_particles(receiver: Entity) -> ();

/// The same for one of them, by its name or file stem, or a part of either. Not in local scripts.
fn start_particles(receiver: Entity, name: String) -> ();

/// Stops its emitters; their particles live on. Not in local scripts.
fn stop_particles(receiver: Entity) -> ();

/// The same for one of them, by its name or file stem, or a part of either. Not in local scripts.
fn stop_particles(receiver: Entity, name: String) -> ();

/// Has each of its emitters emit this many at once, started or not. Not in local scripts.
fn burst_particles(receiver: Entity, count: int) -> ();

/// The same for one of them, by its name or file stem, or a part of either. Not in local scripts.
fn burst_particles(receiver: Entity, name: String, count: int) -> ();

/// The type of the block in a cell; 0 is air.
fn block_at(x: float, y: float, z: float) -> int;

/// The type of the block in a cell; 0 is air.
fn block_at(point: Vec3) -> int;

/// Puts a block in a cell, by its type's number or name; 0 digs. Not in local scripts.
fn set_block(x: float, y: float, z: float, type: ?) -> ();

/// Puts a block in a cell, by its type's number or name; 0 digs. Not in local scripts.
fn set_block(point: Vec3, type: ?) -> ();

/// The number from 0 to 15 that a block holds for the game's own use.
fn block_state(x: float, y: float, z: float) -> int;

/// Sets that number. Air has none. Not in local scripts.
fn set_block_state(x: float, y: float, z: float, state: int) -> ();

/// Fills the box between two cells, both included. Not in local scripts.
fn fill_blocks(x0: float, y0: float, z0: float, x1: float, y1: float, z1: float, type: ?) -> ();

/// Fills the box between two cells, both included. Not in local scripts.
fn fill_blocks(corner: Vec3, opposite: Vec3, type: ?) -> ();

/// The first solid block along a ray, or `()`. A hit has `x`, `y`, `z`, `cell`, `block`, `face`, `normal`, `adjacent`, `point` and `distance`.
fn raycast_blocks(origin: Vec3, direction: Vec3, max: float) -> ?;

/// The number of a named block type.
fn block_type(name: String) -> int;

/// Where the world's file starts the player, or `()`.
fn spawn_point() -> ?;

/// Replaces the world by a file, a stem or a number, and keeps the other fields of its VOXELS row. Not in local scripts.
fn load_world(number: int) -> ();

/// Replaces the world by a file, a stem or a number, and keeps the other fields of its VOXELS row. Not in local scripts.
fn load_world(file: String) -> ();

/// The player at this machine. A spectator watches player 0. Only in local scripts.
fn local_player() -> int;

/// Whether this machine only watches, so that what it sends is dropped. Only in local scripts.
fn is_spectator() -> bool;

/// Where the pointer is, from (0, 0) at the top left to (1, 1), or `()` outside the window. Only in local scripts.
fn pointer() -> ?;

/// The width and height of the picture, in logical pixels. Only in local scripts.
fn screen_size() -> Vec2;

/// What was typed since the last frame, outside any text field. Only in local scripts.
fn typed_text() -> String;

/// The ray from the camera through the pointer, as a map of `origin` and a unit `direction`, or `()`. Only in local scripts.
fn pointer_ray() -> ?;

/// The same through any point of the screen, counted as `pointer()` counts. Only in local scripts.
fn screen_ray(point: Vec2) -> ?;

/// Where a point of the world is, as `pointer()` counts, or `()` behind the camera. Only in local scripts.
fn to_screen(point: Vec3) -> ?;

/// The same through one view of a split screen, in place of the one under the pointer. Only in local scripts.
fn to_screen(point: Vec3, view: String) -> ?;

/// Whether a click now would be one on the interface, and not on the world. Only in local scripts.
fn is_pointer_over_control() -> bool;

/// What is under the pointer, as a map of `entity`, `point`, `normal` and `distance`; `()` over a control. Only in local scripts.
fn pick() -> ?;

/// The same at any point of the screen, whatever control is there. Only in local scripts.
fn pick_at(point: Vec2) -> ?;

/// The point under the pointer on the plane y = 0; `()` over a control or the sky. Only in local scripts.
fn pick_ground() -> ?;

/// The same at another height. Only in local scripts.
fn pick_ground(height: float) -> ?;

/// The visible entities with a mesh or a collider whose positions lie between two corners on the screen. Only in local scripts.
fn pick_rect(start: Vec2, end: Vec2) -> Array;

/// Where it is drawn in this frame, between two ticks. A camera that follows this does not judder. Only in local scripts.
fn get drawn_position(receiver: Entity) -> Vec3;

/// Its rotation in the world, likewise. Only in local scripts.
fn get drawn_rotation(receiver: Entity) -> Quat;

/// Looks and listens from here, until `release_camera()` or the next scene. Only in local scripts.
fn set_camera(position: Vec3, rotation: Quat) -> ();

/// The same, looking at a point. Only in local scripts.
fn set_camera(position: Vec3, target: Vec3) -> ();

/// Gives this player a perspective lens, with a vertical field of view in radians. Only in local scripts.
fn set_camera_fov(fov: float) -> ();

/// Gives this player an orthographic lens, which sees so many metres across the picture's longer side. Only in local scripts.
fn set_camera_ortho(scale: float) -> ();

/// Sets the metres to this player's near and far planes. Only in local scripts.
fn set_camera_clip(start: float, end: float) -> ();

/// Goes back to the game's camera and its lens. Only in local scripts.
fn release_camera() -> ();

/// Where this player looks from: their own camera, or else the game's. Only in local scripts.
fn camera_position() -> Vec3;

/// That camera's rotation. Only in local scripts.
fn camera_rotation() -> Quat;

/// Its vertical field of view, in radians. Only in local scripts.
fn camera_fov() -> float;

/// Outlines its meshes, and those below it, for this player and in this frame only. Only in local scripts.
fn highlight(receiver: Entity, color: Color) -> ();

/// Adds an unlit "box", "sphere", "capsule", "cylinder" or "plane" that only this player sees. Only in local scripts.
fn add_marker(shape: String, position: Vec3) -> Marker;

/// The same for text, which faces the camera. Only in local scripts.
fn add_text_marker(text: ?, position: Vec3) -> Marker;

/// The same for a model, or the looks of a manifest. Only in local scripts.
fn add_model_marker(path: String, position: Vec3) -> Marker;

/// Plays a particle file for this player. Its marker goes when the effect ends. Only in local scripts.
fn play_particles(file: String, position: Vec3) -> Marker;

/// The same, with so many particles at once in place of what the file emits. Only in local scripts.
fn play_burst(file: String, position: Vec3, count: int) -> Marker;

/// In the world, or from the entity that it follows. Only in local scripts.
fn get position(receiver: Marker) -> Vec3;

/// In the world, or from the entity that it follows. Only in local scripts.
fn set position(receiver: Marker, value: Vec3) -> ();

/// In the world. Only in local scripts.
fn get rotation(receiver: Marker) -> Quat;

/// In the world. Only in local scripts.
fn set rotation(receiver: Marker, value: Quat) -> ();

/// It applies to its text too. Only in local scripts.
fn get scale(receiver: Marker) -> Vec3;

/// It applies to its text too. Only in local scripts.
fn set scale(receiver: Marker, value: Vec3) -> ();

/// Whether it is shown. Only in local scripts.
fn get visible(receiver: Marker) -> bool;

/// Whether it is shown. Only in local scripts.
fn set visible(receiver: Marker, value: bool) -> ();

/// The colour of its meshes, or of its text if it has none. An alpha below 1 makes a ghost of it. Only in local scripts.
fn get color(receiver: Marker) -> ?;

/// The colour of its meshes, or of its text if it has none. An alpha below 1 makes a ghost of it. Only in local scripts.
fn set color(receiver: Marker, value: Color) -> ();

/// What it says. Only in local scripts.
fn get text(receiver: Marker) -> String;

/// What it says. Only in local scripts.
fn set text(receiver: Marker, value: ?) -> ();

/// Whether it has not gone yet. Changes to one that has do nothing. Only in local scripts.
fn get exists(receiver: Marker) -> bool;

/// Keeps it where an entity is drawn. It is hidden while that is, and goes when that does. Only in local scripts.
fn follow(receiver: Marker, entity: Entity) -> ();

/// The same, at an offset along the world's axes. Only in local scripts.
fn follow(receiver: Marker, entity: Entity, offset: Vec3) -> ();

/// Leaves it where it was last drawn. Only in local scripts.
fn stop_following(receiver: Marker) -> ();

/// Removes it. Its particles live on. Only in local scripts.
fn remove(receiver: Marker) -> ();

/// Removes it after so many real seconds. Only in local scripts.
fn remove_after(receiver: Marker, seconds: float) -> ();

/// Calls `on_command` in the game's scripts in the next tick, on every machine. Any plain data can go with it. Only in local scripts.
fn send_command(name: String, payload: ?) -> ();

/// The same, with `()` as the payload. Only in local scripts.
fn send_command(name: String) -> ();

/// Holds one of this player's actions at a value, until it is set again. 0 lets it go. Only in local scripts.
fn set_action(name: String, value: float) -> ();

/// The same, for a button. Only in local scripts.
fn set_action(name: String, value: bool) -> ();

/// The same, for a stick. Only in local scripts.
fn set_action(name: String, value: Vec2) -> ();

/// What the player keeps under `key`, or `fallback` if that is nothing, or of another type. `()` takes any. Only in local scripts.
fn setting(key: String, fallback: ?) -> ?;

/// Keeps a value between launches, outside any save. Only in local scripts.
fn set_setting(key: String, value: ?) -> ();

/// Whether the player has a value for it. Only in local scripts.
fn has_setting(key: String) -> bool;

/// Returns it to its default. Only in local scripts.
fn remove_setting(key: String) -> ();

/// Removes each whose key starts so: "volume.", "bindings.", or "" for all. Only in local scripts.
fn reset_settings(prefix: String) -> ();

/// Gives an action the game's controls again. Only in local scripts.
fn reset_bindings(action: String) -> ();

/// The saves on this machine, newest first: `name`, `label`, and `time` in seconds since 1970. Only in local scripts.
fn save_slots() -> Array;

/// Whether something has been saved under this name. Only in local scripts.
fn has_save(slot: String) -> bool;

/// Deletes a save at once, and says whether it did. Only in local scripts.
fn delete_save(slot: String) -> bool;

/// The saves and loads that ended since the last frame: `slot`, `action` ("save" or "load"), `ok` and `error`. Only in local scripts.
fn slot_results() -> Array;

/// Whether the window covers its monitor. Only in local scripts.
fn is_fullscreen() -> bool;

/// Covers the monitor, or returns to a window. The setting `window.fullscreen` is kept between launches. Only in local scripts.
fn set_fullscreen(on: bool) -> ();

/// Asks for this many logical pixels inside the window. `screen_size()` says what came of it. Only in local scripts.
fn set_window_size(width: int, height: int) -> ();

/// What the title bar says. At first that is the game's name. Only in local scripts.
fn window_title() -> String;

/// Changes that. Only in local scripts.
fn set_window_title(title: String) -> ();

/// Gives the window an image of up to 512 pixels a side as its icon. Only in local scripts.
fn set_window_icon(file: String) -> ();

/// Whether each picture waits for the monitor. Only in local scripts.
fn vsync() -> bool;

/// Makes it wait, or not. Only in local scripts.
fn set_vsync(on: bool) -> ();

/// How well the window draws: "auto", "low" or "full". Only in local scripts.
fn quality() -> ?;

/// Changes that. Only in local scripts.
fn set_quality(quality: String) -> ();

/// The pointer's shape, or `()` while it is an image. Only in local scripts.
fn cursor() -> ?;

/// Gives it one of the system's shapes, such as "default", "pointer", "crosshair" or "grab". Only in local scripts.
fn set_cursor(shape: String) -> ();

/// Makes it an image of up to 256 pixels a side, which points with its pixel at `x`, `y`. Only in local scripts.
fn set_cursor_image(file: String, x: int, y: int) -> ();

/// Whether the pointer is drawn while it is not captured. Only in local scripts.
fn is_cursor_shown() -> bool;

/// Shows or hides it. A hidden pointer still moves and clicks. Only in local scripts.
fn show_cursor(on: bool) -> ();

/// Whether a local script has called `capture_cursor(true)`. Only in local scripts.
fn is_cursor_captured() -> bool;

/// What is printed on the key that a binding calls `name`. For "w" that is "Z" on a French keyboard. Only in local scripts.
fn key_label(name: String) -> String;

/// The label of one of the controls that `bindings` gives, or of a list of them. Only in local scripts.
fn binding_label(binding: ?) -> String;

/// The label of an action's first binding, for the keyboard or the pad, whichever the player used last. Only in local scripts.
fn action_label(action: String) -> String;

/// The same, for a part of a composite, such as "up". Only in local scripts.
fn action_label(action: String, part: String) -> String;

/// Lets other programs on this machine join the game as it is now. Only in local scripts.
fn host_game() -> ();

/// With a map of any of `address` ("0.0.0.0" for every network), `name`, `password`, `seats`, `spectators` and `websocket`. Only in local scripts.
fn host_game(options: ?) -> ();

/// Puts the game aside for that of a server, until this player leaves. Only in local scripts.
fn join_game(address: String) -> ();

/// With a map of any of `name`, `password`, `pin` (the server's key) and `spectate`. Only in local scripts.
fn join_game(address: String, options: ?) -> ();

/// Stops hosting, playing or connecting. Only in local scripts.
fn leave_game() -> ();

/// "offline", "connecting", "hosting" or "joined". Only in local scripts.
fn net_status() -> String;

/// Why the last attempt was refused, or the last game ended without this player's leaving; or `()`. Only in local scripts.
fn net_error() -> ?;

/// Where the server listens, or `()`. Only in local scripts.
fn net_address() -> ?;

/// The server's key, which `join_game` takes as `pin`, or `()`. Only in local scripts.
fn net_key() -> ?;

/// Who is in the game: `player` (`()` for a spectator), `name`, and `ping` in milliseconds. Only in local scripts.
fn roster() -> Array;

/// The games on the local network: `address`, `name`, `players`, `seats` and `password`. Call it in each frame. Only in local scripts.
fn find_games() -> Array;

/// Asks at another port or address, such as "255.255.255.255:7800". Only in local scripts.
fn find_games(address: String) -> Array;
