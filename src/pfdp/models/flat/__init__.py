"""The flat model: the file from which the C library and the browser screen."""
