"""Other programs and the network. The only package that starts a process."""
