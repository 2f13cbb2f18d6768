"""The servers and programs that the product installs and runs for itself."""
