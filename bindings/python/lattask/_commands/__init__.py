"""Running the command's own code within this process."""
