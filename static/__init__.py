"""Templates, styles, scripts and the pages' prose."""
