// What the page itself shows: the progress bar, and messages in place of the game or under it.

import { DOWNLOAD_BYTES } from "./game.js";

/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 * @returns {T}
 */
export function element(selector, type) {
  const found = document.querySelector(selector);
  if (!(found instanceof type)) {
    throw new Error(`the page has no ${selector}`);
  }
  return found;
}

const cover = element("#cover", HTMLElement);
const bar = element("progress", HTMLProgressElement);
bar.max = DOWNLOAD_BYTES;
const notice = element("#notice", HTMLElement);
notice.addEventListener("click", () => (notice.hidden = true));

/** @param {number} bytes How many more have arrived. */
export function addProgress(bytes) {
  bar.value += bytes;
}

export function showGame() {
  cover.hidden = true;
}

/**
 * Covers the game for good.
 * @param {string} text
 * @param {File[]} downloads
 */
export function showMessage(text, downloads = []) {
  cover.hidden = false;
  bar.hidden = true;
  element("#message", HTMLElement).textContent = text;

  const links = [Object.assign(document.createElement("a"), { href: location.href, textContent: "Start again" })];
  if (new URLSearchParams(location.search).has("join")) {
    links.push(Object.assign(document.createElement("a"), { href: location.pathname, textContent: "Play alone" }));
  }
  for (const file of downloads) {
    const link = { href: URL.createObjectURL(file), download: file.name, textContent: `Save ${file.name}` };
    links.push(Object.assign(document.createElement("a"), link));
  }
  element("#links", HTMLElement).replaceChildren(...links);
}

/**
 * Shows a line under the game, until it is clicked.
 * @param {string} text
 */
export function showNotice(text) {
  notice.textContent = text;
  notice.hidden = false;
}
