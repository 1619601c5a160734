//! The builder that describes a game. `runtime` adds the methods that start one, and `cli` those that run one.

use std::any::type_name;
use std::fmt;
use std::path::PathBuf;
use std::rc::Rc;

use hecs::Component;
use tickstone_assets::{Assets, Bytes, Loader, path};
use tickstone_data::{Diagnostic, Value};
use tickstone_level::SceneQueue;
use tickstone_script::Api;
use tickstone_sim::{ActionMap, Handler, Registry, Sim, Stage, State};
use tickstone_ui::{LoadingScreen, Ui};

use crate::local::{Local, LocalSystem, PlayerSide, WindowImage};
use crate::migration::{Migration, Migrations};

/// Functions that each set up a part of a `T`. A game is built anew for each session, so each may be called again.
type Callbacks<T> = Vec<Rc<dyn Fn(&mut T)>>;

#[cfg(feature = "window")]
type RendererSetUp = dyn Fn(&mut tickstone_render::Renderer) -> tickstone_render::Result;

type LoaderSetUp = dyn Fn(&Loader, &Loader);

/// What a game is made of. Build one, then [`run`](Self::run) it.
///
/// ```no_run
/// use tickstone::prelude::*;
///
/// #[derive(Clone, Serialize, Deserialize)]
/// struct Spinner { turns_per_second: f32 }
///
/// fn spin(sim: &mut Sim) {
///     for (transform, spinner) in sim.world.query_mut::<(&mut Transform, &Spinner)>() {
///         transform.rotation *= Quat::from_rotation_y(spinner.turns_per_second * TAU * sim.time.dt);
///     }
/// }
///
/// fn main() -> ExitCode {
///     Game::new().component::<Spinner>("Spinner").system(spin).level("assets/main.scene.json").run()
/// }
/// ```
#[derive(Clone, Default)]
#[must_use = "a game does nothing until it is run"]
#[doc(alias("App", "builder"))]
pub struct Game {
    pub(crate) name: Option<String>,
    pub(crate) level: Option<String>,
    pub(crate) embedded: Vec<(String, Bytes)>,
    pub(crate) demo: Option<&'static [u8]>,
    pub(crate) rewind_key: Option<String>,
    /// A packed game's.
    pub(crate) icon: Option<WindowImage>,
    /// Whether the window does without the inspector, its timeline and reloading, as a packed game's does.
    pub(crate) hides_dev_tools: bool,
    pub(crate) user_folder: Option<PathBuf>,
    pub(crate) script_settings: tickstone_script::Settings,
    pub(crate) migrations: Vec<Migration>,
    pub(crate) registrations: Callbacks<Registry>,
    pub(crate) local_registrations: Callbacks<Registry>,
    pub(crate) local_systems: Vec<LocalSystem>,
    pub(crate) script_api: Callbacks<Api>,
    pub(crate) before_level: Callbacks<Sim>,
    pub(crate) on_start: Callbacks<Sim>,
    pub(crate) loader_setup: Vec<Rc<LoaderSetUp>>,
    #[cfg(feature = "window")]
    pub(crate) renderer_setup: Vec<Rc<RendererSetUp>>,
}

impl Game {
    /// A game with everything that the engine has, and nothing of its own.
    pub fn new() -> Self {
        Self::default()
    }

    /// Names the window and the folder of save slots. The default is the program's file name.
    pub fn name(self, name: &str) -> Self {
        Self { name: Some(name.to_owned()), ..self }
    }

    /// The level to play when the command line names none: a manifest, a model or a voxel world.
    pub fn level(self, path: &str) -> Self {
        Self { level: Some(path.to_owned()), ..self }
    }

    /// Keeps save slots and settings in this folder, and not in the user's data folder: for a test, or a portable game.
    pub fn user_folder(self, path: impl Into<PathBuf>) -> Self {
        Self { user_folder: Some(path.into()), ..self }
    }

