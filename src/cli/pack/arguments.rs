//! The flags of `pack`.

use std::ffi::OsString;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use tickstone_data::Diagnostic;
use tickstone_sim::Binding;

use super::identity::IdentityFlags;
use super::platform::Platform;

#[derive(Args)]
pub(in crate::cli) struct Arguments {
    /// A project's folder, or its first level [default: the game's own level, or else this folder]
    pub(super) project: Option<PathBuf>,
    /// The program, the .app or the page's folder to write [default: in the project's dist/]
    #[arg(long, short, value_name = "FILE")]
    pub(super) out: Option<PathBuf>,
    /// What the game is to run on [default: what --player or the name of --out is for, or else this machine's system]
    #[arg(long, alias = "platform", value_name = "PLATFORM", ignore_case = true)]
    target: Option<Platform>,
    /// A build of this program for the target, so that Cargo need not make one
    #[arg(long, value_name = "FILE")]
    pub(super) player: Option<PathBuf>,
    /// Has Cargo build an unoptimised player, which is quicker to make and too slow for players
    #[arg(long, conflicts_with = "player")]
    pub(super) debug: bool,
    /// The Cargo features of a Rust project, separated by commas
    #[arg(long, value_name = "LIST")]
    pub(super) features: Option<String>,
    /// A web page of your own, made from an index.html that `pack` wrote
    #[arg(long, value_name = "FILE")]
    pub(super) page: Option<PathBuf>,
    /// Keeps the inspector, its timeline and reloading, for testers
    #[arg(long)]
    pub(super) dev_tools: bool,
    /// Lets players rewind by holding this key [default: the game's own, and none for a Rhai project]
    #[arg(long, value_name = "KEY", value_parser = parse_key)]
    pub(super) rewind_key: Option<String>,
    /// Packs for the web, and then serves the page to this machine alone, until Ctrl-C
    #[arg(long)]
    pub(super) serve: bool,
    /// The port for --serve; 0 picks a free one
    #[arg(long, value_name = "N", default_value_t = 8080, requires = "serve")]
    pub(super) port: u16,
    #[command(flatten)]
    pub(super) identity: IdentityFlags,
}

impl Arguments {
    /// The platform that the flags ask for. It fails if they disagree.
    pub(super) fn platform(&self) -> Result<Platform, Diagnostic> {
        if let Some(project) = self.project.as_deref().filter(|project| !project.exists())
            && let Ok(platform) = Platform::from_str(&project.to_string_lossy(), true)
        {
            let problem = Diagnostic::error("there is no such project").in_file(project.display());
            return Err(problem.help(format!("write `--target {}`", platform.flag())));
        }

        let of_out = self.out.as_deref().and_then(Platform::of_name);
        let of_player = self.player.as_deref().and_then(platform_of_player);
        let of_serve = self.serve.then_some(Platform::Web);
        let platform = self.target.or(of_serve).or(of_out).or(of_player).unwrap_or(Platform::OWN);

        if self.serve && platform != Platform::Web {
            let problem = Diagnostic::error(format!("a game for {platform} cannot be served"));
            return Err(problem.help("`--serve` goes with `--target web`"));
        }
        if self.page.is_some() && platform != Platform::Web {
            let problem = Diagnostic::error(format!("a game for {platform} has no page"));
            return Err(problem.help("`--page` goes with `--target web`"));
        }
        match (of_out, &self.out) {
            (None, Some(out)) if platform == Platform::Web && out.extension().is_some_and(|kind| kind == "zip") => {
                let problem = Diagnostic::error("a game for the web is a folder, and not an archive");
                Err(problem.in_file(out.display()).help("give a folder as `--out`, and zip that"))
            }
            (Some(Platform::Web), Some(out)) => {
                let problem = Diagnostic::error("a game for the web is a folder, and not one file");
                Err(problem.in_file(out.display()).help("give `--target web`, and a folder as `--out`"))
            }
            (Some(named), Some(out)) if named != platform => {
                let problem = Diagnostic::error(format!("this name is for {named}, and the game is for {platform}"));
                Err(problem.in_file(out.display()).help(format!("choose another, or give `--target {}`", named.flag())))
            }
            _ => Ok(platform),
        }
    }

    pub(super) fn feature_flag(&self) -> Option<String> {
        Some(format!("--features={}", self.features.as_ref()?))
    }

    /// The same flags, for a program that runs in another folder.
    pub(super) fn passed_on(&self) -> Vec<OsString> {
        let mut words = Vec::new();
        for (flag, path) in
            [("--out", &self.out), ("--player", &self.player), ("--icon", &self.identity.icon), ("--page", &self.page)]
        {
            if let Some(path) = path {
                words.extend([flag.into(), std::path::absolute(path).unwrap_or_else(|_| path.clone()).into()]);
            }
        }

        let IdentityFlags { name, game_version, identifier, .. } = &self.identity;
        for (flag, value) in [
            ("--target", &self.target.map(|target| target.flag().to_owned())),
            ("--features", &self.features),
            ("--rewind-key", &self.rewind_key),
            ("--port", &self.serve.then(|| self.port.to_string())),
            ("--name", name),
            ("--game-version", game_version),
            ("--identifier", identifier),
        ] {
            if let Some(value) = value {
                words.push(format!("{flag}={value}").into());
            }
        }
        for (flag, is_given) in [("--debug", self.debug), ("--dev-tools", self.dev_tools), ("--serve", self.serve)] {
            if is_given {
                words.push(flag.into());
            }
        }
        words
    }
}

fn parse_key(name: &str) -> Result<String, String> {
    match Binding::key(name).check() {
        Ok(()) => Ok(name.to_owned()),
        Err(problem) => Err(format!("{}; {}", problem.message(), problem.remedy().unwrap_or("name a key, such as r"))),
    }
}

/// `None` if it is no player, which is reported when it is read.
fn platform_of_player(player: &Path) -> Option<Platform> {
    if player.is_dir() {
        return Platform::of_name(player).or(Some(Platform::Web));
    }
    let mut start = [0; 4];
    File::open(player).ok()?.read_exact(&mut start).ok()?;
    Platform::of_program(&start)
}
