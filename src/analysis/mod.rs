//! An abstract interpreter for shell syntax trees. Knows nothing of hosts or rule syntax.
