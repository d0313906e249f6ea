"""What the explore and design pages both show of a band: its pictures, densities and words."""
