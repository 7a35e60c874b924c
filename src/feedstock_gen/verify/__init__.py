"""The checks that a package does what its build string says."""
