"""Reading points from files, and writing results to them."""
