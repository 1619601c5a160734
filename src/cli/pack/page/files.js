// The player's files. The game reads and writes them without waiting, so all are in memory. Those of the user, which are
// saves and settings, are also kept in IndexedDB.

import { showNotice } from "./cover.js";

/** @typedef {{ parts: Uint8Array<ArrayBuffer>[], size: number, modified: number }} StoredFile */

const USER_FOLDER = "/user/";
/** A later visit would have no way to get at these. */
const CRASH_FOLDER = "/crash.reports/";
const STORE = "files";

/**
 * @template T
 * @param {IDBRequest<T>} request
 * @returns {Promise<T>}
 */
function resultOf(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/** @param {unknown} reason */
function warnNotKept(reason) {
  showNotice(`This browser did not store your saves or settings, so they will be lost with this page. ${reason}`);
}

export class Files {
  /** @type {Map<string, StoredFile>} */
  #files = new Map();
  /** @type {IDBDatabase | undefined} */
  #database;
  /** @type {unknown} Why there is no database. */
  #failure;

  /**
   * Reads the user's files of earlier visits. A game can be played without them.
   * @param {string} game Its name. A host may give many games one origin, and each version another address.
   */
  async open(game) {
    try {
      const opening = indexedDB.open(`tickstone/${game}`);
      opening.onupgradeneeded = () => opening.result.createObjectStore(STORE);
      const database = await resultOf(opening);
      const store = database.transaction(STORE).objectStore(STORE);
      const [paths, files] = await Promise.all([resultOf(store.getAllKeys()), resultOf(store.getAll())]);
      for (const [index, path] of paths.entries()) {
        this.#files.set(String(path), files[index]);
      }
      this.#database = database;
    } catch (error) {
      this.#failure = error;
    }
  }

  paths() {
    return [...this.#files.keys()];
  }

  /** @param {string} path */
  size(path) {
    return this.#files.get(path)?.size;
  }

  /** @param {string} path */
  modified(path) {
    return this.#files.get(path)?.modified;
  }

  /** @param {string} path */
  read(path) {
    const file = this.#files.get(path);
    return file && join(file.parts);
  }

  /**
   * @param {string} path
   * @param {Uint8Array} bytes They may be a view of the player's memory, so they are copied.
   */
  write(path, bytes) {
    this.#files.delete(path);
    this.append(path, bytes);
  }

  /**
   * @param {string} path
   * @param {Uint8Array} bytes
   */
  append(path, bytes) {
    const file = this.#files.get(path) ?? { parts: [], size: 0, modified: 0 };
    file.parts.push(bytes.slice());
    file.size += bytes.length;
    file.modified = Date.now();
    this.#files.set(path, file);
    this.#keep(path, (store) => store.put(file, path));
  }

  /** @param {string} path */
  remove(path) {
    this.#keep(path, (store) => store.delete(path));
    return this.#files.delete(path);
  }

  /**
   * Transactions run in the order in which they are made, and each is whole or not at all.
   * @param {string} path
   * @param {(store: IDBObjectStore) => void} change
   */
  #keep(path, change) {
    if (!path.startsWith(USER_FOLDER) || path.includes(CRASH_FOLDER)) {
      return;
    }
    if (!this.#database) {
      warnNotKept(this.#failure);
      return;
    }
    try {
      const transaction = this.#database.transaction(STORE, "readwrite");
      transaction.onabort = () => warnNotKept(transaction.error);
      change(transaction.objectStore(STORE));
      // Without this, a page that is closing would take the write with it.
      transaction.commit();
    } catch (error) {
      warnNotKept(error);
    }
  }
}

/** @param {Uint8Array<ArrayBuffer>[]} parts */
export function join(parts) {
  if (parts.length === 1) {
    return parts[0];
  }
  const bytes = new Uint8Array(parts.reduce((size, part) => size + part.length, 0));
  let offset = 0;
  for (const part of parts) {
    bytes.set(part, offset);
    offset += part.length;
  }
  return bytes;
}
