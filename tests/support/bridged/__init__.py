"""Random programs in random IRs, to test bridges and the passes that run across them."""
