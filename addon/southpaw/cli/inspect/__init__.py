"""`southpaw inspect` shows what a .paw file holds."""
