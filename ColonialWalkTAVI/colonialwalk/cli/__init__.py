"""The `colonialwalk` command."""
