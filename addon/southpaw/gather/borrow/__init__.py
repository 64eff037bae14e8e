"""Makes temporary changes to the user's scene, and undoes them."""
