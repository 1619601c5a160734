//! Loads a scene behind a custom loading screen: `cargo run --example loading`.
//!
//! The load has a big model, a slow download, three tasks that fail, and a grid that is built one row a frame.
//! Drag to look around once the scene has started.

use std::cell::RefCell;
use std::io::{self, BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::rc::Rc;
use std::time::Duration;

use tickstone::assets::{DownloadOptions, LoadOptions, Model, Step};
use tickstone::level::SceneQueue;
use tickstone::libm;
use tickstone::prelude::*;
use tickstone::ui::{Canvas, Color, LoadView, LoadingScreen, Rect};

const GRID_SIDE: usize = 24;

fn main() -> ExitCode {
    let server = serve_slowly(height_field_obj(60, 3.0, dome_height));
    let hills = height_field_obj(300, 16.0, hill_height);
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

    // The game knows the download by this name, so that no hash depends on the server's address.
    let options = LoadOptions::named("dome.obj").with_download(DownloadOptions::default().no_cache());
    let dome = loader.load_with::<Model>(&format!("{server}/dome.obj"), options).weight(3.0);

    // A failure ends only its own task, and those that wait for it.
    let statue = loader.load::<Model>("statue.glb");
    loader.add("Polishing the statue", || Ok(Step::Done)).after(&statue);
    loader.add("Asking the oracle", || Err(Diagnostic::error("the oracle is out")));

    // A task never sees the game. It fills this list, which enters the game when the scene starts.
    let cells = Rc::new(RefCell::new(Vec::new()));
    let cells_for_task = Rc::clone(&cells);
    let lay_row = move || Ok(add_grid_row(&mut cells_for_task.borrow_mut()));
    loader.add("Laying the grid", lay_row).after(&hills).once_a_frame().weight(3.0);

    queue.on_start(move |sim| {
        sim.spawn("Hills", (Transform::IDENTITY, MeshRef::file("hills.obj", 0), painted(vec3(0.1, 0.35, 0.08))));
        if dome.error().is_none() {
            sim.spawn("Dome", (Transform::IDENTITY, MeshRef::file("dome.obj", 0), painted(vec3(0.9, 0.7, 0.2))));
        }
        for cell in cells.take() {
            let position = vec3(cell.x - 0.5, 0.0, cell.y - 0.5) * 24.0;
            let transform = Transform { scale: Vec3::splat(0.6), ..Transform::at(position) };
            sim.world.spawn((transform, MeshRef::shape(Shape::Box), painted(vec3(cell.x, 0.2, cell.y))));
        }
        sim.print(format!("started; {} tasks failed", sim.resource::<Scene>().errors.len()));
    });
}

/// Adds the next row of cells, whose coordinates go from 0 to 1, and says how far the grid has come.
fn add_grid_row(cells: &mut Vec<Vec2>) -> Step {
    let row = cells.len() / GRID_SIDE;
    for column in 0..GRID_SIDE {
        cells.push(vec2(column as f32, row as f32) / (GRID_SIDE - 1) as f32);
    }

    let rows_done = row + 1;
    if rows_done < GRID_SIDE { Step::Progress(rows_done as f32 / GRID_SIDE as f32) } else { Step::Done }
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
            let column = (tile % 10) as f32;
            let row = (tile / 10) as f32;
            let place = center + vec2(column - 4.5, row - 4.5) * 32.0;
            let is_lit = (tile as f32) < 100.0 * load.progress;
            let color = if is_lit { Color::rgb(0.9, 0.5, 0.1) } else { Color::rgb(0.03, 0.05, 0.09) };
            canvas.fill(Rect::around(place, Vec2::splat(28.0)), 5.0, color);
        }
        canvas.text(center + vec2(0.0, 210.0), 24.0, &load.label, Color::WHITE);
    }
}

fn dome_height(x: f32, z: f32) -> f32 {
    2.0 + 4.0 * (1.0 - x * x - z * z).max(0.0)
}

fn hill_height(x: f32, z: f32) -> f32 {
    // `libm` gives the same result on every machine, which `f32::sin` does not.
    0.6 * libm::sinf(9.0 * x) * libm::cosf(7.0 * z) - 1.0
}

/// The text of an OBJ file with a square of `side` by `side` vertices, which reaches `half_width` metres each way.
/// `height` is given an x and a z from -1 to 1.
fn height_field_obj(side: usize, half_width: f32, height: fn(f32, f32) -> f32) -> String {
    let mut obj = String::from("s 1\n");
    for row in 0..side {
        for column in 0..side {
            let x = 2.0 * column as f32 / (side - 1) as f32 - 1.0;
            let z = 2.0 * row as f32 / (side - 1) as f32 - 1.0;
            obj += &format!("v {} {} {}\n", x * half_width, height(x, z), z * half_width);
        }
    }
    for row in 0..side - 1 {
        for column in 0..side - 1 {
            // OBJ counts vertices from 1.
            let corner = row * side + column + 1;
            obj += &format!("f {corner} {} {} {}\n", corner + side, corner + side + 1, corner + 1);
        }
    }
    obj
}

/// Starts a web server on this machine, so that the example needs no network, and returns its URL.
fn serve_slowly(body: String) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").expect("a port on this machine is free");
    let url = format!("http://{}", listener.local_addr().expect("it is bound"));
    std::thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            // An error only means that the game has stopped the download.
            let _ = answer_slowly(stream, &body);
        }
    });
    url
}

/// Answers any request with `body`, spread over two seconds.
fn answer_slowly(mut stream: TcpStream, body: &str) -> io::Result<()> {
    // An empty line ends the request.
    for line in BufReader::new(&stream).lines() {
        if line?.is_empty() {
            break;
        }
    }

    write!(stream, "HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: {}\r\n\r\n", body.len())?;
    for part in body.as_bytes().chunks(body.len().div_ceil(40)) {
        std::thread::sleep(Duration::from_millis(50));
        stream.write_all(part)?;
    }
    Ok(())
}
