"""Takes a job to tested packages in the output channel."""
