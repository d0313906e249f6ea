"""Results as HoloViews elements: one definition for the page, the notebook, the files and the report."""
