"""Questions, and the hits that answer them."""