    /// Files that are part of the program, as pairs of path and content. If the game's [`level`](Self::level) is among
    /// them, all that it names is read from them too.
    pub fn embed<P: AsRef<str>, B: Into<Bytes>>(mut self, files: impl IntoIterator<Item = (P, B)>) -> Self {
        for (name, bytes) in files {
            self.embedded.push((path::normalise(name.as_ref()).into_owned(), bytes.into()));
        }
        self
    }

    /// Makes `T` a component that levels load, scripts read and write, and snapshots, saves and hashes cover.
    pub fn component<T: State + Component>(self, name: &'static str) -> Self {
        self.register(move |registry| {
            registry.component::<T>(name);
        })
    }

    /// Like [`component`](Self::component), for plain data, which is hashed at the speed of memory.
    pub fn plain_component<T: State + Component + bytemuck::Pod>(self, name: &'static str) -> Self {
        self.register(move |registry| {
            registry.plain_component::<T>(name);
        })
    }

    /// Makes `T` a singleton, which starts as its default, and is covered like a component.
    pub fn resource<T: State + Default>(self, name: &'static str) -> Self {
        self.register(move |registry| {
            registry.resource::<T>(name);
        })
    }

    /// Makes `T` an event, for [`Sim::emit`] and [`Sim::events`].
    pub fn event<T: State>(self, name: &'static str) -> Self {
        self.register(move |registry| {
            registry.event::<T>(name);
        })
    }

    /// Makes `T` a command that a player sends with [`Local::send`], and that systems get from [`Sim::commands`].
    /// Scripts and input lists know it by `name`. One that does not fit `T` is dropped with a warning.
    ///
    /// ```
    /// # use tickstone::prelude::*;
    /// #[derive(Clone, Serialize, Deserialize)]
    /// struct Order { to: Vec3 }
    ///
    /// let mut session = Game::new().player_command::<Order>("Order").start()?;
    /// session.send(0, Order { to: Vec3::X })?;
    /// session.step()?;
    /// assert_eq!(session.sim().commands::<Order>()[0].1.to, Vec3::X);
    /// # Ok::<(), Diagnostic>(())
    /// ```
    #[doc(alias("rpc", "order"))]
    pub fn player_command<T: State>(mut self, name: &'static str) -> Self {
        let register = move |registry: &mut Registry| {
            registry.player_command::<T>(name);
        };
        self.local_registrations.push(Rc::new(register));
        self.register(register)
    }

    /// Brings older saves and recordings up to date with a change to the game's own types.
    ///
    /// A file counts the migrations that there were when it was written, and gets those after them. So add each new one
    /// last, and never remove or reorder any.
    pub fn migrate(mut self, migration: Migration) -> Self {
        self.migrations.push(migration);
        self
    }

    /// Runs `system` in every tick's [`Stage::Update`], after the scripts and the systems added before it.
    pub fn system(self, system: impl Fn(&mut Sim) + 'static) -> Self {
        self.system_in(Stage::Update, system)
    }

