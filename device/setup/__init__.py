"""The set-up of the glasses from one file on the boot partition, with no screen or keyboard."""
