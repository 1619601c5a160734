//! What the page around the player offers it. The page's script defines each of these on `globalThis.tickstone`.

use wasm_bindgen::prelude::wasm_bindgen;

#[wasm_bindgen(js_namespace = tickstone)]
extern "C" {
    #[wasm_bindgen(js_name = commandLine)]
    pub(super) fn command_line() -> Vec<String>;

    /// Says that the game is over, with an exit status. After a failure the page shows the last error.
    pub fn exit(status: u8);

    /// Says that the program has panicked. The page offers the log, and the recording at this path if there is one.
    pub fn crash(message: &str, recording: Option<String>);

    /// Writes to the browser's console, and to the log.
    pub(super) fn print(text: &str, is_error: bool);

    /// Fetches `url` into the file at `path`, and blocks until it is there.
    pub fn download(url: &str, path: &str) -> Response;

    /// How a [`download`] ended.
    pub type Response;

    /// The HTTP status, or 0 if the browser got none or may not tell it.
    #[wasm_bindgen(method, getter)]
    pub fn status(this: &Response) -> u16;

    /// Where the redirects ended.
    #[wasm_bindgen(method, getter)]
    pub fn url(this: &Response) -> String;

    /// The media type, without its parameters.
    #[wasm_bindgen(method, getter, js_name = contentType)]
    pub fn content_type(this: &Response) -> Option<String>;
}

#[wasm_bindgen(js_namespace = ["tickstone", "typing"])]
extern "C" {
    /// Gives the focus to the hidden text element, and moves it to the caret, in the canvas's pixels.
    #[wasm_bindgen(js_name = start)]
    pub fn start_typing(x: f32, y: f32);

    /// Gives the focus back to the canvas.
    #[wasm_bindgen(js_name = stop)]
    pub fn stop_typing();

    /// What has been pasted or composed since the last call.
    #[wasm_bindgen(js_name = takeText)]
    pub fn take_typed_text() -> Option<String>;

    /// An input method's unfinished text.
    #[wasm_bindgen(js_name = composingText)]
    pub fn composing_text() -> String;

    /// Puts text on the clipboard.
    #[wasm_bindgen(js_name = copy)]
    pub fn copy_text(text: &str);
}

#[wasm_bindgen(js_namespace = ["tickstone", "sound"])]
extern "C" {
    /// The speakers' frames a second, or nothing if the browser has no sound. The first call opens them.
    #[wasm_bindgen(js_name = rate)]
    pub fn sound_rate() -> Option<u32>;

    /// How many frames would fill the queue of sound.
    #[wasm_bindgen(js_name = framesWanted)]
    pub fn sound_frames_wanted() -> usize;

    /// Queues frames, each a left and a right sample.
    #[wasm_bindgen(js_name = play)]
    pub fn play_sound(samples: &[f32]);
}

// Each path is absolute, and has no `.` or `..`.
#[wasm_bindgen(js_namespace = ["tickstone", "files"])]
extern "C" {
    pub(super) fn paths() -> Vec<String>;
    pub(super) fn read(path: &str) -> Option<Vec<u8>>;
    pub(super) fn size(path: &str) -> Option<u32>;
    /// In milliseconds since 1970.
    pub(super) fn modified(path: &str) -> Option<f64>;
    pub(super) fn write(path: &str, bytes: &[u8]);
    pub(super) fn append(path: &str, bytes: &[u8]);
    pub(super) fn remove(path: &str) -> bool;
}
