"""A page as a Panel app: its widgets, its streaming plots, and the work behind them."""
