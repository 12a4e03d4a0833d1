"""How fast and how large the product is. It reads /proc, so it needs Linux."""
