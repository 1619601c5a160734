"""Installs the tools for other platforms under `target/platforms`, and runs Cargo with them."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

from other_machines import ROOT

FOLDER = ROOT / "target/platforms"
RUST = FOLDER / "rust"
CARGO_TOOLS = FOLDER / "tools"
ACTIONLINT = FOLDER / "actionlint"
WINE_PREFIX = FOLDER / "wine"

ARM = "aarch64-unknown-linux-gnu"
MACOS = "aarch64-apple-darwin"
WEB = "wasm32-unknown-unknown"
WINDOWS = "x86_64-pc-windows-gnu"

# The newest Rust for which conda-forge has the other targets.
CONDA_RUST = "1.94.0"
RUSTUP_SECONDS = 300

PACKAGES = """
    wine wine64 gcc-mingw-w64-x86-64-win32 osslsigncode
    qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross
    chromium imagemagick
    pulseaudio pulseaudio-utils pipewire pipewire-pulse wireplumber dbus weston
    libegl1 libgl1 libgl1-mesa-dri libglx-mesa0 libegl-mesa0 libxkbcommon-x11-0 libxcursor1 libxi6 libxrandr2
    xvfb xauth xdotool openbox wmctrl x11-apps x11-utils
""".split()

# Without the overrides, a new prefix offers to download Mono and Gecko, and writes into the desktop's menus.
WINE_VARIABLES = {"WINEDEBUG": "-all", "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe="}


def install() -> None:
    """Installs whatever is missing, and puts it on this process's `PATH`."""
    FOLDER.mkdir(parents=True, exist_ok=True)
    folders = [str(tool / "bin") for tool in (RUST, CARGO_TOOLS, ACTIONLINT)]
    os.environ["PATH"] = os.pathsep.join([*folders, os.environ["PATH"]])
    install_packages()
    install_targets()
    install_wasm_bindgen()
    if not shutil.which("actionlint"):
        install_from_conda(ACTIONLINT, ["actionlint"], "install actionlint")
    make_wine_prefix()


