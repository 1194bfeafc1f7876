//! Replacing secret values in text with markers.
