//! Narrower commands that leave out what a sweep may not reach.
