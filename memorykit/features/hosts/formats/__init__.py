"""Edit the config files of other programs, and leave every other byte as it is."""
