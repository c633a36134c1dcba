"""JPEG, which libjpeg-turbo decodes without the GIL."""
