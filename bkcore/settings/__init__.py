"""Each setting, declared once. Nothing here imports NumPy, so that help is instant."""
