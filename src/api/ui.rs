//! Text, menus, 3D buttons, particles and loading screens.
//!
//! Most of it comes from a level's rows and files, and a system then changes it through [`SimUi`]. What a game can
//! observe is simulation state; layout, focus and live particles are not. The manual's pages are `docs/ui.md` and
//! `docs/text.md`.
//!
//! | To | Start with |
//! |---|---|
//! | Put a line on the screen, change a control, or start particles | [`SimUi`] |
//! | Build a menu in code | [`Gui`] and [`Control`] |
//! | Fill a long list, scroll to a row, or tween a control | [`ControlId`]; [`Overflow`], [`Easing`] |
//! | Keep a health bar over an entity | [`Control::follow`] |
//! | Colour a word, or let the player type | [`Span`]; [`ControlKind::TextField`] |
//! | Learn of a click, or make one in a test | [`ControlUsed`]; [`Activation`] |
//! | Put text or a button in the world | [`Label`]; [`Button3d`] |
//! | Draw a loading screen | [`LoadingScreen`] and [`Canvas`] |

pub use tickstone_appearance::Color;
pub use tickstone_ui::{
    Activation, Align, Anchor, Attached, Button3d, ButtonKind, Canvas, ClickMessage, Control, ControlId, ControlKind,
    ControlUsed, Direction, Easing, Edges, Follow, Gui, GuiMode, Guis, Justify, Label, Labels, Length, LoadView,
    LoadingScreen, Overflow, ProgressScreen, Rect, SimUi, Span, TextAlign,
};
