"""Small passes over `ast`, each a pure function, that turn templates into a module's code."""
