//! Programs that walk directories.
