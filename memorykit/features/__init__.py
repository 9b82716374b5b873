"""What memorykit does, one folder or file each, all on top of a `Workspace`."""
