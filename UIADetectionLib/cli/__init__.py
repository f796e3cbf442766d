"""The uiadetect command, which is also the panel's child process."""
