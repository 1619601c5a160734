// Downloads the game and its player, and gives the player what it needs of the page, as `globalThis.tickstone`.

import { addProgress, showGame, showMessage } from "./cover.js";
import { Files, join } from "./files.js";
import { NAME } from "./game.js";
import { canvas, capturePointer, Typing } from "./input.js";
import { Sound } from "./sound.js";

/** The log keeps this many of the latest writes. */
const LOG_LENGTH = 2000;
/** How the player's event loop begins. It is no error. */
const LOOP_HAS_BEGUN = "Using exceptions for control flow";

/** The calls that `tickstone-platform` and `tickstone-gl` declare. */
class Page {
  files = new Files();
  sound = new Sound();
  typing = new Typing();
  capturePointer = capturePointer;
  /** @type {number | undefined} The exit status, once the game has ended. */
  status;
  /** @type {string[]} */
  #log = [];
  #lastError = "";
  #lastRemark = "";
  #arguments;

  /** @param {string[]} commandArguments */
  constructor(commandArguments) {
    this.#arguments = commandArguments;
  }

  commandLine() {
    return [NAME, ...this.#arguments];
  }

  canvas() {
    canvas.width = Math.max(1, Math.round(canvas.clientWidth * devicePixelRatio));
    canvas.height = Math.max(1, Math.round(canvas.clientHeight * devicePixelRatio));
    return canvas;
  }

  isPointerLocked() {
    return document.pointerLockElement === canvas;
  }

  detachedCanvas() {
    return document.createElement("canvas");
  }

  /**
   * @param {string} text
   * @param {boolean} isError
   */
  print(text, isError) {
    const lines = text.replace(/\n$/, "");
    // As an argument of its own, a `%` in the text stays text.
    (isError ? console.warn : console.log)("%s", lines);
    if (this.#log.push(text) > LOG_LENGTH) {
      this.#log.shift();
    }
    if (isError && lines.startsWith("error")) {
      this.#lastError = lines;
    } else if (isError && !lines.startsWith("warning")) {
      this.#lastRemark = lines;
    }
  }

  /**
   * @param {string} url
   * @param {string} path
   */
  download(url, path) {
    // A request that blocks can only give text.
    const request = new XMLHttpRequest();
    let size = 0;
    request.onload = (event) => {
      size = event.loaded;
    };
    try {
      request.open("GET", url, false);
      request.overrideMimeType("text/plain; charset=x-user-defined");
      request.send();
    } catch {
      return { status: 0, url };
    }
    const bytes = bytesOf(request.responseText, size);
    if (!bytes) {
      this.print(`${url} begins like UTF-16 or damaged UTF-8, which a page cannot fetch exactly\n`, true);
      return { status: 0, url };
    }
    this.files.write(path, bytes);
    const contentType = request.getResponseHeader("Content-Type")?.split(";")[0].trim();
    return { status: request.status, url: request.responseURL, contentType };
  }

  /** @param {number} status */
  exit(status) {
    this.end(status, status === 0 ? `The game has ended.\n\n${this.#lastRemark}` : this.#lastError);
  }

  /**
   * @param {string} message
   * @param {string} [recordingPath]
   */
  crash(message, recordingPath) {
    if (this.status !== undefined) {
      return;
    }
    this.print(`${message}\n`, true);
    const downloads = [new File(this.#log, "crash.log")];
    const recording = recordingPath && this.files.read(recordingPath);
    if (recording) {
      downloads.push(new File([recording], "crash.replay"));
    }
    this.end(101, `${message}\n\nPlease send the game's makers what you can save below.`, downloads);
  }

  /**
   * Only the first ending is shown: any later error follows from it.
   * @param {number} status
   * @param {string} message
   * @param {File[]} downloads
   */
  end(status, message, downloads = []) {
    if (this.status === undefined) {
      this.status = status;
      capturePointer(false);
      showMessage(message, downloads);
    }
  }
}

/**
 * The bytes of a response that was decoded as `x-user-defined`, if they can be known.
 * @param {string} text
 * @param {number} size How many there were.
 */
function bytesOf(text, size) {
  // In that character set, each letter's low byte is a byte of the file. But a byte-order mark outranks it.
  if (text.length === size) {
    return Uint8Array.from(text, (letter) => letter.charCodeAt(0));
  }
  const marked = new TextEncoder().encode(`\ufeff${text}`);
  return marked.length === size ? marked : undefined;
}

/**
 * Fetches one of the game's files, and moves the bar as it arrives.
 * @param {string} name
 */
async function fetchFile(name) {
  // A cached file is used only if the host says that it is current, so that the game and its player always match.
  const response = await fetch(new URL(name, import.meta.url), { cache: "no-cache" });
  if (!response.ok || !response.body) {
    throw new Error(`${name}: HTTP status ${response.status}`);
  }
  const reader = response.body.getReader();
  const parts = [];
  for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
    parts.push(piece.value);
    addProgress(piece.value.length);
  }
  return join(parts);
}

/** A link that ends in `?join=ADDRESS` joins that server, with the `name` and the `password` that it gives. */
function argumentsOfLink() {
  const query = new URLSearchParams(location.search);
  const address = query.get("join");
  const flags = ["name", "password"].map((flag) => `--${flag}=${query.get(flag) ?? ""}`);
  return address ? ["join", ...flags, "--", address] : [];
}

function hasWebGl2() {
  const context = document.createElement("canvas").getContext("webgl2");
  context?.getExtension("WEBGL_lose_context")?.loseContext();
  return context !== null;
}

/**
 * Starts the game.
 * @param {string[]} commandArguments As on a desktop's command line.
 * @param {Record<string, string>} downloads The address of each file that the game is to find, by its path.
 */
export async function start(commandArguments = argumentsOfLink(), downloads = { "/game.pack": "game.pack" }) {
  const page = new Page(commandArguments);
  Object.assign(globalThis, { tickstone: page });
  if (!("WebAssembly" in globalThis) || !hasWebGl2()) {
    page.end(
      1,
      "This game needs WebAssembly and WebGL2, and this browser lacks one of them. Try another browser, or turn on hardware acceleration in its settings.",
    );
    return;
  }

  let player, program;
  try {
    const files = Object.entries(downloads).map(async ([path, name]) => page.files.write(path, await fetchFile(name)));
    [player, program] = await Promise.all([
      import(new URL("player.js", import.meta.url).href),
      fetchFile("player_bg.wasm").then((bytes) => WebAssembly.compile(bytes)),
      page.files.open(NAME),
      ...files,
    ]);
  } catch (error) {
    page.end(
      1,
      `The game could not be loaded. Check your connection; if it is your game, upload all of its folder.\n\n${error}`,
    );
    return;
  }

  canvas.addEventListener("webglcontextlost", () => {
    page.end(1, "The browser has taken the graphics away from this page.");
    // The player takes this for the page's end. The game must not go on unseen.
    dispatchEvent(new PageTransitionEvent("pagehide"));
  });
  // A trap, such as running out of memory, is no panic, so the player cannot report it.
  addEventListener(
    "error",
    (event) =>
      event.filename.includes("player") && page.crash(`The game has crashed: ${event.error?.stack ?? event.message}`),
  );
  try {
    await player.default({ module_or_path: program });
  } catch (error) {
    if (!String(error).includes(LOOP_HAS_BEGUN)) {
      page.crash(`The game has crashed: ${error instanceof Error ? error.stack : error}`);
    }
  }
  if (page.status === undefined) {
    showGame();
    canvas.focus();
  }
}
