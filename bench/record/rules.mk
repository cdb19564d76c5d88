# The digest of a command's arguments comes from libcrypt.
LIBRARIES += -lcrypt
