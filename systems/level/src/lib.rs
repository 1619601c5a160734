//! Tickstone's levels, assemblies, scenes, animation and cameras.
