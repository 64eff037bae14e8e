"""Opens and checks a .paw file, and poses what it holds."""
