//! The `tickstone` command.

fn main() {}
