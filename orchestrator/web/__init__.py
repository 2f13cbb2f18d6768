"""The web app and the REST API: two thin faces over the functions that the command line calls."""
