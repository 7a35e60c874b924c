"""`publish`: decides which packages a channel may get."""
