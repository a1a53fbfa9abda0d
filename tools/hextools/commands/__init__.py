"""One module a command. Each imports its heavy libraries only when it runs."""
