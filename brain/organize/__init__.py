"""The use cases by which people set up projects, and Sayso's suggestions for them."""
