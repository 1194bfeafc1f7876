//! A program's entry together with the arguments of one run.

use std::cell::Cell;

use super::compiled::Program;
use super::schema::{Case, Role};
use super::split::Split;
use crate::model::value::Arg;
use crate::workspace::sweep::Sweep;

/// One run of a table entry.
pub struct Invocation<'s, 'a> {
    pub program: Program,
    pub case: &'static Case,
    pub split: &'s Split<'a>,
    /// Kept for the next operand, which then reads no ignore file again.
    pub last_sweep: Cell<Option<Sweep<'a>>>,
}

impl<'a> Invocation<'_, 'a> {
    /// Each option's value, with its role in this case.
    pub fn option_values(&self) -> impl Iterator<Item = (Role, Arg<'a>)> + Clone {
        let Split { arguments, roles, .. } = self.split;
        // The parent has applied its own roles to these, but the case may give them others.
        let inherited = self.program.inherited(arguments).iter().map(|given| (given, &None));
        inherited.chain(arguments.options.iter().zip(roles)).filter_map(|(given, &role)| {
            let mut overrides = self.case.overrides.bindings().iter();
            let other = overrides.find(|other| other.text.text() == given.name);
            Some((other.map(|other| other.role).or(role)?, given.value?))
        })
    }
}