    /// Like [`system`](Self::system), in another stage.
    pub fn system_in<F: Fn(&mut Sim) + 'static>(self, stage: Stage, system: F) -> Self {
        let system = Rc::new(system);
        self.register(move |registry| {
            let system = system.clone();
            registry.system(stage, function_name::<F>(), move |sim| system(sim));
        })
    }

    /// Runs `system` once a frame on each player's machine, after the local scripts. With no window, a frame comes
    /// before each tick. It reads the game, and changes it only by what it sends through [`Local`].
    pub fn local_system<F: Fn(&Sim, &mut Local) + 'static>(mut self, system: F) -> Self {
        self.local_systems.push(LocalSystem { name: function_name::<F>(), run: Rc::new(system), runs_once: false });
        self
    }

    /// Like [`local_system`](Self::local_system), in the first frame only. It runs for a game that starts from a save too.
    pub fn on_local_start<F: Fn(&Sim, &mut Local) + 'static>(mut self, start: F) -> Self {
        self.local_systems.push(LocalSystem { name: function_name::<F>(), run: Rc::new(start), runs_once: true });
        self
    }

    /// Makes `T` a singleton of the player's side, which starts as its default. The inspector shows it, and no
    /// snapshot, save or hash covers it.
    pub fn local_resource<T: State + Default>(mut self, name: &'static str) -> Self {
        self.local_registrations.push(Rc::new(move |registry| {
            registry.resource::<T>(name);
        }));
        self
    }

    /// Runs `start` once before the first tick, when the level has loaded. It does not run for a loaded save.
    pub fn on_start(mut self, start: impl Fn(&mut Sim) + 'static) -> Self {
        self.on_start.push(Rc::new(start));
        self
    }

    /// Adds input actions, or replaces the map of the same name. A level's own `inputActions` replace all maps.
    pub fn input_map(mut self, map: ActionMap) -> Self {
        self.before_level.push(Rc::new(move |sim| sim.input.add_map(map.clone())));
        self
    }

    /// Adds a handler for manifest rows that are more than one component.
    pub fn handler(self, handler: impl Handler + Clone) -> Self {
        self.register(move |registry| {
            registry.handler(handler.clone());
        })
    }

    /// Says what a journalled [`Command`](crate::Command) of this kind does.
    pub fn command(
        self,
        kind: &'static str,
        apply: impl Fn(&mut Sim, &Value) -> Result<(), Diagnostic> + 'static,
    ) -> Self {
        let apply = Rc::new(apply);
        self.register(move |registry| {
            let apply = apply.clone();
            registry.command(kind, move |sim, data| apply(sim, data));
        })
    }

    /// Adds a scene that `change_scene` knows by name. `load` queues the work that must be done before it starts.
    pub fn scene(self, name: &'static str, load: impl Fn(&mut SceneQueue) + Clone + 'static) -> Self {
        self.register(move |registry| tickstone_level::add_scene(registry, name, load.clone()))
    }

    /// Replaces the default loading screen, with a [`ProgressScreen`](crate::ui::ProgressScreen) or one of your own.
    pub fn loading_screen(self, screen: impl LoadingScreen + Clone) -> Self {
        self.with_ui(move |ui| ui.set_loading_screen(screen.clone()))
    }

    /// Gives one scene, by its name or the last parts of its path, a loading screen of its own.
    pub fn scene_loading_screen(self, scene: &'static str, screen: impl LoadingScreen + Clone) -> Self {
        self.with_ui(move |ui| ui.set_scene_loading_screen(scene, screen.clone()))
    }

    fn with_ui(self, change: impl Fn(&Ui) + 'static) -> Self {
        self.register(move |registry| {
            if let Some(ui) = registry.try_service::<Ui>() {
                change(&ui);
            }
        })
    }

    /// Gives `set_up` the scene loader and the background loader when a window opens, to change a budget or queue work.
    pub fn loaders(mut self, set_up: impl Fn(&Loader, &Loader) + 'static) -> Self {
        self.loader_setup.push(Rc::new(set_up));
        self
    }

    /// Gives scripts functions of the game's own.
    pub fn script_api(mut self, bind: impl Fn(&mut Api) + 'static) -> Self {
        self.script_api.push(Rc::new(bind));
        self
    }

    /// Sets the scripts' limits, their sharing of state and the pipeline's budget.
    pub fn script_settings(mut self, change: impl FnOnce(&mut tickstone_script::Settings)) -> Self {
        change(&mut self.script_settings);
        self
    }

    /// Sets the ticks in a second of game time, from 1 to 1000: 60 unless set.
    pub fn tick_rate(self, ticks_per_second: u32) -> Self {
        self.register(move |registry| {
            registry.tick_rate(ticks_per_second);
        })
    }

    /// Lets the player go back up to 30 seconds by holding this key, in any level whose actions do not use it.
    pub fn rewind_key(self, key: &str) -> Self {
        Self { rewind_key: Some(key.to_owned()), ..self }
    }

    /// A recording to play and check, in place of the game, when the program is started with no display.
    #[doc(hidden)]
    pub fn demo(self, recording: &'static [u8]) -> Self {
        Self { demo: Some(recording), ..self }
    }

    /// Changes each renderer when it is made: its features, views, hooks and settings.
    #[cfg(feature = "window")]
    pub fn renderer(
        mut self,
        set_up: impl Fn(&mut tickstone_render::Renderer) -> tickstone_render::Result + 'static,
    ) -> Self {
        self.renderer_setup.push(Rc::new(set_up));
        self
    }

    /// Adds a view of the game, such as half of a split screen or a map, or replaces the one of that name.
    #[cfg(feature = "window")]
    pub fn view(mut self, name: &'static str, view: tickstone_render::View) -> Self {
        // The pointer aims through it, even in a run that has no renderer.
        let aimed = view.clone();
        self.local_registrations.push(Rc::new(move |registry| crate::local::set_view(registry, name, aimed.clone())));
        self.renderer(move |renderer| {
            renderer.views.set(name, view.clone());
            Ok(())
        })
    }

    /// Registers anything for which there is no shorter method.
    pub fn register(mut self, register: impl Fn(&mut Registry) + 'static) -> Self {
        self.registrations.push(Rc::new(register));
        self
    }

    pub(crate) fn embeds(&self, file: &str) -> bool {
        self.embedded.iter().any(|(name, _)| *name == path::normalise(file))
    }

    /// Only that program has a bundled recording.
    pub(crate) fn is_tickstone_command(&self) -> bool {
        self.demo.is_some()
    }

    /// The game's name, or else the program's.
    pub(crate) fn title(&self) -> String {
        if let Some(name) = &self.name {
            return name.clone();
        }
        let program = std::env::current_exe().unwrap_or_default();
        match program.file_stem() {
            Some(stem) => stem.to_string_lossy().into_owned(),
            None => "Tickstone".to_owned(),
        }
    }

    /// Gives an empty `sim` what it needs before a level is loaded into it.
    pub(crate) fn prepare_for_level(&self, sim: &mut Sim) {
        for prepare in &self.before_level {
            prepare(sim);
        }
    }

    pub(crate) fn build_script_api(&self) -> Api {
        let mut api = Api::new();
        crate::bindings::bind(&mut api);
        api.section("This game");
        for bind in &self.script_api {
            bind(&mut api);
        }
        api
    }

    /// `script_mode`, if given, replaces the game's own.
    pub(crate) fn build_registry(&self, assets: Assets, script_mode: Option<tickstone_script::Mode>) -> Registry {
        let mut settings = self.script_settings.clone();
        settings.mode = script_mode.unwrap_or(settings.mode);

        let mut registry = Registry::new();
        registry.service(assets).service(Migrations(self.migrations.clone()));
        crate::schedule::register_subsystems(&mut registry, self.build_script_api(), settings);
        crate::schedule::order_tick(&mut registry, |registry| {
            registry.begin_game();
            for register in &self.registrations {
                register(registry);
            }
        });
        registry
    }

    /// The player's side of `sim`, which shares its files and its tick rate.
    pub(crate) fn build_player_side(&self, sim: &Sim, script_mode: tickstone_script::Mode, seed: u64) -> PlayerSide {
        let mut settings = self.script_settings.clone();
        settings.mode = script_mode;

        let mut registry = Registry::new().into_local();
        registry.service(Assets::clone(&sim.service())).tick_rate(sim.time.rate());
        crate::schedule::register_subsystems(&mut registry, self.build_script_api(), settings);
        crate::local::register(&mut registry);
        crate::schedule::order_local_tick(&mut registry);
        registry.begin_game();
        for register in &self.local_registrations {
            register(&mut registry);
        }
        PlayerSide::new(registry, seed, self.local_systems.clone())
    }
}

impl fmt::Debug for Game {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Game").field("name", &self.name).field("level", &self.level).finish_non_exhaustive()
    }
}

/// `walk` for `my_game::movement::walk`, and `main::{{closure}}` for a closure in `main`.
fn function_name<F>() -> &'static str {
    without_module_path(type_name::<F>())
}

fn without_module_path(path: &str) -> &str {
    // Generic arguments and `{{closure}}` come after the function's name, and have separators of their own.
    let function = path.split(['<', '{']).next().unwrap_or(path).trim_end_matches("::");
    match function.rfind("::") {
        Some(separator) => &path[separator + 2..],
        None => path,
    }
}
