"""Reading curves and chains; writing results."""
