//! A scene that loads behind its own screen: a big model, a slow download, three failures, and a grid built a row a frame.
//!
//! `cargo run --example loading`. Drag to look around once it has started.

use std::cell::RefCell;
use std::fmt::Write as _;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::rc::Rc;
use std::time::Duration;

use tickstone::assets::{DownloadOptions, LoadOptions, MeshRef, Model, Shape, Step};
use tickstone::level::{Scene, SceneQueue, Surface};
use tickstone::prelude::*;
use tickstone::ui::{Canvas, Color, LoadView, LoadingScreen, Rect};

const GRID_SIDE: usize = 24;

fn main() -> ExitCode {
    let server = serve_slowly(surface(60, |x, z| 2.0 + 4.0 * (1.0 - x * x - z * z).max(0.0), 3.0));
    let hills = surface(300, |x, z| 0.6 * Vec2::from_angle(9.0 * x).y * Vec2::from_angle(7.0 * z).x - 1.0, 16.0);
    Game::new()
        .embed([("hills.obj", hills.into_bytes())])
        .scene("field", move |queue| queue_field(queue, &server))
        .scene_loading_screen("field", Tiles)
        .on_start(|sim| sim.change_scene("field", Value::Null))
        .run()
}

fn queue_field(queue: &mut SceneQueue, server: &str) {
    let loader = queue.loader();
    let hills = loader.load::<Model>("hills.obj").weight(3.0);
    // The game knows it by this name, so that no hash depends on the server's address.
    let options = LoadOptions::named("dome.obj").with_download(DownloadOptions::default().no_cache());
    let dome = loader.load_with::<Model>(&format!("{server}/dome.obj"), options).weight(3.0);

    // A failure ends only its own task, and those that wait for it.
    let statue = loader.load::<Model>("statue.glb");
    loader.add("Polishing the statue", || Ok(Step::Done)).after(&statue);
    loader.add("Asking the oracle", || Err(Diagnostic::error("the oracle is out")));

    // A task never sees the game. It fills this list, which enters the game when the scene starts.
    let cells = Rc::new(RefCell::new(Vec::new()));
    let laid = cells.clone();
    let lay_row = move || {
        let row = laid.borrow().len() / GRID_SIDE;
        laid.borrow_mut().extend((0..GRID_SIDE).map(|column| vec2(column as f32, row as f32) / (GRID_SIDE - 1) as f32));
        Ok(if row + 1 < GRID_SIDE { Step::Progress((row + 1) as f32 / GRID_SIDE as f32) } else { Step::Done })
    };
    loader.add("Laying the grid", lay_row).after(&hills).once_a_frame().weight(3.0);

    queue.on_start(move |sim| {
        sim.spawn("Hills", (Transform::IDENTITY, MeshRef::file("hills.obj", 0), painted(vec3(0.1, 0.35, 0.08))));
        if dome.error().is_none() {
            sim.spawn("Dome", (Transform::IDENTITY, MeshRef::file("dome.obj", 0), painted(vec3(0.9, 0.7, 0.2))));
        }
        for cell in cells.take() {
            let place =
                Transform { scale: Vec3::splat(0.6), ..Transform::at((vec3(cell.x, 0.5, cell.y) - 0.5) * 24.0) };
            sim.world.spawn((place, MeshRef::shape(Shape::Box), painted(vec3(cell.x, 0.2, cell.y))));
        }
        sim.print(format!("started; {} tasks failed", sim.resource::<Scene>().errors.len()));
    });
}

fn painted(color: Vec3) -> Surface {
    Surface::default().with_color(color.extend(1.0))
}

/// A loading screen that lights a square of tiles.
#[derive(Clone)]
struct Tiles;

impl LoadingScreen for Tiles {
    fn draw(&mut self, canvas: &mut Canvas, load: &LoadView) {
        let center = canvas.bounds().center();
        canvas.fill(canvas.bounds(), 0.0, Color::rgb(0.01, 0.02, 0.04));
        for tile in 0..100 {
            let place = center + (vec2((tile % 10) as f32, (tile / 10) as f32) - 4.5) * 32.0;
            let is_lit = (tile as f32) < 100.0 * load.progress;
            let color = if is_lit { Color::rgb(0.9, 0.5, 0.1) } else { Color::rgb(0.03, 0.05, 0.09) };
            canvas.fill(Rect::around(place, Vec2::splat(28.0)), 5.0, color);
        }
        canvas.text(center + vec2(0.0, 210.0), 24.0, &load.label, Color::WHITE);
    }
}

/// An OBJ file: a square that reaches `reach` metres each way, as high as `height` says for x and z from -1 to 1.
fn surface(side: usize, height: impl Fn(f32, f32) -> f32, reach: f32) -> String {
    let mut obj = String::from("s 1\n");
    for index in 0..side * side {
        let [x, z] = [index % side, index / side].map(|step| 2.0 * step as f32 / (side - 1) as f32 - 1.0);
        let _ = writeln!(obj, "v {} {} {}", x * reach, height(x, z), z * reach);
    }
    for corner in (1..side * (side - 1)).filter(|corner| corner % side != 0) {
        let _ = writeln!(obj, "f {corner} {} {} {}", corner + side, corner + side + 1, corner + 1);
    }
    obj
}

/// Stands in for a web server, so that the example needs no network. It takes two seconds over `body`.
fn serve_slowly(body: String) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").expect("a port on this machine");
    let address = format!("http://{}", listener.local_addr().expect("it is bound"));
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            BufReader::new(&stream).lines().map_while(Result::ok).find(String::is_empty);
            let _ = write!(stream, "HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: {}\r\n\r\n", body.len());
            for part in body.as_bytes().chunks(body.len().div_ceil(40)) {
                std::thread::sleep(Duration::from_millis(50));
                let _ = stream.write_all(part);
            }
        }
    });
    address
}
