"""The `plywise` command. Modules here import the engines only when a verb runs."""
