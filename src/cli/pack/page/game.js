// `pack` writes each game's own version of this file.

/** Saves are kept under it. */
export const NAME = "Tickstone";
/** Of the player and the game, uncompressed. */
export const DOWNLOAD_BYTES = 1;
