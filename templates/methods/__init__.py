"""One file for each method. Its docstring gives the module its title and its equations."""
