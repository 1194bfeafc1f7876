//! The code that entries of the program table name, in the order of their numbers.

use super::*;
use crate::follow::Handler;
use crate::programs::*;

include!(concat!(env!("OUT_DIR"), "/handlers.rs"));
