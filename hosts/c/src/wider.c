/* Compiled once for AVX2 and once for AVX-512. pfdp.c chooses among the builds. */
#include "seam.h"

#if LANES == 32
const Build pfdp_avx2_build = THIS_BUILD("avx2");
#else
const Build pfdp_avx512_build = THIS_BUILD("avx512");
#endif
