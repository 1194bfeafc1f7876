//! A walk over a tree, and what is done to the entries that it reaches.

use std::marker::PhantomData;

use crate::access::Operation;

#[derive(Clone, Debug)]
pub struct Sweep<'a> {
    pub operation: Operation,
    filters: PhantomData<&'a str>,
}

impl Sweep<'_> {
    /// `operation` on the root and on everything below it, with no filter and following no link
    /// below the root. A root that is a file, or is missing, is an ordinary access.
    pub fn everything(operation: Operation) -> Self {
        Self { operation, filters: PhantomData }
    }
}
