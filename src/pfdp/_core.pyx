"""The compiled kernels. CMake builds this one source once for each instruction set.

Entries trust their arguments: the functions in pfdp.kernels check and allocate.
Each `cdef api` function needs no GIL and can be called from C or Numba.
"""

include "core/simd.pxi"
include "core/system.pxi"
include "core/maths.pxi"
include "core/scratch.pxi"
include "core/views.pxi"
include "core/team.pxi"
include "core/planes.pxi"
include "core/rows.pxi"
include "core/tally.pxi"

include "core/match_bits.pxi"
include "core/match.pxi"
include "core/match_zones.pxi"
include "core/contrast.pxi"
include "core/quality.pxi"
include "core/gaussian.pxi"
include "core/scharr.pxi"
include "core/conductivity.pxi"
include "core/fed.pxi"
include "core/diffusion.pxi"
include "core/hessian.pxi"
include "core/extrema.pxi"
include "core/descriptor.pxi"
include "core/kaze.pxi"
include "core/frangi.pxi"
include "core/lbp_codes.pxi"
include "core/lbp.pxi"
