//! Tickstone's text, menus and particle emitters, with no GL.
