"""Playing for another program: UCI and GTP."""
