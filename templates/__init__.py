"""The templates that generated modules are laid out from."""