def install_packages() -> None:
    if subprocess.run(["dpkg", "--status", *PACKAGES], capture_output=True).returncode == 0:
        return
    as_root = [] if os.getuid() == 0 else ["sudo"]
    apt_get = [*as_root, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
    subprocess.run([*apt_get, "update"], check=True)
    subprocess.run([*apt_get, "install", "--no-install-recommends", *PACKAGES], check=True)


def install_from_conda(folder: Path, arguments: list[str], otherwise: str) -> None:
    if not shutil.which("micromamba"):
        sys.exit(f"{otherwise}, or install micromamba so that it can come from conda-forge")
    subprocess.run(["micromamba", "create", "-qy", "-p", folder, "-c", "conda-forge", *arguments], check=True)


def install_targets() -> None:
    """Adds the targets to rustup's Rust, or else installs another Rust that has them."""
    if not (RUST / "bin/rustc").exists():
        add = ["timeout", str(RUSTUP_SECONDS), "rustup", "target", "add", ARM, MACOS, WEB, WINDOWS]
        if subprocess.run(add).returncode == 0:
            return
        libraries = [f"rust-std-{target}" for target in ("x86_64-unknown-linux-gnu", ARM, MACOS, WEB)]
        packages = [f"{name}={CONDA_RUST}" for name in ("rust", "rust-src", *libraries)]
        install_from_conda(RUST, ["--no-deps", *packages], "let rustup download Rust's other targets")
    build_windows_library()


def build_windows_library() -> None:
    """Builds the one standard library that conda-forge lacks, and puts it where `rustup target add` would."""
    destination = RUST / "lib/rustlib" / WINDOWS / "lib"
    if any(destination.glob("libstd-*.rlib")):
        return
    destination.mkdir(parents=True, exist_ok=True)

    # Programs that are built with link-time optimisation need the bitcode.
    environment = os.environ | {"RUSTC_BOOTSTRAP": "1", "RUSTFLAGS": "-Cembed-bitcode=yes"}
    for name in ("rsbegin", "rsend"):
        source = RUST / f"lib/rustlib/src/rust/library/rtstartup/{name}.rs"
        rustc = ["rustc", f"--target={WINDOWS}", "--emit=obj", "-O"]
        subprocess.run([*rustc, "-o", destination / f"{name}.o", source], env=environment, check=True)

    with tempfile.TemporaryDirectory() as scratch:
        package = Path(scratch)
        (package / "Cargo.toml").write_text('[package]\nname = "empty"\nedition = "2024"\n[lib]\npath = "lib.rs"\n')
        (package / "lib.rs").touch()
        build = ["cargo", "build", "--release", "-Zbuild-std=std,panic_unwind,panic_abort,test", f"--target={WINDOWS}"]
        subprocess.run([*build, "--target-dir=target"], cwd=package, env=environment, check=True)
        for library in package.glob(f"target/{WINDOWS}/release/deps/*.rlib"):
            if not library.name.startswith("libempty"):
                shutil.copy(library, destination)


def install_wasm_bindgen() -> None:
    """The command works only on what the same version of the crate has built."""
    packages = tomllib.loads((ROOT / "Cargo.lock").read_text())["package"]
    version = next(package["version"] for package in packages if package["name"] == "wasm-bindgen")
    if shutil.which("wasm-bindgen") and version in subprocess.getoutput("wasm-bindgen --version").split():
        return
    command = ["cargo", "install", f"wasm-bindgen-cli@{version}", "--bin=wasm-bindgen", f"--root={CARGO_TOOLS}"]
    subprocess.run([*command, "--config=profile.release.opt-level=1"], check=True)


def make_wine_prefix() -> None:
    """Makes the Windows installation that each `machines.Windows` starts from."""
    library = WINE_PREFIX / "drive_c/windows/system32/bcryptprimitives.dll"
    if library.exists():
        return
    environment = os.environ | WINE_VARIABLES | {"WINEPREFIX": str(WINE_PREFIX), "DISPLAY": "", "WAYLAND_DISPLAY": ""}
    subprocess.run(["wine", "wineboot", "--init"], env=environment, check=True)
    subprocess.run(["wineserver", "--wait"], env=environment, check=True)
    if not library.exists():
        source = Path(__file__).with_name("process_prng.c")
        subprocess.run(["x86_64-w64-mingw32-gcc", "-shared", "-O", "-o", library, source, "-ladvapi32"], check=True)


def cargo(target: str | None, command: str, *arguments: str) -> list[tuple[Path, Path]]:
    """Runs Cargo for a target, or for this machine. Returns each program that it built, and its package's folder."""
    line = ["cargo", command, "--locked", "--message-format=json-render-diagnostics"]
    environment = own_environment() if target is None else cross_environment(target)
    if target is not None:
        line.append(f"--target={target}")
    line += arguments
    output = subprocess.run(line, cwd=ROOT, env=environment, stdout=subprocess.PIPE, text=True)
    if output.returncode != 0:
        sys.exit(f"`{' '.join(line)}` failed")

    programs = []
    for text in output.stdout.splitlines():
        message = json.loads(text)
        if message.get("executable"):
            programs.append((Path(message["executable"]), Path(message["manifest_path"]).parent))
    return programs


def own_environment() -> dict[str, str]:
    """With the user's own Rust, so that what `cargo build` has made is not built again."""
    folders = [folder for folder in os.environ["PATH"].split(os.pathsep) if folder != str(RUST / "bin")]
    return os.environ | {"PATH": os.pathsep.join(folders)}


def cross_environment(target: str) -> dict[str, str]:
    return os.environ | {
        "CARGO_TARGET_DIR": str(FOLDER / ("web" if target == WEB else "build")),
        "CARGO_PROFILE_DEV_DEBUG": "false",
        "CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER": "aarch64-linux-gnu-gcc",
    }
