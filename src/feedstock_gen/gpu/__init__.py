"""What works with what: CUDA toolkits, GPU architectures and the libraries of the catalog."""
