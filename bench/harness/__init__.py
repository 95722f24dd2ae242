"""The benchmark's harness; ../run is its command."""
