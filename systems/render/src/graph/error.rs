//! The ways in which declared passes can be invalid.

use std::fmt;

use super::spec::Name;

/// Why a set of passes cannot run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum PlanError {
    NoWriter { pass: Name, resource: Name },
    ReadsOwnTarget { pass: Name, resource: Name },
    TooManyTargets { pass: Name },
    MismatchedTargets { pass: Name },
    OverlayUsesTarget { pass: Name, resource: Name },
    RepeatedName { pass: Name },
}

impl fmt::Display for PlanError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoWriter { pass, resource } => {
                write!(f, "pass \"{pass}\" uses \"{resource}\", which no earlier pass writes")
            }
            Self::ReadsOwnTarget { pass, resource } => {
                write!(f, "pass \"{pass}\" reads \"{resource}\" while drawing on it; create a new one of that name")
            }
            Self::TooManyTargets { pass } => write!(f, "pass \"{pass}\" has more than one colour or depth target"),
            Self::MismatchedTargets { pass } => {
                write!(f, "the colour and depth targets of pass \"{pass}\" differ in size or samples")
            }
            Self::OverlayUsesTarget { pass, resource } => {
                write!(f, "overlay pass \"{pass}\" runs after every view has ended, so it cannot use \"{resource}\"")
            }
            Self::RepeatedName { pass } => write!(f, "two passes are named \"{pass}\""),
        }
    }
}

impl std::error::Error for PlanError {}
