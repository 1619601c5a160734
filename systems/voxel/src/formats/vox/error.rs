//! The error for a MagicaVoxel file that cannot be read.

use tickstone_data::Diagnostic;

pub(super) fn unreadable(problem: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(format!("cannot read this MagicaVoxel file: {problem}"))
        .help("if the file is damaged or cut short, copy or save it again")
}
