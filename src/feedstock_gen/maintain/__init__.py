"""Commands that change a project or its caches: init, bump and clean."""
