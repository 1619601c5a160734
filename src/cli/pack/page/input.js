// The part of input that the player's window library leaves to the page: which keys the browser keeps, the pointer's
// lock, and text that is pasted, composed or typed on a phone.

import { element } from "./cover.js";

export const canvas = element("canvas", HTMLCanvasElement);
const field = element("#typing", HTMLInputElement);

/**
 * Whether the browser acts on the key, and not only the game.
 * @param {KeyboardEvent} event
 */
function isBrowsersKey(event) {
  const isShortcut = (event.ctrlKey || event.metaKey) && !event.getModifierState("AltGraph");
  // A player who crouches with Ctrl also walks, and that must not save, bookmark or select the page.
  const isCrouching = ["KeyA", "KeyS", "KeyD"].includes(event.code);
  return (isShortcut && !isCrouching) || ["F5", "F11", "F12"].includes(event.key);
}

/** @param {KeyboardEventInit} key */
function tap(key) {
  canvas.dispatchEvent(new KeyboardEvent("keydown", key));
  canvas.dispatchEvent(new KeyboardEvent("keyup", key));
}

for (const target of [canvas, field]) {
  target.addEventListener("keydown", (event) => {
    if (event instanceof KeyboardEvent && !event.isComposing && event.key !== "Dead" && !isBrowsersKey(event)) {
      event.preventDefault();
    }
  });
}
// The browser itself takes the page to the full screen.
addEventListener("keydown", (event) => event.key === "F11" && event.stopPropagation(), { capture: true });
for (const type of ["contextmenu", "wheel", "auxclick", "mouseup"]) {
  canvas.addEventListener(type, (event) => event.preventDefault(), { passive: false });
}

let wantsPointer = false;

function lockPointer() {
  if (wantsPointer && !document.pointerLockElement) {
    // It is refused unless the player has just pressed something. Older browsers return no promise.
    Promise.resolve(canvas.requestPointerLock?.()).catch(() => {});
  }
}

/** @param {boolean} isWanted */
export function capturePointer(isWanted) {
  wantsPointer = isWanted;
  lockPointer();
  if (!isWanted && document.pointerLockElement) {
    document.exitPointerLock();
  }
}

canvas.addEventListener("pointerdown", (event) => event.pointerType === "mouse" && lockPointer());
document.addEventListener("pointerlockchange", () => {
  if (document.pointerLockElement && !wantsPointer) {
    // The game changed its mind while the browser was deciding.
    document.exitPointerLock();
  } else if (!document.pointerLockElement && wantsPointer) {
    // The browser keeps the Escape that ends a lock to itself, and the game needs it to open its menu.
    tap({ key: "Escape", code: "Escape" });
  }
});

/** While a text field of the game has the focus, so has a hidden one of the page. */
export class Typing {
  #isOn = false;
  #text = "";
  #composing = "";

  constructor() {
    for (const type of /** @type {const} */ (["keydown", "keyup"])) {
      field.addEventListener(type, (event) => {
        if (!event.isComposing && event.key !== "Unidentified" && event.key !== "Process") {
          canvas.dispatchEvent(new KeyboardEvent(type, event));
        }
      });
    }
    field.addEventListener("input", (event) => {
      if (event instanceof InputEvent && event.isComposing) {
        this.#composing = field.value;
      } else {
        this.#commit();
      }
    });
    field.addEventListener("compositionend", () => this.#commit());
    // A phone's keyboard names no keys.
    field.addEventListener("beforeinput", (event) => {
      if (event.inputType === "deleteContentBackward" && !event.isComposing) {
        tap({ key: "Backspace", code: "Backspace" });
      }
    });

    // To the game, the two elements are one window.
    const onBlur = (/** @type {FocusEvent} */ event) => {
      if (event.relatedTarget === field) {
        event.stopPropagation();
      } else if (event.target === field && event.relatedTarget !== canvas) {
        canvas.dispatchEvent(new FocusEvent("blur"));
      }
    };
    addEventListener("blur", onBlur, { capture: true });
    field.addEventListener(
      "focus",
      (event) => event.relatedTarget === canvas || canvas.dispatchEvent(new FocusEvent("focus")),
    );
    canvas.addEventListener("click", () => this.#isOn && field.focus());
  }

  #commit() {
    this.#text += field.value;
    this.#composing = "";
    field.value = "";
  }

  /**
   * @param {number} x The caret's place, in the canvas's pixels.
   * @param {number} y
   */
  start(x, y) {
    this.#isOn = true;
    field.style.left = `${x / devicePixelRatio}px`;
    field.style.top = `${y / devicePixelRatio}px`;
    field.focus({ preventScroll: true });
  }

  stop() {
    this.#isOn = false;
    canvas.focus();
  }

  takeText() {
    const text = this.#text;
    this.#text = "";
    return text || undefined;
  }

  composingText() {
    return this.#composing;
  }

  /** @param {string} text */
  copy(text) {
    // Only a page that came over HTTPS has a clipboard.
    navigator.clipboard?.writeText(text).catch(() => {});
  }
}
