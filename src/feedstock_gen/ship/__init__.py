"""Takes recipes and packages to where they are used: CI, feedstocks, images and channels."""
