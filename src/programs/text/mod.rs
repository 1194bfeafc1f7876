//! Pure text tools, evaluated when their output is used.
