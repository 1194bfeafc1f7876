//! The files that a patch names in its headers.

use super::Process;
use crate::value::Arg;

/// Reports the accesses of a patch in the `apply_patch` format.
pub fn apply_envelope<'a>(_process: &mut dyn Process<'a>, _patch: Arg<'a>) {
    todo!()
}
