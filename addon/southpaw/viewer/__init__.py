"""Shows a .paw file in the browser. The page itself is the JavaScript in `page/`."""
