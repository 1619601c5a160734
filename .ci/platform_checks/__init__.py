"""The checks that `.ci/platforms` runs."""
