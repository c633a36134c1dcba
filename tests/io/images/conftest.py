import pillow_heif

# To write test files. The command's tests read HEIC in a process that has not registered it.
pillow_heif.register_heif_opener()
