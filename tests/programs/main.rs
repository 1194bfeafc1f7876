//! The program table, its compiler, and the programs that need code.

#[path = "../common/mod.rs"]
mod common;
#[path = "../examples/mod.rs"]
mod examples;
mod habits;
mod listed_pairs;
mod mistakes;
mod packages;
mod patch;
mod recipes;
mod table;

// The table's compiler, whose modules expect one another at the top of their crate.
#[path = "../../build/emit.rs"]
mod emit;
#[path = "../../build/inherit.rs"]
mod inherit;
#[allow(dead_code, reason = "not every operation is a role")]
#[path = "../../src/model/access/operation.rs"]
mod operation;
#[path = "../../build/role.rs"]
mod role;
#[allow(dead_code, reason = "most fields are only written out")]
#[path = "../../src/programs/table/schema.rs"]
mod schema;
#[path = "../../build/source.rs"]
mod source;
use operation::Operation;
