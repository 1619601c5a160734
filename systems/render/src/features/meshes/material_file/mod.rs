//! Material files: a GLSL surface function, with declarations that a manifest can patch.
//!
//! ```text
//! input vec3 tint = vec3(1.0, 0.5, 0.2);
//! texture pattern = "pattern.png";
//! gradient heat = 0.0: vec3(0.0), 1.0: vec3(1.0, 0.5, 0.0);
//!
//! void surface(inout Surface s) {
//!     s.color = tint * heat(texture(pattern, v_uv.xy).r);
//! }
//! ```
//!
//! Each declaration becomes one line of GLSL, so the compiler's line numbers are the file's own.

mod declaration;
mod file;
mod limits;
mod patch;
#[cfg(test)]
mod tests;

pub(super) use file::MaterialFile;
pub(super) use patch::apply_patch;
