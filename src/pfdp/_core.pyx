"""The compiled kernels. CMake builds this one source once for each instruction set.

Entries trust their arguments: the functions in pfdp.kernels check and allocate.
Each `cdef api` function needs no GIL and can be called from C or Numba.
"""

include "core/simd.pxi"
include "core/scratch.pxi"
include "core/views.pxi"
include "core/planes.pxi"
include "core/match.pxi"
