"""The functions of pfdp.h: they check their arguments, call the core and fill in the header's structs.

Nothing here decides an answer. Each has its C name in quotes, by which seam.h and pfdp.c know it.
"""

include "_core.pyx"

include "header.pxi"
include "screening.pxi"
include "images.pxi"
include "kernels.pxi"
